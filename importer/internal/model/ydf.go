package model

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// These are the numbers of the fields that are read, from YDF's .proto files.
const (
	modelName   = 1
	modelTask   = 2
	modelLabel  = 3
	modelInputs = 5

	headerShards        = 1
	headerTrees         = 2
	headerLoss          = 3
	headerBase          = 4
	headerTreesPerRound = 5
	headerFormat        = 7

	specColumns = 1

	columnType        = 1
	columnName        = 2
	columnCategories  = 6
	columnDiscretized = 8

	categoriesCount       = 2
	categoriesAreIntegers = 5
	categoriesItems       = 7
	itemKey               = 1
	itemValue             = 2
	valueIndex            = 1
	discretizedBoundaries = 1
)

// These are the values of YDF's enums ColumnType and Task.
const (
	ydfNumerical   = 1
	ydfCategorical = 4
	ydfBoolean     = 7
	ydfDiscretized = 9

	ydfClassification = 1
	ydfRegression     = 2
	ydfRanking        = 3
)

// ydfLinks has the link of each value of YDF's enum Loss.
var ydfLinks = map[int]link{
	1: {formula: logistic, gives: secondProbability}, // binomial log likelihood
	2: {},                                            // squared error
	3: {formula: softmax, gives: eachProbability},    // multinomial log likelihood
	4: {},                                            // LambdaMART with NDCG@5
	5: {},                                            // cross-entropy NDCG
	6: {formula: logistic, gives: secondProbability}, // binary focal loss
	7: {formula: "exp(clip(%s, -19, 19))"},           // Poisson
	8: {},                                            // mean absolute error
	9: {},                                            // LambdaMART with NDCG
}

// ydfModel is a folder that is being read.
type ydfModel struct {
	files fs.FS
	// prefix starts the path of each of its files.
	prefix  string
	damaged bool

	columns []message
	// inputs are the columns that the model reads, and slots has the place of each among them.
	inputs []message
	slots  map[int]int
	// isFromKeras says that TF-DF trained it, which adds 1 to integer categories and labels.
	isFromKeras bool
}

// findYDF returns the prefix of a model's files. TF-DF keeps them under "assets", and may start their names with an id.
func findYDF(files fs.FS) (string, error) {
	const name = "data_spec.pb"
	// Glob fails only for a pattern that is malformed.
	found, _ := fs.Glob(files, "*"+name)
	if len(found) == 0 {
		found, _ = fs.Glob(files, "assets/*"+name)
	}
	if len(found) == 0 {
		return "", errors.New("this folder is not a YDF or TF-DF model, as it has no " + name)
	}
	if len(found) > 1 {
		return "", fmt.Errorf("this folder holds %d models. Save the one to import by itself", len(found))
	}
	return strings.TrimSuffix(found[0], name), nil
}

func (y *ydfModel) read(name string) (message, error) {
	data, err := fs.ReadFile(y.files, y.prefix+name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the folder lacks %s, so it is not a whole model", y.prefix+name)
	}
	return message{data, &y.damaged}, err
}

func readYDF(files fs.FS) (*estimator, *ydfModel, error) {
	prefix, err := findYDF(files)
	if err != nil {
		return nil, nil, err
	}
	y := &ydfModel{files: files, prefix: prefix, slots: map[int]int{}}
	e, err := y.estimator()
	if y.damaged {
		err = damaged("one of its files is not a valid protocol buffer")
	}
	return e, y, err
}

