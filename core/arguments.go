package core

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// The generated code reads and writes each type with one call of readArguments or of object, to which it gives the
// members' names and the fields' addresses. That takes the place of reflection, which the module has no room for.
// A type that those two do not know is written by a function encodeT, which is generated unless it is here.

// Request is any of the types whose names end in Request. Its reply has the type Reply.
type Request[Reply any] interface {
	encode() json.Value
	repliesWith(Reply)
}

// NoReply is the reply of a request that has none.
type NoReply struct{}

var noReply = json.Members()

// Encode writes a request for [Engine.Call]. Equal requests give equal text.
func Encode[Reply any](request Request[Reply]) string { return request.encode().String() }

// readArguments sets the fields from a request's members, whose names are separated by spaces.
// A member that is null is passed over. One that is unknown, or of the wrong type, fails the call.
func readArguments(request json.Value, names string, fields ...any) {
	var known []string
	for names != "" {
		var name string
		name, names, _ = strings.Cut(names, " ")
		known = append(known, name)
	}
	for c := request.Walk(); c.Next(); {
		name := c.Key.Text()
		if name == "method" || !c.Value.Exists() {
			continue
		}
		at := slices.Index(known, name)
		if at < 0 {
			panic(fault.New(fault.Usage, "no option is named %q", name).WithHint("%s", fault.Choose(name, known)))
		}
		if expected, ok := readField(fields[at], c.Value); !ok {
			panic(fault.New(fault.Usage, "the option %s is %s, expected %s", name, c.Value.Describe(), expected))
		}
	}
}

// readField returns what the field takes, and whether the value is such.
func readField(field any, value json.Value) (expected string, ok bool) {
	kind := value.Kind()
	var err error
	switch to := field.(type) {
	case *bool:
		*to = value.True()
		return "true or false", kind == json.Bool
	case *string:
		*to = value.Text()
		return "text", kind == json.String
	case *int:
		n, ok := value.Int()
		*to = int(n)
		return "a whole number", ok
	case **float64:
		x, ok := value.Float()
		*to = &x
		return "a number", ok
	case **string:
		*to = new(string)
		return readField(*to, value)
	case **int:
		*to = new(int)
		return readField(*to, value)
	case *[]string:
		*to = make([]string, value.Len()) // An empty list is not nil, which stands for none.
		ok = kind == json.Array
		for i, c := 0, value.Walk(); ok && c.Next(); i++ {
			_, ok = readField(&(*to)[i], c.Value)
		}
		return "a list of names", ok
	case *[]int:
		*to = make([]int, value.Len())
		ok = kind == json.Array
		for i, c := 0, value.Walk(); ok && c.Next(); i++ {
			_, ok = readField(&(*to)[i], c.Value)
		}
		return "a list of whole numbers", ok
	case *RawJSON:
		*to = RawJSON(value.String())
		return "", true
	case *Layouts:
		for c := value.Walk(); c.Next(); {
			*to = append(*to, NamedLayout{Output: c.Key.Text(), Layout: c.Value.Text()})
		}
	case *Report:
		err = to.UnmarshalJSON(raw.ViewBytes(value.String()))
	case *Limits:
		*to, err = limit.Parse(value)
	case *TextOptions:
		*(*decode.Options)(to), err = decode.ParseOptions(value)
	default:
		panic("core: an argument has a type that readField lacks")
	}
	if err != nil && kind == json.Object {
		panic(err)
	}
	return "an object", kind == json.Object
}

// object writes the fields as members, whose names are separated by spaces. A name that ends in "?" is left out if its field is zero.
func object(names string, fields ...any) json.Value {
	var b json.Builder
	for _, field := range fields {
		var name string
		name, names, _ = strings.Cut(names, " ")
		name, isOptional := strings.CutSuffix(name, "?")
		if value, isZero := valueOf(field); !isOptional || !isZero {
			b.Add(name, value)
		}
	}
	return b.Object()
}

// valueOf returns a field's value, as a JSON builder takes it.
func valueOf(field any) (value any, isZero bool) {
	switch from := field.(type) {
	case *bool:
		return *from, !*from
	case *string:
		return *from, *from == ""
	case *int:
		return *from, *from == 0
	case *int64:
		return *from, *from == 0
	case *float64:
		return *from, *from == 0
	case *[]string:
		return *from, *from == nil
	case *[]int:
		return *from, *from == nil
	case *[]int64:
		return *from, *from == nil
	case *RawJSON:
		return encodeRawJSON(*from), false
	case json.Value:
		return from, false // A builder leaves out one that is absent.
	}
	panic("core: a field has a type that valueOf lacks")
}

func encodeRawJSON(text RawJSON) json.Value { return json.Raw(raw.ViewBytes(string(text))) }

// optional writes what a pointer points to, or nothing.
func optional[T any](pointer *T) json.Value {
	if pointer == nil {
		return json.Value{}
	}
	return json.Of(*pointer)
}

func encodeTextOptions(options *TextOptions) json.Value { return encodeRawJSON(options.JSON()) }

func encodeReport(report *Report) json.Value {
	if report == nil {
		return json.Value{}
	}
	return encodeRawJSON(report.JSON())
}

func encodeLayouts(layouts *Layouts) json.Value {
	var all json.Value
	for _, l := range *layouts {
		all = all.With(l.Output, l.Layout)
	}
	return all
}
