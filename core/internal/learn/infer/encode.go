package infer

import (
	"math"
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/pipeline/expr"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/json"
)

// encode declares a column's input, adds its features and records the choice.
func (d *draft) encode(c *source) {
	role := roleNames[c.role]
	use := "left out"
	typeName := ""
	if c.role != asUnusable {
		d.inputs.Add(c.input, c.declaration(d.tokens))
		typeName = c.inputType().String()
	}
	switch {
	case c.isLabel:
		role = "label"
		use = "passed through, in training only"
		d.passThrough(c)
	case c.role == asNumber || c.role == asVector:
		use = d.encodeNumber(c)
	case c.role == asAmounts:
		use = d.encodeAmounts(c)
	case c.role == asLevel:
		use = d.encodeNumber(c) + "; " + d.encodeCategory(c)
	case c.role == asFlag:
		use = "1 or 0, and 0.5 if missing"
		d.slot(d.feature(c, c.input, "_flag", "impute", "value", 0.5))
	case c.role == asDate:
		use = d.encodeDate(c)
	case c.role == asCategory || c.role == asSet:
		use = d.encodeCategory(c)
	case c.role == asText:
		use = d.encodeText(c)
	case c.role == asSequence:
		use = "passed through"
		d.passThrough(c)
	}
	if gaps := c.Absent(); gaps > 0 && c.role != asUnusable {
		c.why += fault.Sprintf("; %d missing", gaps)
	}
	d.choices = append(d.choices, json.Members("name", c.Name, "type", typeName, "role", role, "why", c.why, "use", use))
}

func (c *source) inputType() column.Type {
	switch {
	case c.list:
		return column.ListOf(c.kind)
	case c.role == asVector:
		return column.VectorOf(c.kind, int(c.Items.Max()))
	}
	return column.ScalarOf(c.kind)
}

// declaration returns the column's input. Unless that is text, it takes every spelling of a gap that the dataset has.
func (c *source) declaration(datasetTokens []string) json.Value {
	isText := c.kind == column.String
	var b, warn json.Builder
	b.Add("type", c.kind.String())
	b.Add("column", json.If(c.input != c.Name, c.Name))
	b.Add("list", json.If(c.list, true))
	b.Add("shape", json.If(c.role == asVector, []int{c.inputType().Width}))
	b.Add("separator", json.If(c.separator != "", c.separator))
	b.Add("training", json.If(c.isLabel, true))
	b.Add("coerce", json.If(isText && c.Traits&profile.Typed != 0, true))
	b.Add("unit", json.If(c.unit != "", c.unit))
	b.Add("decimal", json.If(c.Type == profile.Number && c.Style.Decimal != 0, string(rune(c.Style.Decimal))))
	b.Add("date_order", json.If(c.kind == column.Timestamp && c.Style.DateOrder != "", c.Style.DateOrder))
	b.Add("zone", json.If(c.zone() != "", c.zone()))
	tokens := c.Tokens
	if !isText {
		tokens = datasetTokens
	}
	var missing []json.Value
	for _, token := range tokens {
		missing = append(missing, json.Of(token))
	}
	for _, x := range c.standIns {
		missing = append(missing, json.Of(c.number(x)))
	}
	b.Add("missing", json.If(len(missing) > 0, missing))

	// What training saw is worth a warning and no more: an unseen value is normal.
	warn.Add("required", json.If(c.Absent() == 0 && !c.isLabel && c.role < asConstant && !c.isOfElements(), true))
	switch {
	case c.Traits&(reread|profile.Long) != 0 || c.binary || c.role == asID || c.otherwise == asText || c.kind == column.Timestamp:
	case c.Type == profile.Number && c.otherwise != asCategory && c.otherwise != asSet && c.Numbers.Count() > 0 && c.Numbers.Infinite() == 0:
		warn.Add("min", c.number(c.Numbers.Min()))
		warn.Add("max", c.number(c.Numbers.Max()))
	case isText && c.Type == profile.Text && c.Exact && c.categories.Distinct() <= mostListed && c.Traits&profile.Typed == 0 && 2*c.categories.Distinct() <= c.Count:
		var values []string
		top := c.categories.Top(1, 0).Values
		for i := range top.Rows {
			values = append(values, string(top.Bytes(i)))
		}
		warn.Add("values", values)
	}
	b.Add("warn", json.If(warn.Object().Len() > 0, warn.Object()))
	return b.Object()
}

