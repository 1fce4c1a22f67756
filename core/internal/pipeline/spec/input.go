package spec

import (
	"math"
	"strings"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/json"
)

// Input says how a column of a batch is read and checked.
type Input struct {
	PathSlip *PathSlip // It is nil unless the column looks like a mistyped path.

	Name     string
	Column   string // Column is its name in the batch. That is its own name, unless the file says otherwise.
	Type     column.Type
	Training bool // Training says that only training data has it.
	Supplied bool // Supplied says that it stands for a feature that the caller computed.

	Required bool
	Expected bool           // Expected makes a missing value a warning.
	Default  *column.Column // Default holds one value, or the values of a vector or a list. It is nil if there is none.

	// Null, NaN and "" are missing unless the file makes them values.
	NaNIsValue, EmptyIsValue bool
	NullValue                *column.Column     // NullValue is what null stands for, if that is a value.
	MissingTexts             *hashtable.Strings // MissingTexts are spellings that count as missing, in an input that is not text.
	MissingValues            *hashtable.Values  // MissingValues are values that count as missing.

	// These apply only to the cells of a CSV file.
	KeepSpaces  bool       // KeepSpaces makes the spaces around an unquoted cell a part of it.
	BlankIsText bool       // BlankIsText makes an unquoted blank cell the text "", as a quoted one is.
	CSVMissing  *Spellings // CSVMissing has spellings that count as missing, or is nil if there are none.

	Separator string
	Part      Part
	Coerce    bool // Coerce lets a string input take numbers and booleans as their text.
	Style     literal.Style
	Unit      batch.Format // Unit is that of numbers given for a timestamp, or 0 if numbers are refused.

	Errors, Warnings Rules
	Fields           *Fields
}

// Part says how a list input reads a cell that is an object.
type Part int

// The parts of an object. An entry whose value is text has the key "key=value" and the value 1.
const (
	NoPart Part = iota
	Keys
	Values
)

// Rules are the checks on an input's values at one severity. A nil or negative field is no rule.
type Rules struct {
	Any                  bool
	Min, Max             *column.Column
	Values               *hashtable.Values
	ValuesText           string // ValuesText words the values for a message.
	Finite               bool
	MinLength, MaxLength int // These bound the code points of a string.
	MinItems, MaxItems   int // These bound the items of a list.
}

// RuleKeys are the keys of an input that may also stand under its "warn".
var RuleKeys = []string{"required", "min", "max", "values", "finite", "min_length", "max_length", "min_items", "max_items"}

// InputKeys are all the keys of an input.
var InputKeys = append([]string{
	"type", "shape", "list", "separator", "default", "missing", "not_missing", "null_value", "column",
	"part", "coerce", "decimal", "date_order", "unit", "training", "warn", "description", "csv",
	"zone",
}, RuleKeys...)

func parseInput(name string, n *Node) *Input {
	n.Expect(n.Kind() == json.Object, `an object such as {"type": "float32"}`)
	f := n.Fields().Allow(InputKeys...)
	in := &Input{
		Name: name, Column: name, Type: parseType(f), Fields: f,
		Training: f.Get("training").Flag(), Required: f.Get("required").Flag(), Coerce: f.Get("coerce").Flag(),
		Separator: f.Get("separator").Word(), Part: Part(f.Get("part").Choice("keys", "values") + 1),
	}
	if at := f.Get("unit").Choice("s", "ms", "us", "ns"); at >= 0 {
		in.Unit = batch.Seconds + batch.Format(at)
	}
	if f.Has("column") {
		in.Column = f.Get("column").Word()
		in.PathSlip = in.findPathSlip(f.Get("column"))
	}
	if at := f.Get("decimal").Choice(".", ","); at >= 0 {
		in.Style.Decimal = ".,"[at]
	}
	f.Get("date_order").Choice("dmy", "mdy")
	in.Style.DateOrder = f.Get("date_order").Text()

	kind := in.Type.Kind
	onlyFor(f, "a list or a vector", in.Type.Layout != column.Scalar, "separator")
	onlyFor(f, "a list", in.Type.Layout == column.List, "part")
	onlyFor(f, "a string", kind == column.String, "coerce")
	onlyFor(f, "a timestamp", kind == column.Timestamp, "unit", "date_order", "zone")
	if n := f.Get("zone"); n.Exists() {
		zone := n.Zones().Named(n)
		in.Style.Zone = zone
		f = f.inZone(zone)
	}
	in.parseMissing(f)
	in.parseCSV(f.Get("csv"))
	in.Errors = parseRules(f, in.Type)
	warn := f.Get("warn").Fields().Allow(RuleKeys...)
	in.Warnings = parseRules(warn, in.Type)
	in.Expected = warn.Get("required").Flag()
	return in
}

