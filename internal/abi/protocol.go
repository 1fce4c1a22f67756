package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// protocol is all that crosses the boundary.
type protocol struct {
	methods []method
	named   []*namedType // They are in the order in which they were met.
	groups  []constantGroup
	// handWritten has the names of the functions of package core, so that no encoder is generated twice.
	handWritten map[string]bool

	source *source
}

// method is a type XRequest that has a method answer.
type method struct {
	name    string
	request *namedType
	reply   *shape // It is nil if there is none.
	serving bool   // The serving build has it.
	encoded bool   // Its answer returns the reply as JSON already.
}

// shape is the type of a value: a basic one, a named one, or a list, a map or a pointer of another.
type shape struct {
	basic     string
	named     *namedType
	container string // It is "[]", "map" or "*".
	of        *shape
}

// namedType is a struct, or a type whose form in JSON a directive states.
type namedType struct {
	name, doc string
	form      string // It comes from "//abi:type FORM", and is in TypeScript's notation.
	fields    []field
}

// field is a member of an object.
type field struct {
	goName, name, doc string
	optional          bool
	shape             *shape
	form              string // It comes from the tag "values" or "form", or from "//abi:member NAME FORM DOC", which leaves shape nil.
}

type constantGroup struct {
	key, doc  string
	constants []constant
}

