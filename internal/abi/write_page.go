package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"
)

// pageTemplate is the prose of docs/abi.md, with a place for each table.
//
//go:embed abi.md.tmpl
var pageTemplate string

func writePage(p *protocol) ([]byte, error) {
	functions := template.FuncMap{"table": p.constantTable, "value": p.constantValue, "methods": p.methodSections, "types": p.typeSections}
	page, err := template.New("abi").Funcs(functions).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = page.Execute(&b, nil)
	return b.Bytes(), err
}

func (p *protocol) group(key string) []constant {
	return p.groups[slices.IndexFunc(p.groups, func(g constantGroup) bool { return g.key == key })].constants
}

func (p *protocol) constantValue(key string) string { return p.group(key)[0].Value }

func (p *protocol) constantTable(key, heading string) string {
	table := "| " + heading + " | Name | Meaning |\n|--:|---|---|"
	for _, c := range p.group(key) {
		table += fmt.Sprintf("\n| %s | `%s` | %s |", c.Value, c.Name, c.Doc)
	}
	return table
}

func (p *protocol) methodSections() string {
	var sections []string
	for _, m := range p.methods {
		text := renamed(m.request.doc, m.request.name, "It")
		if m.reply != nil {
			text += " Its reply is " + linked(formOf(m.reply), m.reply) + "."
		}
		if m.serving {
			text += " The serving build has it too."
		}
		sections = append(sections, fmt.Sprintf("### %s\n\n%s%s", m.name, text, memberTable("Argument", m.request)))
	}
	return strings.Join(sections, "\n\n")
}

func (p *protocol) typeSections() string {
	var sections []string
	for _, t := range p.shown() {
		text := renamed(t.doc, t.name, "`"+t.name+"`")
		if t.form != "" {
			text += " Its form is `" + t.form + "`."
		}
		sections = append(sections, fmt.Sprintf("### Type %s\n\n%s%s", t.name, text, memberTable("Member", t)))
	}
	return strings.Join(sections, "\n\n")
}

func memberTable(heading string, t *namedType) string {
	if len(t.fields) == 0 {
		return ""
	}
	table := "\n\n| " + heading + " | Type | Meaning |\n|---|---|---|"
	for _, f := range t.fields {
		name := f.name
		if f.optional {
			name += "?"
		}
		form := strings.ReplaceAll(linked(f.typeScript(), f.shape), "|", `\|`)
		table += fmt.Sprintf("\n| `%s` | %s | %s |", name, form, renamed(f.doc, "`"+f.name+"`", "It"))
	}
	return table
}

// linked writes a type as code, with a link to its section if it has one.
func linked(form string, s *shape) string {
	if s == nil || s.innermost().named == nil || s.innermost().named.form == "unknown" {
		return "`" + form + "`"
	}
	return fmt.Sprintf("[`%s`](#%s)", form, "type-"+strings.ToLower(s.innermost().named.name))
}
