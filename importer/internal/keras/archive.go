package keras

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// mostUnpacked bounds the bytes that are taken out of an archive.
const mostUnpacked = 512 << 20

// archive is a .keras file: a model's configuration, its weights, and a text file for each adapted vocabulary.
type archive struct {
	*importer
	zip      *zip.Reader
	unpacked uint64
	weights  []byte         // They are read when they are first needed.
	folders  map[string]int // How many layers have had each folder's name.
	types    json.Builder
}

// IsArchive reports whether data starts as a .keras file does.
func IsArchive(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// Describe returns the description that the exporter would write of the model which Keras loads from a .keras file.
// What it cannot describe is refused in the draft.
func Describe(d *draft.Draft, data []byte) (json.Value, error) {
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return json.Value{}, err
	}
	a := &archive{importer: &importer{Draft: d}, zip: files, folders: map[string]int{}}
	text, err := a.read("config.json")
	if err != nil {
		return json.Value{}, fmt.Errorf("this is not a .keras model: %w", err)
	}
	model, err := json.Parse(string(text))
	if err != nil {
		return json.Value{}, fmt.Errorf("in its config.json: %w", err)
	}
	version := a.version()
	if major, _, _ := strings.Cut(version, "."); major != "3" {
		return json.Value{}, fmt.Errorf("this model was saved by Keras %q, and only the files of Keras 3 can be imported. "+
			"Build its layers in Keras 3, and save or export that model", version)
	}
	class := className(model)
	switch class {
	case "FeatureSpace":
		model = a.featureSpace(model.Get("config"))
	case "Functional", "Sequential":
		model = a.model(model.Get("config"))
	default:
		return json.Value{}, fmt.Errorf("the model's class is %q, expected Functional, Sequential or FeatureSpace", class)
	}
	return model.With("types", a.types.Object()).With("versions", json.Members("Keras", version)), nil
}

// version returns the release of Keras that saved the archive, or "unknown".
func (a *archive) version() string {
	text, _ := a.read("metadata.json") // Without the file there is no version, which the caller reports.
	metadata, _ := json.Parse(string(text))
	return cmp.Or(metadata.Get("keras_version").Text(), "unknown")
}

// className qualifies a class from outside Keras, which may share its name with one of Keras's but not its behaviour.
func className(saved json.Value) string {
	name := saved.Get("class_name").Text()
	module := saved.Get("module").Text()
	if module == "keras" || strings.HasPrefix(module, "keras.") {
		return name
	}
	return cmp.Or(module, "__main__") + "." + name
}

func (a *archive) read(name string) ([]byte, error) {
	file, err := a.zip.Open(name)
	if err != nil {
		return nil, errors.New("it has no " + name)
	}
	defer func() { _ = file.Close() }() // It was only read.
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	a.unpacked += min(uint64(info.Size()), mostUnpacked+1)
	if a.unpacked > mostUnpacked {
		return nil, fmt.Errorf("%s unpacks to more than the limit of %d bytes", name, mostUnpacked)
	}
	return io.ReadAll(file) // This fails if there is more than the stated size.
}

var wordStart = regexp.MustCompile(`(.)([A-Z][a-z])`)

// folder names the place of a layer's state. Keras numbers those of one class in the order of the configuration.
func (a *archive) folder(parent, class string) string {
	name := parent + "/" + strings.ToLower(wordStart.ReplaceAllString(class, "${1}_$2"))
	a.folders[name]++
	if a.folders[name] > 1 {
		return fmt.Sprintf("%s_%d", name, a.folders[name]-1)
	}
	return name
}

func (a *archive) featureSpace(config json.Value) json.Value {
	a.RefuseUnknown("FeatureSpace", config, parameters["FeatureSpace"])
	var features, crosses json.Builder
	for c := config.Get("features").Walk(); c.Next(); {
		feature := c.Value.Get("config")
		features.Add(c.Key.Text(), a.layer("preprocessors", feature.Get("preprocessor")).With("output_mode", feature.Get("output_mode")))
		a.types.Add(c.Key.Text(), strings.Replace(feature.Get("dtype").Text(), "int32", "int64", 1))
	}
	for _, cross := range config.Get("crosses").Items() {
		cross = cross.Get("config")
		crosses.Add(strings.Join(cross.Get("feature_names").Texts(), "_X_"), json.Members("class", "HashedCrossing",
			"params", json.Members("num_bins", cross.Get("crossing_dim")), "inputs", cross.Get("feature_names"), "output_mode", cross.Get("output_mode")))
	}
	return json.Members("class", "FeatureSpace", "output_mode", config.Get("output_mode"), "features", features.Object(), "crosses", crosses.Object())
}

// callName names a result by its history: a layer, and which of that layer's calls it is.
func callName(history json.Value) string {
	parts := append(history.Items(), json.Value{}, json.Value{})
	if call, _ := parts[1].Int(); call > 0 {
		return fmt.Sprintf("%s:%d", parts[0].Text(), call)
	}
	return parts[0].Text()
}

func (a *archive) model(config json.Value) json.Value {
	var layers json.Builder
	previous := "input"
	for _, saved := range config.Get("layers").Items() {
		name := saved.Get("config").Get("name").Text()
		if className(saved) == "InputLayer" {
			a.types.Add(name, a.inputType(name, saved.Get("config")))
			previous = name
			continue
		}
		described := a.layer("layers", saved)
		if !saved.Get("inbound_nodes").Exists() { // The model is a Sequential.
			layers.Add(name, described.With("inputs", []string{previous}))
		}
		for i, call := range saved.Get("inbound_nodes").Items() {
			var inputs []string
			for _, tensor := range draft.Flatten(call.Get("args")) {
				inputs = append(inputs, callName(tensor.Get("config").Get("keras_history")))
			}
			if slices.ContainsFunc(call.Get("kwargs").Items(), func(v json.Value) bool { return v.Kind() >= json.Array }) {
				a.Refuse(fmt.Sprintf("the layer %q", name), "it is called with a tensor as a keyword", `Import it without, then give "one_hot" its "weights".`)
			}
			layers.Add(callName(json.List(name, i)), described.With("inputs", inputs))
		}
		previous = name
	}
	return json.Members("class", "Functional", "layers", layers.Object(), "outputs", outputsOf(config.Get("output_layers"), previous))
}

// outputsOf returns the layer of each output by the output's name, which is the layer's unless they are a dictionary.
func outputsOf(saved json.Value, last string) json.Value {
	if items := saved.Items(); len(items) == 0 {
		return json.Members(last, last)
	} else if items[0].Kind() == json.String {
		saved = json.List(saved)
	}
	var outputs json.Builder
	for c := saved.Walk(); c.Next(); {
		outputs.Add(cmp.Or(c.Key.Text(), callName(c.Value)), callName(c.Value))
	}
	return outputs.Object()
}

func (a *archive) inputType(name string, config json.Value) string {
	t := draft.Type{Kind: config.Get("dtype").Text()}
	shape := config.Get("batch_shape").Items()
	if len(shape) > 2 {
		a.Refuse(fmt.Sprintf("the input %q", name), fmt.Sprintf("a row has %d axes", len(shape)-1), "Flatten it to one.")
	}
	if len(shape) == 2 {
		width, fixed := shape[1].Int()
		t.Width = int(width)
		t.List = !fixed
	}
	if t.IsScalar() {
		return t.Kind + "[1]"
	}
	return t.String()
}