func readProtocol(root string) (*protocol, error) {
	s := &source{root: root, fileSet: token.NewFileSet(), packages: map[string]*sourcePackage{}, resolved: map[string]*namedType{}}
	p := &protocol{source: s, handWritten: map[string]bool{}}
	core, err := s.load("core")
	if err != nil {
		return nil, err
	}
	for _, function := range core.functions {
		p.handWritten[function.Name.Name] = true
		if function.Name.Name != "answer" {
			continue
		}
		if err := p.addMethod(core, function); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(p.methods, func(a, b method) int { return strings.Compare(a.name, b.name) })
	if _, err := p.shapeNamed("core", "FailureReply"); err != nil {
		return nil, err
	}
	return p, p.readConstants()
}

func (p *protocol) addMethod(core *sourcePackage, answer *ast.FuncDecl) error {
	name := strings.TrimPrefix(types.ExprString(answer.Recv.List[0].Type), "*")
	request, err := p.shapeNamed("core", name)
	if err != nil {
		return err
	}
	m := method{name: lowerFirst(strings.TrimSuffix(name, "Request")), request: request.named}
	m.serving = len(directives(core.types[name].doc, "serving")) > 0
	if results := answer.Type.Results.List; len(results) == 2 {
		reply := results[0].Type
		if generic, ok := reply.(*ast.IndexExpr); ok {
			reply = generic.Index
			m.encoded = true
		}
		m.reply, err = p.shapeOf(reply, core.types[name])
	}
	p.methods = append(p.methods, m)
	return err
}

var basicTypes = []string{"bool", "string", "int", "int64", "float64"}

// shapeOf resolves a type that is written in a declaration.
func (p *protocol) shapeOf(expr ast.Expr, in declaration) (*shape, error) {
	contained := func(container string, element ast.Expr) (*shape, error) {
		of, err := p.shapeOf(element, in)
		return &shape{container: container, of: of}, err
	}
	switch expr := expr.(type) {
	case *ast.ArrayType:
		return contained("[]", expr.Elt)
	case *ast.MapType:
		return contained("map", expr.Value)
	case *ast.StarExpr:
		return contained("*", expr.X)
	case *ast.SelectorExpr:
		return p.shapeNamed(importedDir(in.file, types.ExprString(expr.X)), expr.Sel.Name)
	case *ast.Ident:
		if slices.Contains(basicTypes, expr.Name) {
			return &shape{basic: expr.Name}, nil
		}
		return p.shapeNamed(in.dir, expr.Name)
	}
	return nil, fmt.Errorf("%s: the type %s cannot cross the boundary", in.spec.Name, types.ExprString(expr))
}

func (p *protocol) shapeNamed(dir, name string) (*shape, error) {
	pkg, err := p.source.load(dir)
	if err != nil {
		return nil, err
	}
	decl, ok := pkg.types[name]
	if !ok {
		return nil, fmt.Errorf("%s declares no type %s that can cross the boundary", dir, name)
	}
	if decl.spec.Assign.IsValid() {
		target, err := p.shapeOf(decl.spec.Type, decl)
		if err == nil && target.named != nil {
			target.named.name = name
		}
		return target, err
	}
	key := dir + "." + name
	if known := p.source.resolved[key]; known != nil {
		return &shape{named: known}, nil
	}
	t := &namedType{name: name, doc: prose(decl.doc), form: strings.Join(directives(decl.doc, "type"), "")}
	p.source.resolved[key] = t
	p.named = append(p.named, t)
	if t.form == "" {
		t.fields, err = p.fieldsOf(decl)
	}
	return &shape{named: t}, err
}

// fieldsOf returns the members of a struct: its fields that have a JSON tag, and those of the structs that it embeds.
func (p *protocol) fieldsOf(decl declaration) ([]field, error) {
	object, ok := decl.spec.Type.(*ast.StructType)
	if !ok {
		return nil, fmt.Errorf(`%s is not a struct, so it needs a directive "//abi:type"`, decl.spec.Name)
	}
	var fields []field
	for _, member := range directives(decl.doc, "member") {
		parts := strings.SplitN(member, " ", 3)
		fields = append(fields, field{name: parts[0], form: strings.ReplaceAll(parts[1], "|", " | "), doc: parts[2]})
	}
	for _, written := range object.Fields.List {
		more, err := p.fieldsFrom(written, decl)
		if err != nil {
			return nil, err
		}
		fields = append(fields, more...)
	}
	return fields, nil
}

func (p *protocol) fieldsFrom(written *ast.Field, in declaration) ([]field, error) {
	if len(written.Names) == 0 {
		embedded, err := p.shapeOf(written.Type, in)
		if err != nil {
			return nil, err
		}
		return embedded.named.fields, nil
	}
	if written.Tag == nil {
		return nil, nil
	}
	tag := reflect.StructTag(strings.Trim(written.Tag.Value, "`"))
	name, options, _ := strings.Cut(tag.Get("json"), ",")
	if name == "-" {
		return nil, nil
	}
	f := field{goName: written.Names[0].Name, name: name, optional: options != "", form: tag.Get("form")}
	f.doc = renamed(prose(firstComment(written.Doc, written.Comment)), f.goName, "`"+name+"`")
	if values := strings.Fields(tag.Get("values")); len(values) > 0 {
		for i := range values {
			values[i] = strconv.Quote(values[i])
		}
		f.form = strings.Join(values, " | ")
	}
	var err error
	if f.form == "" || types.ExprString(written.Type) == "string" {
		f.shape, err = p.shapeOf(written.Type, in)
	}
	return []field{f}, err
}

func (p *protocol) readConstants() error {
	blocks := []struct{ key, doc, dir, first, prefix string }{
		{"version", "What skewless_version returns.", "core", "Version", "INTERFACE_"},
		{"result", "The words of a result. An address and a length follow for each buffer.", "internal/wire", "ResultFlags", ""},
		{"flags", "The flags of a result.", "internal/wire", "Failed", ""},
		{"steps", "Where in a batch a feed falls.", "core", "Begin", ""},
		{"tags", "The tags of cells.", "core/batch", "Absent", ""},
		{"formats", "The formats of sources.", "core/batch", "InCells", "FORMAT_"},
		{"slack", "Bytes that follow text, so that the strings at its end can be read as whole words too.", "internal/wire", "TextSlack", ""},
	}
	for _, block := range blocks {
		constants, err := p.source.constants(block.dir, block.first, block.prefix)
		if err != nil {
			return err
		}
		p.groups = append(p.groups, constantGroup{block.key, block.doc, constants})
	}
	for _, name := range []string{"Chunk", "Source"} {
		constants, err := p.source.words(name)
		if err != nil {
			return err
		}
		key := strings.ToLower(name)
		p.groups = append(p.groups, constantGroup{key, "The words of a " + key + ". A range takes two: its place in the inbox, and its length in bytes.", constants})
	}
	return nil
}

// shown returns the types that are a reply, or a member of a request or of another such type, by name.
func (p *protocol) shown() []*namedType {
	used := map[*namedType]bool{p.source.resolved["core.FailureReply"]: true}
	use := func(s *shape) {
		if s != nil {
			used[s.innermost().named] = true
		}
	}
	for _, m := range p.methods {
		use(m.reply)
	}
	for _, t := range p.named {
		for _, f := range t.fields {
			use(f.shape)
		}
	}
	shown := slices.DeleteFunc(slices.Clone(p.named), func(t *namedType) bool { return !used[t] || t.form == "unknown" })
	slices.SortFunc(shown, func(a, b *namedType) int { return strings.Compare(a.name, b.name) })
	return shown
}

func (s *shape) innermost() *shape {
	for s.of != nil {
		s = s.of
	}
	return s
}
