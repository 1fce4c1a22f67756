package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fileCase is a case of testdata/cases, which its README describes.
type fileCase struct {
	Name, CSV, JSON, Error, Code string
	Pipeline, Options            json.RawMessage
	Want                         map[string]struct{ Values []any }
	Violations                   []struct{ Line int }
}

func TestSharedCasesAsFiles(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/cases/*.json")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		var cases []fileCase
		if err := errors.Join(err, json.Unmarshal(text, &cases)); err != nil {
			t.Fatal(err)
		}
		for _, c := range cases {
			if c.CSV+c.JSON != "" && c.Options == nil {
				t.Run(c.Name, c.run)
			}
		}
	}
}

func (c *fileCase) run(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "p.json"), c.Pipeline, 0o600), os.WriteFile(filepath.Join(dir, "rows.data"), []byte(c.CSV+c.JSON), 0o600)); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "skewless", "transform", "p.json", "rows.data")
	cmd.Dir = dir
	cmd.Stderr = &stderr
	stdout, _ := cmd.Output()

	status := exitOK
	parts := []string{strings.Replace(c.Error, "line ", "rows.data:", 1)}
	for _, v := range c.Violations {
		if v.Line > 0 {
			parts = append(parts, fmt.Sprintf("rows.data:%d:", v.Line))
		}
	}
	if c.Code == "invalid" || c.Violations != nil {
		status = exitBadData
	} else if c.Code != "" {
		status = exitFailed
	}
	for _, part := range parts {
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(stderr.String(), part) {
			t.Fatalf("%v: %s\nwant the status %d and %q", cmd.ProcessState, &stderr, status, part)
		}
	}
	got := map[string][]any{}
	for rows := json.NewDecoder(bytes.NewReader(stdout)); rows.More(); {
		var row map[string]any
		if err := rows.Decode(&row); err != nil {
			t.Fatal(err)
		}
		for name, value := range row {
			got[name] = appendFlat(got[name], value)
		}
	}
	for name, want := range c.Want {
		if !slices.Equal(got[name], want.Values) {
			t.Errorf("%s is %v, want %v", name, got[name], want.Values)
		}
	}
}

// appendFlat adds values as the cases have them: lists joined, and booleans as numbers.
func appendFlat(values []any, value any) []any {
	switch v := value.(type) {
	case []any:
		return append(values, v...)
	case bool:
		return append(values, map[bool]float64{true: 1}[v])
	}
	return append(values, value)
}
