package decode

import (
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

// Options say how to read a file. The zero value reads CSV and finds its separator and header.
type Options struct {
	Format    Format
	FirstLine int // the number of the first line, or of the first tf.Example; 0 means 1

	Separator  byte     // of CSV cells; 0 to find it
	Columns    []string // the names of CSV columns, if the data has no header
	HeaderLine int      // the line that a CSV header is on; 0 to find it
	Verbatim   bool     // keep the spaces around CSV cells, rows of nothing but separators, and a last row of totals
	Part       bool     // the data need not reach the file's end, so its last row is like any other: see [Ending]

	// Expected holds the names of a pipeline's inputs. They mark the header among the
	// first lines, and stand for names that differ only in letter case and spacing.
	Expected []string
	Limits   limit.Limits
}

var optionNames = []string{"format", "firstLine", "separator", "columns", "headerLine", "verbatim", "part"}

// JSON returns the options that [ParseOptions] reads: all but Expected and Limits.
func (o Options) JSON() json.Value {
	return json.Members(
		"format", formatNames[o.Format],
		"firstLine", json.If(o.FirstLine != 0, o.FirstLine),
		"separator", json.If(o.Separator != 0, string(rune(o.Separator))),
		"columns", json.If(len(o.Columns) > 0, o.Columns),
		"headerLine", json.If(o.HeaderLine != 0, o.HeaderLine),
		"verbatim", json.If(o.Verbatim, true),
		"part", json.If(o.Part, true),
	)
}

// ParseOptions reads an object of options.
func ParseOptions(v json.Value) (Options, error) {
	var o Options
	for c := v.Walk(); c.Next(); {
		key := c.Key.Text()
		text := c.Value.Text()
		expected := ""
		switch key {
		case "format":
			expected = `"csv", "jsonl" or "examples"`
			for i, name := range formatNames {
				if name == text {
					o.Format = Format(i)
					expected = ""
				}
			}
		case "firstLine", "headerLine":
			n, ok := c.Value.Int()
			switch {
			case !ok || n < 1:
				expected = "a line number, from 1"
			case key == "firstLine":
				o.FirstLine = int(n)
			default:
				o.HeaderLine = int(n)
			}
		case "separator":
			if len(text) != 1 || !canSeparate(text[0]) {
				expected = aSeparator
				break
			}
			o.Separator = text[0]
		case "columns":
			o.Columns = c.Value.Texts()
			ok := c.Value.Kind() == json.Array && len(o.Columns) > 0
			for item := c.Value.Walk(); item.Next(); {
				ok = ok && item.Value.Kind() == json.String
			}
			if !ok {
				expected = "a list of names"
			}
		case "verbatim", "part":
			switch {
			case c.Value.Kind() != json.Bool:
				expected = "true or false"
			case key == "part":
				o.Part = c.Value.True()
			default:
				o.Verbatim = c.Value.True()
			}
		default:
			return o, fault.New(fault.Usage, "no file option is named %q", key).WithHint("%s", fault.Choose(key, optionNames))
		}
		if expected != "" {
			return o, fault.New(fault.Usage, "the option %s is %s, expected %s", key, c.Value.Describe(), expected)
		}
	}
	return o, nil
}

const aSeparator = "one ASCII character other than a quote or a line end"

func canSeparate(c byte) bool { return 0 < c && c < 0x80 && c != '"' && !isLineEnd(c) }

func (o Options) withDefaults() Options {
	o.FirstLine = max(o.FirstLine, 1)
	if o.Limits.RecordBytes == 0 {
		o.Limits.RecordBytes = limit.Default.RecordBytes
	}
	if o.Limits.Columns == 0 {
		o.Limits.Columns = limit.Default.Columns
	}
	return o
}
