package batch

import "github.com/skewless/skewless/internal/json"

// TextFormat is the syntax of a text.
type TextFormat uint8

// The formats of text.
const (
	CSV       TextFormat = iota // CSV may have any separator.
	JSONLines                   // JSONLines is objects one after another, or one array of them.
	Examples                    // Examples is tf.Example messages, each after its length as a little-endian uint32.
)

// String returns the format's name in JSON.
func (f TextFormat) String() string { return [...]string{"csv", "jsonl", "examples"}[f] }

// Spaces is the separator of a file whose cells stand between runs of spaces or tabs. No UTF-8 text has this byte.
const Spaces byte = 0xff

// TextOptions say how to read text. With none set, it is CSV whose separator and header are found.
type TextOptions struct {
	// Format is CSV; or JSON, as lines or as one array; or tf.Example messages, each after its length as a uint32.
	Format TextFormat `json:"format,omitzero" values:"csv jsonl examples"`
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
	Limits   Limits

	// Earlier is set by the reader that cuts a file into parts.
	Earlier EarlierText
}

// EarlierText is what the decoder of one part of a file must know of the text before that part.
type EarlierText struct {
	Header string // The header as it is written, if there is one.
	// These say how far the first rows' numbers of cells differ from the header's, which later rows then may too.
	FewestCells, FewestFilledCells, ExtraCell int
	EmptyLine                                 int // The first of the empty rows that directly precede the part, or 0.

	FirstKeys []string // The keys of the first row of a JSON file, which settle whether it has a label.
}

// SkippingEmptyRows returns the options for a job that has no result for each row, such as a fit.
// A row without values adds nothing to such a job, so it is skipped unless the user asked to keep it.
func (o TextOptions) SkippingEmptyRows() TextOptions {
	if o.EmptyRows == "" && !o.Verbatim {
		o.EmptyRows = "skip"
	}
	return o
}

// JSON returns the options as the engine takes them. A session has its own Expected and Limits, so those are left out.
func (o TextOptions) JSON() RawJSON {
	separator := string(rune(o.Separator))
	if o.Separator == Spaces {
		separator = "spaces"
	}
	var earlier json.Value
	e := o.Earlier
	if len(e.FirstKeys) > 0 {
		earlier = json.Members("firstKeys", e.FirstKeys)
	} else if e.FewestCells > 0 {
		earlier = json.Members("header", e.Header, "fewest", e.FewestCells, "fewestFilled", e.FewestFilledCells, "extra", e.ExtraCell, "emptyLine", e.EmptyLine)
	}
	return RawJSON(json.Members(
		"format", o.Format.String(),
		"firstLine", json.If(o.FirstLine != 0, o.FirstLine),
		"separator", json.If(o.Separator != 0, separator),
		"columns", json.If(len(o.Columns) > 0, o.Columns),
		"headerLine", json.If(o.HeaderLine != 0, o.HeaderLine),
		"emptyRows", json.If(o.EmptyRows != "", o.EmptyRows),
		"quoting", json.If(o.Quoting != "", o.Quoting != "off"),
		"verbatim", json.If(o.Verbatim, true),
		"envelope", json.If(o.Envelope != "", o.Envelope),
		"part", json.If(o.Part, true),
		"earlier", earlier,
	).String())
}

// MarshalJSON writes [TextOptions.JSON].
func (o TextOptions) MarshalJSON() ([]byte, error) { return []byte(o.JSON()), nil }