// IsGathered reports whether the input is a list of one member of each element of a nested list, as "cart[].price" is.
func (in *Input) IsGathered() bool {
	return in.Type.Layout == column.List && strings.Contains(in.Column, "[].")
}

// PathSlip is a "column" that looks like a path with a slip in it. It may still be the name of a flat column,
// so it is an error only for a batch that has what the path would start at.
type PathSlip struct {
	Root  string
	Fault *fault.Error
}

// findPathSlip returns nil for a sound path and for a plain name.
func (in *Input) findPathSlip(n *Node) *PathSlip {
	mended := mendPath(n.Text())
	for _, typo := range [...]string{"[*].", "[*]", "[.", ".[].", ".*."} {
		if strings.Contains(mended, typo) {
			mended = strings.TrimSuffix(strings.ReplaceAll(mended, typo, "[]."), ".")
		}
	}
	var problem *fault.Error
	switch {
	case mended != n.Text():
		problem = fault.New(fault.Spec, "%s is not a path", n.Describe()).WithHint("Did you mean %q?", mended)
	case strings.Contains(mended, "[].") && in.Type.Layout == column.Scalar:
		problem = fault.New(fault.Spec, "the path %s gives a value for each element of a list", n.Describe()).
			WithHint(`Add "list": true, or take one element, as "[0]" does.`)
	default:
		return nil
	}
	root, _, _ := strings.Cut(mended, ".")
	root, _, _ = strings.Cut(root, "[")
	return &PathSlip{Root: root, Fault: n.Place(problem)}
}

