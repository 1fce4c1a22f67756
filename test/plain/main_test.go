package main

import (
	"go/parser"
	"go/token"
	"testing"
)

func TestOnlyATestedDeclarationMayStandInAHead(t *testing.T) {
	for statement, want := range map[string]int{
		"if err := f(); err != nil {}":          0,
		"if x, ok := m[k]; ok {}":               0,
		"switch n := f(); { case n > 0: }":      0,
		"switch v := x.(type) {}":               0,
		"if s.rows += n; s.counting {}":         1,
		"if err = f(); err != nil {}":           1,
		"if f(); done {}":                       1,
		"if n := f(); done {}":                  1,
		"if a, b := f(), g(); a > b {}":         1,
		"if done {} else if n++; n > 1 {}":      1,
		"switch out.Text = in.Text; in.Kind {}": 1,
		"switch n := f(); x.(type) {}":          1,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p\nfunc _() {\n"+statement+"\n}", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(hiddenStatements(file)); got != want {
			t.Errorf("%s: found %d hidden statements, want %d", statement, got, want)
		}
	}
}