// zone returns the time zone of a column of times, unless that is UTC.
func (c *source) zone() string {
	if c.kind != column.Timestamp || slices.Contains([]string{"UTC", "Z", "Etc/UTC", "+00:00"}, c.Zone) {
		return ""
	}
	return c.Zone
}

// number returns a value as the input's type has it, so that it is written with no more digits than that.
func (c *source) number(x float64) any {
	if c.kind == column.Float32 {
		return float32(x)
	}
	return x
}

// passThrough makes the input an output of its own.
func (d *draft) passThrough(c *source) {
	name := c.input
	if name == "x" || name == "ids" {
		name = d.unique(name, "_column")
	}
	gaps := c.Absent() > 0 || len(c.Tokens) > 0 || c.kind.IsFloat() && c.separator != "" || c.Type == profile.Number && c.inputType().Layout != column.Scalar
	if c.isLabel && c.Absent() > 0 {
		d.note(c.Name, "the label %q is missing in %d rows", c.Name, c.Absent())
	}
	d.outputs = append(d.outputs, output(name, c.input, gaps))
}

// feature adds an op on one input, under the column's name and a suffix.
func (d *draft) feature(c *source, input, suffix, op string, params ...any) string {
	name := d.unique(c.stem()+suffix, "")
	d.features.Add(name, json.Members(append([]any{"op", op, "input", input}, params...)...))
	return name
}

// stem starts the names of a column's features. It leaves out the brackets of a path, since they say that a value is a list.
func (c *source) stem() string {
	if c.isOfElements() {
		return strings.Join(strings.Split(c.input, "[]"), "")
	}
	return c.input
}

func (d *draft) slot(name string) { d.slots = append(d.slots, name) }

// standardized adds a number to x. The imputing comes last, so that gaps do not bend the fit.
func (d *draft) standardized(c *source, input, suffix string) {
	scaled := d.feature(c, input, suffix+"_scaled", "standardize")
	d.slot(d.feature(c, scaled, suffix+"_z", "impute", "value", 0))
}

func (d *draft) encodeNumber(c *source) (use string) {
	n := c.Numbers
	input := c.input
	skewed := c.role == asNumber && c.Traits&reread == 0 && n.Count() >= 100 && n.Quantile(0.05) >= -2 && n.Min() >= -10 &&
		n.Max() >= 100 && n.Std() > 2*math.Abs(n.Mean()) && n.Quantile(0.5) < n.Mean()
	if n.Infinite() > 0 {
		input = d.feature(c, input, "_finite", "clip", "min", c.number(n.Min()), "max", c.number(n.Max()))
		use = "infinities clipped, "
	}
	if c.role == asVector && c.separator == "" && c.Count < c.Items.Count()*int64(c.Items.Max()) {
		// Some slot may have no value at all to be fitted on.
		input = d.feature(c, input, "_filled", "impute", "value", c.number(n.Mean()))
		use += "gaps filled, "
	}
	if skewed {
		input = d.feature(c, d.feature(c, input, "_positive", "clip", "min", 0), "_log", "log1p")
		use += "log1p for its long tail, "
	}
	d.standardized(c, input, "")
	return use + "standardized" + d.markGaps(c)
}

// markGaps tells a model which numbers were imputed, where that is common enough to learn from.
func (d *draft) markGaps(c *source) (use string) {
	isCommon := c.Absent() >= max(10, c.Rows/100) || len(c.standIns) > 0
	if c.role == asVector || c.role == asLevel || !isCommon {
		return ""
	}
	d.expression(c, "_missing", "is_missing(%s)", expr.Quote(c.input))
	return ", gaps marked"
}

// expression adds a formula to x.
func (d *draft) expression(c *source, suffix, format string, args ...any) {
	d.slot(d.formula(c, suffix, fault.Sprintf(format, args...)))
}