func (y *ydfModel) estimator() (*estimator, error) {
	model, err := y.read("header.pb")
	if err != nil {
		return nil, err
	}
	if name := model.text(modelName); name != "GRADIENT_BOOSTED_TREES" {
		return nil, refusal("Only GRADIENT_BOOSTED_TREES can be imported.", "this YDF model is a %q", name)
	}
	spec, err := y.read("data_spec.pb")
	if err != nil {
		return nil, err
	}
	header, err := y.read("gradient_boosted_trees_header.pb")
	if err != nil {
		return nil, err
	}

	e := &estimator{kind: "float32", outputs: max(1, header.integer(headerTreesPerRound))}
	e.forest = &forest{base: header.floats(headerBase), params: []any{"comparison", "<", "precision", "float32"}}
	if len(e.forest.base) != e.outputs || e.outputs > mostOutputs {
		return nil, damaged("it has %d initial predictions for %d outputs", len(e.forest.base), e.outputs)
	}
	var known bool
	e.link, known = ydfLinks[header.integer(headerLoss)]
	task := model.integer(modelTask)
	if !known || task < ydfClassification || task > ydfRanking || (task == ydfClassification) != (e.link.gives != aValue) {
		return nil, refusal("Classification, regression and ranking can be imported.", "YDF's task %d with the loss %d is not known", task, header.integer(headerLoss))
	}

	y.columns = spec.children(specColumns)
	for _, column := range model.integers(modelInputs) {
		if _, repeated := y.slots[column]; repeated || column < 0 || column >= len(y.columns) {
			return nil, damaged("it reads column %d twice, or its data spec lacks that", column)
		}
		y.slots[column] = len(y.inputs)
		y.inputs = append(y.inputs, y.columns[column])
		e.names = append(e.names, y.columns[column].text(columnName))
	}
	e.width = len(y.inputs)
	label := model.integer(modelLabel)
	if label < 0 || label >= len(y.columns) {
		return nil, damaged("its data spec lacks the label")
	}
	y.isFromKeras = y.columns[label].text(columnName) == "__LABEL"
	if task == ydfClassification {
		e.classes = y.classes(y.columns[label].child(columnCategories), max(2, e.outputs))
		if len(e.classes) != max(2, e.outputs) {
			return nil, damaged("its label has %d classes for %d outputs", len(e.classes), e.outputs)
		}
	}
	return e, y.readTrees(header, e)
}

// vocabulary returns a column's categories and their indexes, in that order. It leaves out 0, which stands for any other.
func vocabulary(categories message) (keys []string, indexes []int) {
	index := func(item message) int { return item.child(itemValue).integer(valueIndex) }
	items := categories.children(categoriesItems)
	slices.SortStableFunc(items, func(a, b message) int { return index(a) - index(b) })
	for _, item := range items {
		if index(item) > 0 {
			keys = append(keys, item.text(itemKey))
			indexes = append(indexes, index(item))
		}
	}
	return keys, indexes
}

func (y *ydfModel) classes(categories message, count int) []json.Value {
	var classes []json.Value
	if categories.integer(categoriesAreIntegers) == 1 {
		for i := range count {
			classes = append(classes, json.Of(i+1-number(y.isFromKeras)))
		}
		return classes
	}
	keys, _ := vocabulary(categories)
	for _, key := range keys {
		classes = append(classes, json.Of(key))
	}
	return classes
}

// notAvailable is how YDF's text files spell a missing number.
var notAvailable = []string{"NA", "na"}

// declare adds an input for each feature, and returns the numbers that the trees test.
func (y *ydfModel) declare(d *draft.Draft) []sklearn.Block {
	var blocks []sklearn.Block
	for _, column := range y.inputs {
		name := column.text(columnName)
		block := sklearn.Block{Kind: "float32", Width: 1}
		switch column.integer(columnType) {
		case ydfNumerical, ydfDiscretized:
			block.Feature = d.Input(name, draft.Type{Kind: "float32"}, "missing", notAvailable)
		case ydfBoolean:
			block.Kind = "bool"
			block.Feature = d.Input(name, draft.Type{Kind: "bool"}, "missing", notAvailable)
		case ydfCategorical:
			block.Kind = "float64"
			block.Feature = y.declareCategories(d, name, column.child(columnCategories))
		default:
			d.Refuse(strconv.Quote(name), "this feature is not one number, boolean or category", "Train the model without it.")
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// declareCategories returns the feature that has a column's index: 0 for a value that the model never saw, and missing for a gap.
func (y *ydfModel) declareCategories(d *draft.Draft, name string, categories message) string {
	if categories.integer(categoriesAreIntegers) == 1 {
		index := "%s"
		if y.isFromKeras {
			index = "(%s + 1)"
		}
		input := d.Input(name, draft.Type{Kind: "int64"}, "missing", notAvailable)
		formula := strings.ReplaceAll("where(@ == -1, null, float64(where(@ < 0 or @ >= "+strconv.Itoa(categories.integer(categoriesCount))+", 0, @)))", "@", index)
		return d.Feature(name+"_code", "expr", "expr", fill(formula, input))
	}
	keys, indexes := vocabulary(categories)
	// YDF keeps even integer categories as text.
	areIntegers := !slices.ContainsFunc(keys, func(key string) bool {
		_, err := strconv.ParseInt(key, 10, 64)
		return err != nil
	})
	input := d.Input(name, draft.Type{Kind: "string"}, "coerce", json.If(areIntegers, true))
	ids := d.Feature(name+"_id", "lookup", "input", input, "vocabulary", keys, "oov_buckets", 1)
	return d.Feature(name+"_code", "recode", "input", ids, "values", append(indexes, 0), "type", "float64")
}
