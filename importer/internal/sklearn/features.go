package sklearn

import (
	"slices"
	"sync"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// This file has the class "Features": a step that comes as ready-made features, such as a traced function. Its names
// are local, and are made unique in the pipeline.
//
//	"inputs"    a name for each column that it is given. In place of a name, an object with a "name" and the keys of
//	            a pipeline's input reads that column of the data in its own way.
//	"features"  as in a pipeline, each after those that it reads. An entry may instead have "estimator", "inputs",
//	            "types" and "outputs", which apply a fitted transformer and name each column of its result.
//	"rules", "tables"  as in a pipeline.
//	"exact"     is true if the source computes these very features, so that even their last digits are the same.
//	"outputs"   for each column, its "name", "from" and "type", and "present": true if it is never missing or
//	            infinite. A vector has "slots", a name for each of its columns, in place of "name".

// references lists, by op, the parameters that name features, other than "input" and "inputs".
var references = map[string][]string{
	"one_hot": {"weights"}, "embed": {"weights"}, "adaptive_embed": {"mask", "weights"}, "linear": {"weights"},
	"hash_counts": {"weights"}, "like": {"feature"}, "target_encode": {"label", "fold_by"}, "aggregate": {"value"},
}

// scope holds the local names of a step. A column is made only when something reads it.
type scope struct {
	*step
	blocks map[string]func() block
	tables map[string]string
	given  map[string]func() block // The step's own columns, as the source holds them.
	onRead func(block)             // If it is set, it is shown each block that is read.
}

func readyMade(s *step, in frame) frame {
	local := scope{step: s, blocks: map[string]func() block{}, tables: map[string]string{}, given: map[string]func() block{}}
	inputs := s.Get("inputs").Items()
	if in.unknown {
		in = placeholders(len(inputs))
	}
	if len(inputs) != in.width() {
		s.mismatch(fault.Sprintf("it reads %d columns, but is given %d", len(inputs), in.width()), "Convert it again.")
		return frame{unknown: true}
	}
	for place, entry := range inputs {
		local.addInput(entry, in, place)
	}
	for c := s.Get("tables").Walk(); c.Next(); {
		local.tables[c.Key.Text()] = s.UniqueTable(c.Key.Text(), c.Value)
	}
	for c := s.Get("features").Walk(); c.Next(); {
		if c.Value.Get("estimator").Exists() {
			local.addEstimator(c.Key.Text(), c.Value)
		} else {
			local.addFeature(c.Key.Text(), c.Value)
		}
	}
	for c := s.Get("rules").Walk(); c.Next(); {
		s.Rule(c.Key.Text(), local.expression(c.Value.Get("expr").Text()), membersExcept(c.Value, "expr")...)
	}
	out := frame{sparse: s.Get("sparse").True()}
	for _, entry := range s.Get("outputs").Items() {
		out.blocks = append(out.blocks, local.output(entry))
	}
	return out
}

func (l scope) addInput(entry json.Value, in frame, place int) {
	if entry.Kind() == json.String {
		given := sync.OnceValue(func() block { return l.slot(in.blockAt(place)) })
		l.given[entry.Text()] = given
		l.blocks[entry.Text()] = sync.OnceValue(func() block { return l.inOwnKind(given()) })
		return
	}
	name := entry.Get("name").Text()
	l.blocks[name] = sync.OnceValue(func() block {
		b, _ := in.blockAt(place)
		if b.raw == nil || b.feature != b.raw.key {
			return l.readComputed(l.inOwnKind(l.slot(in.blockAt(place))), entry)
		}
		kind := draft.Type{Kind: entry.Get("type").Text()}
		return block{feature: l.AnotherInput(b.raw.key, b.raw.key, kind, membersExcept(entry, "name", "type", "column")...)}
	})
}

// readComputed returns a column that an earlier step made, as an input with those keys would read it.
// That can be done only for an input that parses nothing, and has no rules but "required" and warnings.
func (l scope) readComputed(b block, entry json.Value) block {
	kind := entry.Get("type").Text()
	isPlain := len(membersExcept(entry, "name", "type", "column", "description", "required", "warn")) == 0
	isNumber := b.kind != "string" && b.kind != "timestamp"
	switch {
	case isPlain && kind == "string" && b.kind == "string":
		b = l.computed(b, "read", "where(%s == '', null, %s)")
		b.undefined = true
	case isPlain && (kind == "float32" || kind == "float64") && isNumber:
		b = l.cast(b, kind)
	case isPlain && (kind == b.kind || kind == "int32" && b.kind == "int64"):
	default:
		l.mismatch(fault.Sprintf("%q is not a column of the data, but is read as one", entry.Get("name").Text()), "Make this the first step.")
	}
	if entry.Get("required").True() {
		return l.requirePresent(b)
	}
	return b
}

func (l scope) addFeature(name string, definition json.Value) {
	op := definition.Get("op").Text()
	var params []any
	isLogarithmic := op == "power" || op == "log1p" || logarithmicCall.MatchString(definition.Get("expr").Text())
	l.onRead = func(operand block) { isLogarithmic = isLogarithmic || operand.logarithmic }
	for c := definition.Walk(); c.Next(); {
		switch key := c.Key.Text(); {
		case key == "op":
		case key == "expr":
			params = append(params, key, l.expression(c.Value.Text()))
		case key == "input" || key == "inputs" || slices.Contains(references[op], key):
			params = append(params, key, l.renamed(c.Value))
		case l.tables[c.Value.Text()] != "" && (key == "table" || key == "key_table" || key == "matrix"):
			params = append(params, key, l.tables[c.Value.Text()])
		default:
			params = append(params, key, c.Value)
		}
	}
	feature := l.Feature(name, op, params...)
	l.blocks[name] = func() block { return block{feature: feature, logarithmic: isLogarithmic} }
	delete(l.given, name)
}

func (l scope) addEstimator(name string, entry json.Value) {
	var in frame
	types := entry.Get("types").Texts()
	for i, input := range entry.Get("inputs").Texts() {
		if i < len(types) {
			in.blocks = append(in.blocks, l.output(json.Members("name", input, "from", input, "type", types[i])))
		}
	}
	out := l.child(name, entry.Get("estimator")).apply(in)
	outputs := entry.Get("outputs").Texts()
	if out.width() != len(outputs) {
		l.mismatch(fault.Sprintf("%q gives %d columns, but %d are named", name, out.width(), len(outputs)), "Convert it again.")
		out = placeholders(len(outputs))
	}
	for place, output := range outputs {
		l.addInput(json.Of(output), out, place)
	}
}

// output returns the block that an entry of "outputs" describes. A column that is only passed on stays what it was.
func (l scope) output(entry json.Value) block {
	b := l.passedOn(entry.Get("from").Text())
	if b.kind == "" {
		kind := entry.Get("type").Text()
		mayLack := !entry.Get("present").True()
		isFloat := draft.Type{Kind: kind}.IsFloat()
		b = block{
			feature: b.feature, stem: b.feature, kind: kind, held: kind, width: 1,
			undefined: mayLack, infinite: mayLack && isFloat, logarithmic: b.logarithmic && isFloat && !l.Get("exact").True(),
		}
	}
	b.slots = []string{entry.Get("name").Text()}
	if slots := entry.Get("slots"); slots.Exists() {
		b.slots = slots.Texts()
		b.width = len(b.slots)
		b.vector = true
	}
	return b
}

// passedOn is like find, but does not hold an input to whole numbers, since nothing here computes with it.
func (l scope) passedOn(name string) block {
	if given, ok := l.given[name]; ok && given().raw != nil && given().kind != "string" {
		return given()
	}
	return l.find(name)
}

func (l scope) find(name string) block {
	made, ok := l.blocks[name]
	if !ok {
		l.refuse(fault.Sprintf("nothing before this is named %q", name), "Name one of the step's columns, or an earlier feature.")
		return block{feature: name}
	}
	return made()
}

// read returns the pipeline's name for a local one.
func (l scope) read(name string) string {
	b := l.find(name)
	b.use()
	if l.onRead != nil {
		l.onRead(b)
	}
	return b.feature
}

// renamed takes a name, or a list of names and nulls.
func (l scope) renamed(names json.Value) json.Value {
	if names.Kind() == json.String {
		return json.Of(l.read(names.Text()))
	}
	if names.Kind() != json.Array {
		return names
	}
	items := names.Items()
	for i, item := range items {
		items[i] = l.renamed(item)
	}
	return json.Of(items)
}

func (l scope) expression(text string) string {
	renamed, err := core.RenameInExpression(text, l.read)
	if err != nil {
		l.refuse(fault.Sprintf("the expression %q cannot be read: %s", text, err.Error()), "Correct it.")
	}
	return renamed
}

// membersExcept returns the other keys and values of an object, in turn.
func membersExcept(object json.Value, keys ...string) (members []any) {
	for c := object.Walk(); c.Next(); {
		if !slices.Contains(keys, c.Key.Text()) {
			members = append(members, c.Key.Text(), c.Value)
		}
	}
	return members
}
