// Package spec reads the pipeline file. Ops read their own parameters, through [Node].
package spec

import (
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/internal/json"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 1

// File is a pipeline file whose structure has been checked.
type File struct {
	Root     *Fields
	Inputs   []*Input
	Features *Fields // Features are keyed by name.
	Rules    *Fields // Rules are those across columns, keyed by name.
	Outputs  []Output
}

// Output is an entry of "outputs".
type Output struct {
	Name          string
	From          *Node  // From is the name of the input or feature.
	Layout        string // Layout is one of Layouts, or is empty for the type's own.
	AllowMissing  bool
	AllowInfinite bool
	Slots         *Node // Slots is a list of names for the slots, or is absent.
}

// Layouts are the forms that an output can take.
var Layouts = []string{"dense", "ragged", "padded", "coo", "sparse"}

// Parse reads a pipeline file.
func Parse(text string, limits limit.Limits) (file *File, err error) {
	defer Catch(&err)
	if err := limits.CheckSpec(len(text)); err != nil {
		return nil, err
	}
	value, err := json.Parse(text)
	if err != nil {
		return nil, explainSyntax(err)
	}
	root := rootOf(text, value)
	root.Expect(value.Kind() == json.Object, "a pipeline, which is a JSON object")
	file = &File{Root: root.Fields()}
	checkVersion(file.Root.Get("skewless"))
	file.Root.Allow("skewless", "inputs", "features", "rules", "outputs", "tables", "description", "statistics", "sample", "zones", "$schema")
	*root.zones = ReadZones(file.Root.Get("zones"))

	for _, key := range [...]string{"inputs", "features", "rules", "outputs"} {
		// An entry takes two bytes or more, so most files need no count.
		if part := file.Root.Get(key); len(part.String()) > 2*limits.Columns && part.Len() > limits.Columns {
			return nil, fault.Exceeded("columns", limits.Columns, "the pipeline has %d %s", part.Len(), key)
		}
	}
	inputs := file.Root.Get("inputs").Fields()
	inputs.Expect(len(inputs.Keys) > 0, "an object with at least one input")
	file.Features = file.Root.Get("features").Fields()
	file.Rules = file.Root.Get("rules").Fields()
	for i, name := range inputs.Keys {
		file.Inputs = append(file.Inputs, parseInput(name, inputs.Values[i]))
	}
	for _, node := range file.Root.Get("outputs").List() {
		file.Outputs = append(file.Outputs, parseOutput(node))
	}
	return file, nil
}

// explainSyntax names the habits of other languages that JSON does not share.
func explainSyntax(err error) error {
	for _, habit := range [...][2]string{
		{`found "/"`, `JSON has no comments: use "description".`},
		{`quotes, but found "}"`, "Delete the comma before it."},
		{`value, but found "]"`, "Delete the comma before it."},
		{`value, but found "I"`, `Write "Infinity" in quotes.`},
		{`value, but found "N"`, "JSON has no NaN or None."},
		{"found \"`\"", "Delete the Markdown fence."},
	} {
		if e, ok := err.(*fault.Error); ok && strings.HasSuffix(e.Message, habit[0]) { //nolint:errorlint // it is never wrapped
			e.Hint = habit[1]
		}
	}
	return err
}

func checkVersion(n *Node) {
	if !n.Exists() {
		n.FailWithHint(fault.Sprintf(`Begin the file with "skewless": %d.`, Version), "the format version is missing")
	}
	if version, ok := n.Int(); ok && version > Version {
		n.FailWithHint("Upgrade skewless.", "this pipeline has format version %d, and the newest that this release reads is %d", version, Version)
	}
	n.Integer(1, Version)
}

func parseOutput(n *Node) Output {
	if n.Kind() != json.Object {
		return Output{Name: n.Name(), From: n, Slots: n.member("slots", json.Value{})}
	}
	f := n.Fields().Allow("name", "from", "layout", "allow_missing", "allow_infinite", "slots")
	out := Output{Name: f.Get("name").Name(), From: f.Get("from"), AllowMissing: f.Get("allow_missing").Flag(), Slots: f.Get("slots")}
	out.AllowInfinite = f.Get("allow_infinite").Flag()
	if !out.From.Exists() {
		out.From = f.Get("name")
	}
	f.Get("layout").Choice(Layouts...)
	out.Layout = f.Get("layout").Text()
	return out
}
