package keras

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skewless/skewless/internal/json"
)

// layer describes a saved layer, with the state that Keras keeps outside its configuration.
func (a *archive) layer(parent string, saved json.Value) json.Value {
	var params, fitted json.Builder
	for c := saved.Get("config").Walk(); c.Next(); {
		inner := c.Value.Get("config")
		switch c.Value.Get("class_name").Text() {
		case "__numpy__", "__tensor__", "__tuple__":
			params.Add(c.Key.Text(), inner.Get("value"))
		case "DTypePolicy", "FloatDTypePolicy":
			params.Add(c.Key.Text(), inner.Get("name"))
		default:
			params.Add(c.Key.Text(), c.Value)
		}
	}
	l := &layer{name: saved.Get("config").Get("name").Text(), class: className(saved), params: params.Object()}
	folder := a.folder(parent, saved.Get("class_name").Text())
	if l.floatKind() == "float64" && (l.class == "Normalization" || l.class == "Rescaling") {
		a.refuse(l, exportLive, "it is float64, and the archive does not say whether Keras rounded its parameters to float32")
		return json.Members("class", "Identity")
	}
	switch l.class {
	case "Normalization":
		if !l.params.Get("mean").Exists() {
			fitted.Add("mean", a.variable(l, folder+"/vars/0"))
			fitted.Add("variance", a.variable(l, folder+"/vars/1"))
		}
	case "StringLookup", "IntegerLookup", "TextVectorization":
		fitted.Add("vocabulary", a.savedVocabulary(l, folder))
		if l.mode() == "tf_idf" {
			fitted.Add("idf_weights", a.variable(l, folder+"/vars/idf_weights"))
		}
	}
	return json.Members("class", l.class, "params", l.params, "fitted", fitted.Object())
}

const exportLive = "Export the live model with the Python exporter."

func (a *archive) variable(l *layer, path string) (floats []float32) {
	var err error
	if a.weights == nil {
		a.weights, err = a.read("model.weights.h5")
	}
	if err == nil {
		floats, err = readFloats(a.weights, path)
	}
	if err != nil {
		a.refuse(l, exportLive, "%v", err)
	}
	return floats
}

// savedVocabulary returns a layer's vocabulary with its mask and unknown slots, which the saved one may or may not start with.
func (a *archive) savedVocabulary(l *layer, folder string) []json.Value {
	mask := l.params.Get("mask_token")
	unknown := l.params.Get("oov_token")
	slots, _ := l.params.Get("num_oov_indices").Int()
	if l.class == "TextVectorization" {
		mask = json.Of("")
		unknown = json.Of("[UNK]")
		slots = 1
	}
	if slots < 0 || slots > 1<<20 {
		a.refuse(l, "", "its num_oov_indices is %d", slots)
		return nil
	}
	reserved := slices.Repeat([]json.Value{unknown}, int(slots))
	if mask.Exists() && l.mode() == "int" {
		reserved = slices.Insert(reserved, 0, mask)
	}
	given := l.params.Get("vocabulary")
	tokens := given.Items()
	if given.Kind() == json.String {
		a.refuse(l, exportLive, "its vocabulary is the file %s, which the archive does not hold", given.Describe())
	} else if !given.Exists() {
		tokens = a.readTokens(l, "assets/"+folder+"/vocabulary.txt")
	}
	same := func(x, y json.Value) bool {
		return x.String() == y.String() || x.Kind() == json.String && x.Text() == y.Text()
	}
	if !slices.EqualFunc(tokens[:min(len(reserved), len(tokens))], reserved, same) {
		tokens = append(reserved, tokens...)
	}
	size, isStated := l.params.Get("vocabulary_size").Int()
	switch {
	case !isStated || size == int64(len(tokens)) || given.Kind() == json.String:
	case given.Exists():
		a.refuse(l, exportLive, "it had %d tokens when it was saved, but Keras saved only the %d that it was constructed with", size, len(tokens))
	default:
		a.Notes = append(a.Notes, fmt.Sprintf("the layer %q was saved with %d tokens, but Keras loads %d, as does this import: a token has a line break, "+
			"or the last one is empty. For the ids that training used, export the live model", l.name, size, len(tokens)))
	}
	return tokens
}

// lineBreak is where Python's splitlines cuts.
var lineBreak = regexp.MustCompile("\r\n|[\n\r\v\f\x1c-\x1e\u0085\u2028\u2029]")

func (a *archive) readTokens(l *layer, name string) (tokens []json.Value) {
	text, err := a.read(name)
	if err != nil {
		a.refuse(l, exportLive, "%v", err)
		return nil
	}
	lines := lineBreak.Split(string(text), -1)
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	for i, line := range lines {
		n, err := strconv.ParseInt(strings.TrimSpace(line), 10, 64)
		switch {
		case l.class != "IntegerLookup" && utf8.ValidString(line):
			tokens = append(tokens, json.Of(line))
		case err == nil:
			tokens = append(tokens, json.Of(n))
		default:
			a.refuse(l, exportLive, "line %d of %s is not a token", i+1, name)
			return nil
		}
	}
	return tokens
}
