package expr

import (
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// Rename returns an expression in which each name of an input or a feature has gone through rename.
func Rename(text string, rename func(string) string) (renamed string, err error) {
	defer spec.Catch(&err)
	e := &Expression{source: spec.Detached(json.Of(text))}
	copied := 0
	for _, t := range e.parse(text) {
		if t.form != name {
			continue
		}
		if newName := rename(t.text); newName != t.text {
			renamed += text[copied:t.at] + Spell(newName)
			copied = t.end
		}
	}
	return renamed + text[copied:], nil
}

// Spell writes a name for an expression, with backticks only if it needs them.
func Spell(columnName string) string {
	for i := range len(columnName) {
		if !isWordByte(columnName[i]) {
			return Quote(columnName)
		}
	}
	if columnName == "" || wordTerm(columnName).form != name {
		return Quote(columnName)
	}
	return columnName
}