// StartsAt reports whether a batch's name is the path's root, or a part of it.
func (s *PathSlip) StartsAt(name string) bool {
	rest, found := strings.CutPrefix(name, s.Root)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// mendPath rewrites the spellings of other tools, such as $.user["age"], and a dot that is lacking after "[]" or has nothing after it.
func mendPath(path string) string {
	path = strings.TrimPrefix(path, "$.")
	for _, quote := range [...]string{`"`, "'"} {
		steps := strings.Split(path, "["+quote)
		for i := 1; i < len(steps); i++ {
			key, rest, isClosed := strings.Cut(steps[i], quote+"]")
			if isClosed && steps[0] != "" {
				steps[i] = "." + key + rest
			} else {
				steps[i] = "[" + quote + steps[i]
			}
		}
		path = strings.Join(steps, "")
	}
	if before, after, found := strings.Cut(path, "[]"); found && after != "" && after[0]|0x20-'a' < 26 {
		return before + "[]." + after
	}
	if strings.HasSuffix(path, "[].") {
		return strings.TrimSuffix(path, ".")
	}
	return path
}

func onlyFor(f *Fields, what string, ok bool, keys ...string) {
	for _, key := range keys {
		if !ok && f.Has(key) {
			f.Get(key).Fail("%q applies only to %s", key, what)
		}
	}
}

func parseType(f *Fields) column.Type {
	f.Get("type").Expect(f.Has("type"), `a type such as "float32" or "string"`)
	kind := column.Kind(f.Get("type").Choice(column.KindNames...))
	shape := f.Get("shape").List()
	if f.Get("list").Flag() {
		onlyFor(f, "an input that is not a list", false, "shape")
		return column.ListOf(kind)
	}
	if len(shape) == 0 {
		return column.ScalarOf(kind)
	}
	const widest = 1 << 20
	width := int64(1)
	for _, size := range shape {
		width *= size.Integer(1, widest/width)
	}
	return column.VectorOf(kind, int(width))
}

func (in *Input) parseMissing(f *Fields) {
	kind := in.Type.Kind
	for _, n := range f.Get("not_missing").List() {
		n.Name()
		if n.Choice("nan", "empty") == 0 {
			in.NaNIsValue = kind.IsFloat()
		} else {
			in.EmptyIsValue = kind == column.String
		}
	}
	if n := f.Get("null_value"); n.Exists() {
		in.NullValue = n.Constant(kind)
	}
	if n := f.Get("default"); n.Exists() {
		if in.Required {
			n.FailWithHint(`Remove "required" or "default".`, "a required input never takes its default")
		}
		in.Default = n.Constants(kind)
		if size := in.Default.Rows; in.Type.Layout != column.List && size != 1 && size != in.Type.Width {
			n.Fail("the default has %d values, but the input has %d", size, in.Type.Width)
		}
	}
	values := &column.Column{Type: column.ScalarOf(kind)}
	for _, n := range f.Get("missing").List() {
		if kind == column.String || n.Kind() != json.String {
			values.Append(n.Constant(kind), 0)
			continue
		}
		if in.MissingTexts == nil {
			in.MissingTexts = &hashtable.Strings{}
		}
		in.MissingTexts.Add([]byte(n.Text()))
		// "-999" must also match the number -999, however a file spells it.
		one := &column.Column{Type: values.Type}
		if number, err := json.Parse(n.Text()); err == nil && n.appendConstant(one, number) {
			values.Append(one, 0)
		}
	}
	if values.Rows > 0 {
		in.MissingValues, _ = hashtable.NewValues(values)
	}
}

// HasCSVOptions reports whether the input reads the cells of a CSV file in a way of its own.
func (in *Input) HasCSVOptions() bool { return in.KeepSpaces || in.BlankIsText || in.CSVMissing != nil }

func (in *Input) parseCSV(n *Node) {
	if !n.Exists() {
		return
	}
	f := n.Fields().Allow("keep_spaces", "blank_is_text", "missing")
	onlyFor(f, "a string", in.Type.Kind == column.String, "blank_is_text")
	in.BlankIsText = f.Get("blank_is_text").Flag()
	in.KeepSpaces = f.Get("keep_spaces").Flag()
	for _, spelling := range f.Get("missing").List() {
		if in.CSVMissing == nil {
			in.CSVMissing = &Spellings{}
		}
		in.CSVMissing.add(spelling.Word())
	}
}

func parseRules(f *Fields, t column.Type) Rules {
	if len(f.Keys) == 0 {
		return Rules{MinLength: -1, MaxLength: -1, MinItems: -1, MaxItems: -1}
	}
	onlyFor(f, "a number or a timestamp", t.Kind != column.String, "min", "max")
	onlyFor(f, "a float", t.Kind.IsFloat(), "finite")
	onlyFor(f, "a string", t.Kind == column.String, "min_length", "max_length")
	onlyFor(f, "a list", t.Layout == column.List, "min_items", "max_items")
	r := Rules{Finite: f.Get("finite").Flag()}
	for _, key := range RuleKeys {
		r.Any = r.Any || key != "required" && f.Has(key)
	}
	if n := f.Get("min"); n.Exists() {
		r.Min = n.Constant(t.Kind)
	}
	if n := f.Get("max"); n.Exists() {
		r.Max = n.Constant(t.Kind)
		n.Expect(r.Min == nil || r.Min.Float(0) <= r.Max.Float(0), `a value that is not below "min"`)
	}
	if n := f.Get("values"); n.Exists() {
		n.Expect(n.Kind() == json.Array, "a list")
		r.Values, _ = hashtable.NewValues(n.Constants(t.Kind))
		r.ValuesText = describeValues(n.Value, r.Values.Len())
	}
	count := func(key string) int {
		if !f.Has(key) {
			return -1
		}
		return int(f.Get(key).Integer(0, math.MaxInt32))
	}
	r.MinLength = count("min_length")
	r.MaxLength = count("max_length")
	r.MinItems = count("min_items")
	r.MaxItems = count("max_items")
	return r
}

func describeValues(list json.Value, n int) string {
	// The text is kept short, as it is repeated in each example of a report.
	const (
		mostValues = 6
		mostBytes  = 40
	)
	text := "one of"
	separator := " "
	shown := 0
	for c := list.Walk(); shown < mostValues && len(text) < mostBytes && c.Next(); shown++ {
		text += separator + c.Value.Describe()
		separator = ", "
	}
	if n > shown {
		text += " and " + json.Of(n-shown).String() + " more"
	}
	return text
}
