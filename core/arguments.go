package core

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/read/decode"
	"github.com/skewless/skewless/core/inside/read/validate"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// The generated code reads an argument of type T with the method readT, and writes a value with the
// function encodeT. This file has those that are written by hand.

// Request is any of the types whose names end in Request. Its reply has the type Reply.
type Request[Reply any] interface {
	encode() json.Value
	repliesWith(Reply)
}

// NoReply is the reply of a request that has none.
type NoReply struct{}

// Encode writes a request for [Engine.Call]. Equal requests give equal text.
func Encode[Reply any](request Request[Reply]) string { return request.encode().String() }

// arguments reads the members of a request. A member that is absent or null is the zero value. One of the wrong type fails the call.
type arguments struct {
	object json.Value
	known  []string // the names that have been asked for
}

func (a *arguments) take(name string) json.Value {
	a.known = append(a.known, name)
	return a.object.Get(name)
}

// has reports whether an argument was given.
func (a *arguments) has(name string) bool {
	if a.object.Get(name).Exists() {
		return true
	}
	a.known = append(a.known, name)
	return false
}

// finish refuses any argument that was not asked for.
func (a *arguments) finish() {
	for c := a.object.Walk(); c.Next(); {
		name := c.Key.Text()
		if !slices.Contains(a.known, name) {
			panic(fault.New(fault.Usage, "no option is named %q", name).WithHint("%s", fault.Choose(name, a.known[1:])))
		}
	}
}

func expect(ok bool, name string, value json.Value, expected string) {
	if !ok && value.Exists() {
		panic(fault.New(fault.Usage, "the option %s is %s, expected %s", name, value.Describe(), expected))
	}
}

func (a *arguments) takeKind(name string, kind json.Kind, expected string) json.Value {
	value := a.take(name)
	expect(value.Kind() == kind, name, value, expected)
	return value
}

func (a *arguments) readBool(name string) bool {
	return a.takeKind(name, json.Bool, "true or false").True()
}

func (a *arguments) readString(name string) string {
	return a.takeKind(name, json.String, "text").Text()
}

func (a *arguments) readInt(name string) int { return wholeNumber(name, a.take(name)) }

func wholeNumber(name string, value json.Value) int {
	if !value.Exists() {
		return 0
	}
	n, ok := value.Int()
	expect(ok, name, value, "a whole number")
	return int(n)
}

func (a *arguments) readFloat64(name string) float64 {
	value := a.take(name)
	x, ok := value.Float()
	expect(ok, name, value, "a number")
	return x
}

// readStrings tells an empty list from none, which is nil.
func (a *arguments) readStrings(name string) []string {
	list := a.takeKind(name, json.Array, "a list of names")
	if !list.Exists() {
		return nil
	}
	texts := []string{}
	for c := list.Walk(); c.Next(); {
		expect(c.Value.Kind() == json.String, name, list, "one that holds only names")
		texts = append(texts, c.Value.Text())
	}
	return texts
}

func (a *arguments) readInts(name string) []int {
	var numbers []int
	for c := a.takeKind(name, json.Array, "a list of numbers").Walk(); c.Next(); {
		numbers = append(numbers, wholeNumber(name, c.Value))
	}
	return numbers
}

func (a *arguments) readRawJSON(name string) RawJSON { return RawJSON(a.take(name).String()) }

func encodeRawJSON(text RawJSON) json.Value { return json.Raw(raw.ViewBytes(string(text))) }

func (a *arguments) readLimits(name string) Limits {
	limits, err := limit.Parse(a.takeKind(name, json.Object, "an object"))
	if err != nil {
		panic(err)
	}
	return limits
}

func (a *arguments) readTextOptions(name string) TextOptions {
	options, err := decode.ParseOptions(a.takeKind(name, json.Object, "an object"))
	if err != nil {
		panic(err)
	}
	return options
}

func encodeTextOptions(options *TextOptions) json.Value { return options.JSON() }

func (a *arguments) readReport(name string) Report { return *validate.ReportFrom(a.take(name)) }

func encodeReport(report *Report) json.Value { return report.JSON() }

func (a *arguments) readLayouts(name string) Layouts {
	var layouts Layouts
	for c := a.takeKind(name, json.Object, "an object").Walk(); c.Next(); {
		layouts = append(layouts, NamedLayout{Output: c.Key.Text(), Layout: c.Value.Text()})
	}
	return layouts
}

func encodeLayouts(layouts Layouts) json.Value {
	object := json.Members()
	for _, l := range layouts {
		object = object.With(l.Output, l.Layout)
	}
	return object
}
