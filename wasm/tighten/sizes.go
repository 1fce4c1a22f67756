package main

import (
	"bytes"
	"cmp"
	"compress/flate"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// printSizes lists what each package's code compresses to by itself, or each function of the packages whose names hold filter.
func printSizes(out io.Writer, m *module, filter string) {
	code := map[string][]byte{"(data)": m.writeData()}
	for i := range m.functions {
		name := m.functions[i].name
		group := packageOf(name)
		if filter != "all" && strings.Contains(group, filter) {
			group = name
		}
		code[group] = append(code[group], m.functions[i].encode()...)
	}
	sizes := map[string]int{}
	for group, bytes := range code {
		sizes[group] = compressedSize(bytes)
	}
	for _, group := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) }) {
		fmt.Fprintf(out, "%8d %s\n", sizes[group], group)
	}
}

// packageOf takes a name as the name section has it, where an underscore stands for each sign but the dot.
func packageOf(function string) string {
	function = strings.TrimPrefix(function, "github.com_")
	name, _, _ := strings.Cut(function, ".")
	return name
}

func compressedSize(data []byte) int {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.BestCompression) // The level is valid, and a buffer cannot fail.
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Len()
}
