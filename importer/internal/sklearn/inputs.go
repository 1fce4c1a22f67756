package sklearn

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// dictionary is the kind of an input that holds an object.
const dictionary = "dictionary"

// lessons are what the first pass learns about a column from the steps that read it.
type lessons struct {
	implied   draft.Type // The first type that a step showed it to have.
	asFloat   bool       // A step computes with it as a float.
	asInteger bool       // A step needs it as an exact integer.
	hasNone   bool       // Python's None is a value in it, and is not the same as NaN.
}

// input is a column of the data, with what the steps that read it demand.
type input struct {
	key string
	draft.Type
	*lessons
	used, required, finite bool

	isDocument    bool            // A vectorizer reads it, and must not take None for a word.
	hasNaN        bool            // A step gives NaN in it a meaning, as an imputer does.
	leavesNone    bool            // An imputer fills its NaN, and leaves its None.
	texts         map[string]bool // The texts that the source has as values of it.
	allowedValues json.Value      // Any other value is an error in the source.
	withNone      string          // For numbers, a second input in which null is not missing.
	numbers       string          // For a dictionary, the input that reads its values.
}

// firstStep returns the step that sees the data's own columns.
func firstStep(s *step) *step {
	for _, entry := range s.members() {
		if s.class != "ColumnTransformer" && entry.Kind() == json.Object {
			return firstStep(entry)
		}
	}
	return s
}

// keysOf returns the names of the data's columns. A source that has none of its own takes the keys that have types.
func keysOf(root *step, typed []string) []string {
	first := firstStep(root)
	names := first.fitted.Get("feature_names_in_").Texts()
	count, isCounted := first.fitted.Get("n_features_in_").Int()
	switch {
	case root.Get("columns").Exists():
		return root.Get("columns").Texts()
	case len(names) > 0:
		return names
	case len(typed) > 0:
		return typed
	case isCounted && count <= mostScalars:
		for i := range int(count) {
			names = append(names, "x"+strconv.Itoa(i))
		}
		return names
	case first.class == "FeatureHasher" || first.class == "DictVectorizer":
		return []string{"features"}
	case first.class == "Pipeline" || first.class == "passthrough":
		root.refuse("nothing says which columns it reads", "Export it with a sample.")
	}
	return []string{"text"}
}

// readInputs returns the frame that the transformer is given.
func (m *mapper) readInputs(root *step, typed []string) (in frame) {
	keys := keysOf(root, typed)
	m.Reserve(keys...)
	for _, key := range typed {
		if !slices.Contains(keys, key) {
			m.Notes = append(m.Notes, fault.Sprintf("a type is given for %q, which is not one of the source's columns", key))
		}
	}
	dtypes := byKey(m.source.Get("dtypes"))
	spellings := byKey(m.source.Get("spellings"))
	for _, key := range keys {
		if key == "" {
			root.refuse("a column has no name", "Name it, and fit again.")
		}
		if m.learned[key] == nil {
			m.learned[key] = &lessons{}
		}
		t := m.typeOf(key)
		b := block{feature: key, stem: key, kind: t.Kind, held: t.Kind, dtype: dtypes[key].Text(), width: 1, slots: []string{key}}
		if b.dtype == "" && t.IsInteger() {
			b.dtype = t.Kind
		}
		if m.isWidened(key, t) {
			t.Kind = "float64"
			b.kind = t.Kind
			b.held = t.Kind
		}
		if t.Width > 1 && t.Kind != "string" {
			b.width = t.Width
			b.vector = true
			b.slots = nil
		}
		b.raw = &input{key: key, Type: t, lessons: m.learned[key], texts: map[string]bool{}}
		b.gaps = []*input{b.raw}
		m.inputs = append(m.inputs, b.raw)
		in.blocks = append(in.blocks, m.respelled(b, spellings[key]))
	}
	return in
}

// respelled returns a column of pandas's bins with each spelled as the description spells it. pandas writes the same
// bin as "(18, 60]" or as "(18.0, 60.0]", so both must be understood.
func (m *mapper) respelled(b block, spellings json.Value) block {
	if spellings.Len() == 0 || b.kind != "string" {
		return b
	}
	formula := "%s"
	for c := spellings.Walk(); c.Next(); {
		formula = "replace(" + formula + ", " + b.literal(c.Key) + ", " + b.literal(c.Value) + ")"
	}
	b.use()
	b.feature = m.Feature(b.stem+"_spelled", "expr", "expr", b.fill(formula))
	b.remapped = true
	return b
}

// byKey indexes an object, which may have a member for each of very many columns.
func byKey(object json.Value) map[string]json.Value {
	members := map[string]json.Value{}
	for c := object.Walk(); c.Next(); {
		members[c.Key.Text()] = c.Value
	}
	return members
}

func (m *mapper) typeOf(key string) draft.Type {
	if t, isStated := m.stated.Types[key]; isStated {
		return t
	}
	if t := m.learned[key].implied; t.Kind != "" {
		return t
	}
	return draft.Type{Kind: "float64"}
}

// isWidened reports whether a column of integers is read as floats. That training saw only whole numbers says nothing
// of later rows, and a step that computes in floats takes any number.
func (m *mapper) isWidened(key string, t draft.Type) bool {
	return t.Kind == "int64" && m.learned[key].asFloat && !m.learned[key].asInteger && !m.stated.ByUser[key]
}

// isStatedNumber reports whether a block is an input that the sample or the user says is no text.
func (m *mapper) isStatedNumber(b block) bool {
	if b.raw == nil {
		return false
	}
	t, isStated := m.stated.Types[b.raw.key]
	return isStated && t.Kind != "string"
}

