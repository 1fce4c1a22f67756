package core

import "github.com/skewless/skewless/core/internal/pipeline/expr"

// RenameInExpression returns an expression in which each name of an input or a feature has gone through rename.
func RenameInExpression(expression string, rename func(name string) string) (string, error) {
	return expr.Rename(expression, rename)
}

// NameInExpression spells the name of an input or a feature for an expression, with backticks if it needs them.
func NameInExpression(name string) string { return expr.Spell(name) }
