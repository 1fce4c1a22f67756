package main

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/pipeline/expr"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	root := os.DirFS("../../../..")
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, err := fs.ReadFile(root, path); err != nil || string(got) != want {
			t.Errorf(`%s is stale: run "make reference" (%v)`, path, err)
		}
	}
}

func TestSchemaHasEveryKeyOfAnInput(t *testing.T) {
	for definition, want := range map[string][]string{"input": spec.InputKeys, "rules": spec.RuleKeys} {
		var got []string
		for c := pipelineSchema().Get("definitions").Get(definition).Get("properties").Walk(); c.Next(); {
			got = append(got, c.Key.Text())
		}
		slices.Sort(got)
		if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("frame.json gives %s the keys %q, want %q", definition, got, want)
		}
	}
}

func TestEveryFunctionIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range expr.Functions() {
		if !strings.Contains(string(page), "`"+name+"(") {
			t.Errorf("docs/expressions.md lacks %s", name)
		}
	}
}