// imply notes the type that a step shows a block's input to have.
func (m *mapper) imply(b block, t draft.Type) {
	if b.raw != nil && b.raw.implied.Kind == "" {
		b.raw.implied = t
	}
}

// tellsNoneFromNaN notes that a step treats the two differently. A null is then None, if the sample has None there.
func (m *mapper) tellsNoneFromNaN(b block) {
	if b.raw != nil {
		b.raw.hasNaN = true
		b.raw.hasNone = b.raw.hasNone || slices.Contains(m.holdingNone, b.raw.key)
	}
}

// columnsWithNone returns the columns in which the sample has None. Where a description does not list them, its rows
// show it: None is null there, and NaN is an absent key.
func columnsWithNone(source json.Value) []string {
	if listed := source.Get("holds_none"); listed.Exists() {
		return listed.Texts()
	}
	found := map[string]bool{}
	for _, row := range source.Get("sample").Get("rows").Items() {
		for cell := row.Walk(); cell.Next(); {
			if cell.Value.Kind() == json.Null {
				found[cell.Key.Text()] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// readsNone reports whether a null in the input becomes the text that stands for None.
func (in *input) readsNone() bool { return in.Kind == "string" && in.hasNone && !in.isDocument }

// isAbsent returns the condition that an input of numbers is NaN, and not None. Both are missing values there,
// so its column is read a second time, in a way that gives null a value.
func (m *mapper) isAbsent(in *input) string {
	if in.withNone == "" {
		anyValue := json.Of(0)
		if in.Kind == "bool" {
			anyValue = json.Of(false)
		}
		in.withNone = m.AnotherInput(in.key+"_or_none", in.key, in.Type, "null_value", anyValue, "csv", m.csvOptions(in))
	}
	return "is_missing(" + block{feature: in.withNone}.inFormula() + ")"
}

// withoutNone returns the block with None as a missing value, for a step that takes it as one.
func (m *mapper) withoutNone(b block) block {
	if b.raw == nil || !b.raw.readsNone() {
		return b
	}
	b = m.computed(b, "value", "where(%s == "+b.literal(json.Of(m.none))+", null, %s)")
	b.undefined = true
	return b
}

// declareInputs writes the inputs that are used.
func (m *mapper) declareInputs() {
	m.noteSampleTexts()
	var unfilled []string
	for _, in := range m.inputs {
		if !in.used {
			continue
		}
		t := in.Type
		if in.Kind == dictionary {
			t = draft.Type{Kind: "string", List: true}
		}
		if in.hasNone && in.leavesNone {
			unfilled = append(unfilled, in.key)
		}
		// Polars has no NaN among texts, so there every gap is None.
		absentIsNone := in.readsNone() && m.isPolars()
		m.Input(in.key, t,
			"part", json.If(in.Kind == dictionary, "keys"),
			"required", json.If(in.required && !absentIsNone, true),
			"finite", json.If(in.finite && t.IsFloat(), true),
			"values", in.allowedValues,
			"not_missing", json.If(t.Kind == "string", []string{"empty"}),
			"null_value", json.If(in.readsNone(), m.none),
			"default", json.If(absentIsNone, m.none),
			"csv", m.csvOptions(in))
	}
	if len(unfilled) > 0 {
		m.Notes = append(m.Notes, fault.Sprintf("the source has Python's None in %q, which its SimpleImputer does not fill, "+
			"so a null there is not filled either. To have it filled, train with NaN for the gaps", unfilled))
	}
}

func (m *mapper) isPolars() bool { return m.source.Get("frame").Text() == "polars" }

// noteSampleTexts adds the texts of the sample to those that the inputs are known to have as values.
// Only the user's own rows count. Any that follow them are made up, to probe the pipeline.
func (m *mapper) noteSampleTexts() {
	inputs := map[string]*input{}
	for _, in := range m.inputs {
		inputs[in.key] = in
	}
	rows := m.source.Get("sample").Get("rows").Items()
	if own, ok := m.source.Get("own_rows").Int(); ok && own >= 0 && own < int64(len(rows)) {
		rows = rows[:own]
	}
	for _, row := range rows {
		for cell := row.Walk(); cell.Next(); {
			in := inputs[cell.Key.Text()]
			if in != nil && in.Kind == "string" && cell.Value.Kind() == json.String {
				in.texts[cell.Value.Text()] = true
			}
		}
	}
}

// pandasGaps are the cells that pandas.read_csv takes for a gap, whether or not they are quoted.
var pandasGaps = []string{
	"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN",
	"<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null",
}

// csvOptions makes a CSV file give an input the values that it gave the source in training.
func (m *mapper) csvOptions(in *input) json.Value {
	if !in.IsScalar() || in.Kind == dictionary {
		return json.Value{}
	}
	keepsSpaces := false
	for text := range in.texts {
		keepsSpaces = keepsSpaces || strings.Trim(text, " \t") != text
	}
	// Where a gap is an error, so is a word for one, unless it is a word of a document.
	isRefusedAnyway := in.required && (in.Kind != "string" || in.allowedValues.Exists() || in.isDocument)
	hasGaps := !isRefusedAnyway && !m.isPolars()
	gaps := slices.DeleteFunc(slices.Clone(pandasGaps), func(word string) bool { return in.texts[word] })
	blankIsText := in.Kind == "string" && in.texts[""] && !in.hasNaN && !in.hasNone
	options := json.Members(
		"keep_spaces", json.If(keepsSpaces, true),
		"missing", json.If(hasGaps, gaps),
		"blank_is_text", json.If(blankIsText, true))
	return json.If(keepsSpaces || hasGaps || blankIsText, options)
}