func (d *draft) formula(c *source, suffix, text string) string {
	name := d.unique(c.stem()+suffix, "")
	d.features.Add(name, json.Members("op", "expr", "expr", text))
	return name
}

// encodeAmounts sums up the values that the elements of a row's list have.
func (d *draft) encodeAmounts(c *source) (use string) {
	values := expr.Quote(d.feature(c, c.input, "_given", "drop"))
	for _, function := range [...]string{"length", "sum", "mean"} {
		d.standardized(c, d.formula(c, "_"+function, function+"("+values+")"), "_"+function)
	}
	return "their number, sum and mean, standardized"
}

func (d *draft) encodeCategory(c *source) (use string) {
	distinct := c.Distinct
	if c.separator != "" {
		distinct = c.categories.Distinct()
	}
	kept := min(d.widest, 32)
	var id string
	switch {
	case distinct <= int64(d.widest) && (c.Exact || c.separator != "") && !c.binary:
		d.slot(d.feature(c, d.feature(c, c.input, "_id", "lookup", "oov_buckets", 1), "_hot", "one_hot"))
		return fault.Sprintf("%d slots: one for each value, and one for new ones", distinct+1)
	case c.Exact && !c.binary:
		id = d.feature(c, c.input, "_id", "lookup", "oov_buckets", 1, "fit", json.Members("min_count", min(max(c.Count/1000, 2), 5), "max_size", kept))
		use = fault.Sprintf("slots for at most %d of %d values", kept, distinct)
	default:
		id = d.feature(c, c.input, "_id", "hash", "buckets", kept)
		use = fault.Sprintf("about %d values hashed into %d slots", distinct, kept)
	}
	d.slot(d.feature(c, id, "_hot", "one_hot"))
	if c.list {
		return use
	}
	// So few slots lose most of such a column, so it also gets ids for an embedding.
	buckets := int64(1 << 10)
	for buckets < min(4*distinct, 1<<24) {
		buckets *= 2
	}
	d.ids = append(d.ids, d.feature(c, c.input, "_hash", "hash", "buckets", buckets))
	return use + `; hashed into "ids"`
}

// encodeDate gives the time itself, and its place in each cycle that the data goes round.
func (d *draft) encodeDate(c *source) (use string) {
	d.standardized(c, c.input, "")
	use = "standardized" + d.markGaps(c)
	days := (c.Times.Max() - c.Times.Min()) / literal.MicrosPerDay
	if c.unit != "" {
		days = (c.Numbers.Max() - c.Numbers.Min()) / 86400
	}
	if c.unit == "ms" {
		days /= 1000
	}
	if c.Count < 100 {
		return use
	}
	if days >= 330 {
		use += d.cycle(c, "month", 12)
	}
	if days >= 14 {
		use += d.cycle(c, "weekday", 7)
	}
	if days >= 2 && (c.unit != "" || c.Traits&profile.TimeOfDay != 0) {
		use += d.cycle(c, "hour", 24)
	}
	if c.zone() != "" {
		use += ", in " + c.zone()
	}
	return use
}

// cycle adds a part of a date as a point on a circle, so that its last value lies beside its first.
func (d *draft) cycle(c *source, part string, period int) (use string) {
	arguments := expr.Quote(c.input)
	if c.zone() != "" {
		arguments += ", '" + c.zone() + "'"
	}
	for _, wave := range [...]string{"sin", "cos"} {
		d.expression(c, "_"+part+"_"+wave, "coalesce(cyclic_%s(%s(%s), %d), 0)", wave, part, arguments, period)
	}
	return ", " + part + " as a cycle"
}

func (d *draft) encodeText(c *source) (use string) {
	const buckets = 64
	// An accent may be part of its letter or a character of its own, and both spellings must give one word.
	plain := d.feature(c, c.input, "_lower", "clean_text", "lower", "unicode", "strip_accents", "unicode")
	words := d.feature(c, plain, "_words", "split", "by", "words", "min_length", 2)
	d.slot(d.feature(c, d.feature(c, words, "_id", "hash", "buckets", buckets), "_hot", "one_hot"))
	return fault.Sprintf("its words hashed into %d slots", buckets)
}
