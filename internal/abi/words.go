package main

import (
	"go/ast"
	"regexp"
	"strings"
)

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	docLink   = regexp.MustCompile(`\[\*?(?:[a-z]+\.)?([A-Z][\w.]*)\]`)
)

// upperSnake spells a Go name as a constant of other languages: ItemTags becomes ITEM_TAGS.
func upperSnake(name string) string {
	return strings.ToUpper(wordStart.ReplaceAllString(name, "${1}_$2"))
}

func lowerFirst(text string) string { return strings.ToLower(text[:1]) + text[1:] }

// prose returns a comment as one line, with its links to Go names as code.
func prose(comment *ast.CommentGroup) string {
	return docLink.ReplaceAllString(strings.Join(strings.Fields(comment.Text()), " "), "`$1`")
}

// renamed gives a doc comment that starts with a Go name another subject.
func renamed(doc, goName, subject string) string {
	if rest, ok := strings.CutPrefix(doc, goName+" "); ok {
		return subject + " " + rest
	}
	return doc
}

// directives returns what follows each "//abi:NAME" in a comment.
func directives(comment *ast.CommentGroup, name string) []string {
	if comment == nil {
		return nil
	}
	var found []string
	for _, line := range comment.List {
		if rest, ok := strings.CutPrefix(line.Text, "//abi:"+name); ok {
			found = append(found, strings.TrimSpace(rest))
		}
	}
	return found
}
