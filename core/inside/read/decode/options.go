package decode

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/internal/json"
)

// Format is the syntax of a file.
type Format uint8

// The formats.
const (
	CSV       Format = iota // with any separator
	JSONLines               // objects one after another, or one array of them
	Examples                // tf.Example messages, each after its length as a little-endian uint32
)

var formatNames = []string{"csv", "jsonl", "examples"}

// Spaces is the separator of a file whose cells stand between runs of spaces or tabs. No UTF-8 text has this byte.
const Spaces byte = 0xff

// Options say how to read text. With none set, it is CSV whose separator and header are found.
type Options struct {
	// Format is CSV; or JSON, as lines or as one array; or tf.Example messages, each after its length as a uint32.
	Format Format `json:"format,omitzero" values:"csv jsonl examples"`
	// FirstLine is the number of the first line, or of the first tf.Example, if that is not 1.
	FirstLine int `json:"firstLine,omitzero"`
	// Separator stands between CSV cells. It is one ASCII character, or "spaces" ([Spaces] in Go) for runs of spaces and tabs.
	Separator byte `json:"separator,omitzero" form:"string"`
	// Columns names the columns of CSV. They replace the header if its line is given, and else the data has none.
	Columns []string `json:"columns,omitzero"`
	// HeaderLine is the line that a CSV header is on.
	HeaderLine int `json:"headerLine,omitzero"`
	// Envelope is the key of the JSON object that holds the rows, such as "instances".
	Envelope string `json:"envelope,omitzero"`
	// EmptyRows says whether to "keep" or to "skip" the CSV rows that have nothing but separators.
	// Without it, they are dropped at the end of a file and are an error before that.
	EmptyRows string `json:"emptyRows,omitzero" values:"keep skip"`
	// Quoting is false ("off" in Go) if a quote is a character like any other, and true ("on") if every quote can be trusted.
	// Without it, a quoted cell that seems to hold other rows is an error.
	Quoting string `json:"quoting,omitzero" form:"boolean"`
	// Verbatim keeps the spaces around CSV cells, and takes empty rows, a repeated header and a last row of totals for data.
	Verbatim bool `json:"verbatim,omitzero"`
	// Part says that the text need not reach the file's end, so its last row is like any other.
	Part bool `json:"part,omitzero"`

	// Expected holds the names of a pipeline's inputs. They mark the header among the
	// first lines, and stand for names that differ only in letter case and spacing.
	Expected []string
	Limits   limit.Limits

	earlier earlier
}

// earlier is what the decoder of one part of a CSV file must know of the text before that part.
type earlier struct {
	header    string // the header as it is written, if there is one
	ends      rowEnds
	emptyLine int // the first of the empty rows that directly precede the part, or 0
}

// SkippingEmptyRows returns the options for a job that has no result for each row, such as a fit.
// A row without values adds nothing to such a job, so it is skipped unless the user asked to keep it.
func (o Options) SkippingEmptyRows() Options {
	if o.EmptyRows == "" && !o.Verbatim {
		o.EmptyRows = "skip"
	}
	return o
}

var optionNames = []string{"format", "firstLine", "separator", "columns", "headerLine", "emptyRows", "quoting", "verbatim", "envelope", "part"}

// JSON returns the options that [ParseOptions] reads: all but Expected and Limits.
func (o Options) JSON() json.Value {
	separator := string(rune(o.Separator))
	if o.Separator == Spaces {
		separator = "spaces"
	}
	e := o.earlier
	return json.Members(
		"format", formatNames[o.Format],
		"firstLine", json.If(o.FirstLine != 0, o.FirstLine),
		"separator", json.If(o.Separator != 0, separator),
		"columns", json.If(len(o.Columns) > 0, o.Columns),
		"headerLine", json.If(o.HeaderLine != 0, o.HeaderLine),
		"emptyRows", json.If(o.EmptyRows != "", o.EmptyRows),
		"quoting", json.If(o.Quoting != "", o.Quoting != "off"),
		"verbatim", json.If(o.Verbatim, true),
		"envelope", json.If(o.Envelope != "", o.Envelope),
		"part", json.If(o.Part, true),
		"earlier", json.If(e != earlier{}, json.Members(
			"header", e.header, "fewest", e.ends.fewest, "fewestFilled", e.ends.fewestFilled, "extra", int(e.ends.extra), "emptyLine", e.emptyLine)),
	)
}

// MarshalJSON writes [Options.JSON].
func (o Options) MarshalJSON() ([]byte, error) { return []byte(o.JSON().String()), nil }

// ParseOptions reads an object of options.
func ParseOptions(v json.Value) (Options, error) {
	var o Options
	for c := v.Walk(); c.Next(); {
		key := c.Key.Text()
		if key == "earlier" {
			o.earlier = parseEarlier(c.Value)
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
		at := slices.Index(formatNames, text)
		o.Format = Format(max(at, 0))
		return `"csv", "jsonl" or "examples"`, at >= 0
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

func parseEarlier(v json.Value) earlier {
	ends := rowEnds{
		fewest:       wholeNumber(v.Get("fewest")),
		fewestFilled: wholeNumber(v.Get("fewestFilled")),
		extra:        extraCell(wholeNumber(v.Get("extra"))),
	}
	return earlier{header: v.Get("header").Text(), ends: ends, emptyLine: wholeNumber(v.Get("emptyLine"))}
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
