package decode

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/internal/json"
)

// Options say how to read a file.
type Options batch.TextOptions

// Format is the syntax of a file.
type Format = batch.TextFormat

// The formats, and the separator that stands for runs of spaces.
const (
	CSV       = batch.CSV
	JSONLines = batch.JSONLines
	Examples  = batch.Examples
	Spaces    = batch.Spaces
)

// SkippingEmptyRows is [batch.TextOptions.SkippingEmptyRows].
func (o Options) SkippingEmptyRows() Options {
	return Options(batch.TextOptions(o).SkippingEmptyRows())
}

var optionNames = []string{"format", "firstLine", "separator", "columns", "headerLine", "emptyRows", "quoting", "verbatim", "envelope", "part"}

// JSON returns the options that [ParseOptions] reads.
func (o Options) JSON() json.Value { return json.Raw([]byte(batch.TextOptions(o).JSON())) }

// ParseOptions reads an object of options.
func ParseOptions(v json.Value) (Options, error) {
	var o Options
	for c := v.Walk(); c.Next(); {
		key := c.Key.Text()
		if key == "earlier" {
			o.Earlier = parseEarlier(c.Value)
			continue
		}
		if !slices.Contains(optionNames, key) {
			return o, fault.New(fault.Usage, "no file option is named %q", key).WithHint("%s", fault.Choose(key, optionNames))
		}
		if expected, ok := o.set(key, c.Value); !ok {
			return o, fault.New(fault.Usage, "the option %s is %s, expected %s", key, c.Value.Describe(), expected)
		}
	}
	return o, nil
}

// set sets one option. It returns what that option takes, and whether the value is such.
func (o *Options) set(key string, value json.Value) (expected string, ok bool) {
	const aLine = "a line number, from 1"
	text := value.Text()
	switch key {
	case "format":
		for o.Format < Examples && o.Format.String() != text {
			o.Format++
		}
		return `"csv", "jsonl" or "examples"`, o.Format.String() == text
	case "firstLine":
		o.FirstLine = wholeNumber(value)
		return aLine, o.FirstLine > 0
	case "headerLine":
		o.HeaderLine = wholeNumber(value)
		return aLine, o.HeaderLine > 0
	case "separator":
		if text == "spaces" {
			o.Separator = Spaces
		} else if len(text) == 1 && canSeparate(text[0]) {
			o.Separator = text[0]
		}
		return aSeparator, o.Separator != 0
	case "columns":
		o.Columns = value.Texts()
		ok = value.Kind() == json.Array && len(o.Columns) > 0
		for item := value.Walk(); item.Next(); {
			ok = ok && item.Value.Kind() == json.String
		}
		return "a list of names", ok
	case "envelope":
		o.Envelope = text
		return "a key", text != ""
	case "emptyRows":
		o.EmptyRows = text
		return `"keep" or "skip"`, text == "keep" || text == "skip"
	case "quoting":
		o.Quoting = "off"
		if value.True() {
			o.Quoting = "on"
		}
	case "verbatim":
		o.Verbatim = value.True()
	case "part":
		o.Part = value.True()
	}
	return "true or false", value.Kind() == json.Bool
}

func parseEarlier(v json.Value) batch.EarlierText {
	return batch.EarlierText{
		Header:            v.Get("header").Text(),
		FewestCells:       wholeNumber(v.Get("fewest")),
		FewestFilledCells: wholeNumber(v.Get("fewestFilled")),
		ExtraCell:         wholeNumber(v.Get("extra")),
		EmptyLine:         wholeNumber(v.Get("emptyLine")),
		FirstKeys:         v.Get("firstKeys").Texts(),
	}
}

// wholeNumber returns 0 for any other value.
func wholeNumber(v json.Value) int {
	n, ok := v.Int()
	if !ok {
		return 0
	}
	return int(n)
}

const aSeparator = `one ASCII character other than a quote or a line end, or "spaces"`

func canSeparate(c byte) bool { return 0 < c && c < 0x80 && c != '"' && !isLineEnd(c) }

// check refuses the values that only a Go caller can give, since [ParseOptions] lets none of them through.
func (o *Options) check() error {
	switch {
	case o.Separator != 0 && o.Separator != Spaces && !canSeparate(o.Separator):
		return fault.New(fault.Usage, "the separator is %q, expected %s", []byte{o.Separator}, aSeparator)
	case o.EmptyRows != "" && o.EmptyRows != "keep" && o.EmptyRows != "skip":
		return fault.New(fault.Usage, `the option emptyRows is %q, expected "keep" or "skip"`, o.EmptyRows)
	case o.Quoting != "" && o.Quoting != "on" && o.Quoting != "off":
		return fault.New(fault.Usage, `the option quoting is %q, expected "on" or "off"`, o.Quoting)
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.FirstLine = max(o.FirstLine, 1)
	if o.Verbatim && o.EmptyRows == "" {
		o.EmptyRows = "keep"
	}
	if o.Limits.RecordBytes == 0 {
		o.Limits.RecordBytes = limit.Default.RecordBytes
	}
	if o.Limits.Columns == 0 {
		o.Limits.Columns = limit.Default.Columns
	}
	return o
}
