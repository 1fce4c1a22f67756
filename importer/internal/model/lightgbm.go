package model

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/internal/json"
)

// lightGBMZero is how near 0 a number must be for LightGBM to take it as 0.
const lightGBMZero = float64(float32(1e-35))

// These are the parts of a split's decision_type.
const (
	lightGBMCategorical = 1
	lightGBMDefaultLeft = 2

	lightGBMMissingShift = 2
	lightGBMMissingNone  = 0
	lightGBMMissingZero  = 1
	lightGBMMissingNaN   = 2
)

var lightGBMStart = regexp.MustCompile(`^(\x{feff})?\s*tree\r?\n`)

func isLightGBM(data []byte) bool { return lightGBMStart.Match(data[:min(len(data), 256)]) }

// lightGBMSection is the lines of the header or of one tree, by the key before their "=".
type lightGBMSection map[string]string

// lightGBMFile is a model's text, cut into its parts.
type lightGBMFile struct {
	header lightGBMSection
	trees  []lightGBMSection
	// declared is the parameter categorical_feature, and pandas has the categories of each "category" column.
	declared string
	pandas   []json.Value
}

func parseLightGBM(text string) (*lightGBMFile, error) {
	file := &lightGBMFile{header: lightGBMSection{}}
	section := file.header
	ended := false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		key, value, _ := strings.Cut(line, "=")
		switch {
		case strings.HasPrefix(line, "pandas_categorical:"):
			lists, err := json.Parse(strings.TrimPrefix(line, "pandas_categorical:"))
			if err != nil {
				return nil, damaged("its pandas_categorical is %v", err)
			}
			file.pandas = lists.Items()
		case strings.HasPrefix(line, "[categorical_feature: "):
			file.declared = strings.TrimSuffix(strings.TrimPrefix(line, "[categorical_feature: "), "]")
		case line == "end of trees" || strings.HasPrefix(line, "feature importances:"):
			ended = true
		case ended:
		case key == "Tree":
			section = lightGBMSection{}
			file.trees = append(file.trees, section)
		default:
			section[key] = value
		}
	}
	if !ended {
		return nil, damaged(`it is cut short, as the line "end of trees" is absent`)
	}
	if sizes, ok := file.header["tree_sizes"]; ok && len(strings.Fields(sizes)) != len(file.trees) {
		return nil, damaged("it lists %d trees, but has %d", len(strings.Fields(sizes)), len(file.trees))
	}
	return file, nil
}

// count returns -1 unless the key has a whole number that is not negative.
func (s lightGBMSection) count(key string) int { return count(json.Of(s[key])) }

// numbers returns the list of that length under a key.
func (s lightGBMSection) numbers(key string, length int) ([]float64, error) {
	words := strings.Fields(s[key])
	if len(words) != length {
		return nil, fmt.Errorf("%s has %d numbers, expected %d", key, len(words), length)
	}
	numbers := make([]float64, length)
	for i, word := range words {
		var err error
		numbers[i], err = strconv.ParseFloat(word, 64)
		if err != nil {
			return nil, fmt.Errorf("%s has %q, expected a number", key, word)
		}
	}
	return numbers, nil
}

// readLightGBM reads a model's text. The categoryColumns are those that pandas holds as "category", or nil if that is not known.
func readLightGBM(text string, categoryColumns []int) (*estimator, error) {
	file, err := parseLightGBM(text)
	if err != nil {
		return nil, err
	}
	if version := file.header["version"]; !slices.Contains([]string{"v2", "v3", "v4"}, version) {
		return nil, refusal("Save it with LightGBM 2, 3 or 4.", "the version of this LightGBM model is %q", version)
	}
	e := &estimator{
		width: file.header.count("max_feature_idx") + 1, names: strings.Split(file.header["feature_names"], " "),
		outputs: file.header.count("num_tree_per_iteration"), kind: "float64", forest: &forest{},
	}
	if len(e.names) != e.width || e.outputs < 1 || e.outputs > mostOutputs || len(file.trees)%e.outputs != 0 {
		return nil, damaged("its numbers of features, names, classes and trees do not agree")
	}
	e.link, err = lightGBMLink(strings.Fields(file.header["objective"]))
	if err != nil {
		return nil, err
	}
	// The raw score of LightGBM's random forest is a sum, which it divides on the way to a prediction.
	if _, isMean := file.header["average_output"]; isMean {
		e.link.formula = strings.ReplaceAll(e.link.applied(), "%s", "(%s / "+strconv.Itoa(len(file.trees)/e.outputs)+")")
	}

	missingTypes := map[int]bool{}
	for i, section := range file.trees {
		if section["is_linear"] == "1" {
			return nil, refusal("Train it without linear_tree.", "its leaves are linear models")
		}
		t, err := readLightGBMTree(section, missingTypes)
		if err != nil {
			return nil, damaged("in tree %d, %v", i, err)
		}
		t.output = i % e.outputs
		e.forest.trees = append(e.forest.trees, t)
	}
	if missingTypes[lightGBMMissingZero] && missingTypes[lightGBMMissingNaN] {
		return nil, refusal("Train all its trees with one value of zero_as_missing.", "0 is missing in only some of its splits")
	}
	e.forest.params = []any{"category_rounding", "toward_zero"}
	if missingTypes[lightGBMMissingZero] {
		e.forest.params = append(e.forest.params, "zero_band", lightGBMZero, "zero_is_missing", true)
	} else {
		// LightGBM drops the numbers near 0 as it reads a dense row, but takes a sparse one as it is.
		e.forest.denseParams = []any{"zero_band", lightGBMZero}
	}
	return e, e.readLightGBMCategories(file, categoryColumns)
}

// lightGBMLink reads the words of the objective's line, such as "binary sigmoid:1". A custom objective has none.
func lightGBMLink(words []string) (link, error) {
	if len(words) == 0 {
		return link{}, nil
	}
	sigmoid := logistic
	for _, word := range words {
		text, found := strings.CutPrefix(word, "sigmoid:")
		if !found || text == "1" {
			continue
		}
		slope, err := strconv.ParseFloat(text, 64)
		if err != nil || isNotFinite(slope) {
			return link{}, damaged("its objective has %q", word)
		}
		sigmoid = "1 / (1 + exp(-" + literal(slope) + " * %s))"
	}
	switch words[0] {
	case "regression", "regression_l1", "huber", "fair", "quantile", "mape":
		if slices.Contains(words, "sqrt") {
			return link{formula: "sign(%s) * %s * %s"}, nil
		}
		return link{}, nil
	case "lambdarank", "rank_xendcg", "custom":
		return link{}, nil
	case "poisson", "gamma", "tweedie":
		return link{formula: "exp(%s)"}, nil
	case "cross_entropy", "xentropy":
		return link{formula: logistic}, nil
	case "cross_entropy_lambda", "xentlambda":
		return link{formula: softplus}, nil
	case "binary":
		return link{formula: sigmoid, gives: secondProbability}, nil
	case "multiclass":
		return link{formula: softmax, gives: eachProbability}, nil
	case "multiclassova":
		return link{formula: sigmoid, gives: eachProbability}, nil
	}
	return link{}, refusal("Train it with another.", "LightGBM's objective %q is not known", words[0])
}

// readLightGBMTree returns a tree with its splits first and its leaves after them. It notes how its thresholds treat gaps.
func readLightGBMTree(s lightGBMSection, missingTypes map[int]bool) (tree, error) {
	leaves := s.count("num_leaves")
	values, err := s.numbers("leaf_value", leaves)
	if err != nil || leaves == 0 {
		return tree{}, fmt.Errorf("num_leaves is %q, which does not match leaf_value", s["num_leaves"])
	}
	splits := leaves - 1
	nodes := make([]node, splits+leaves)
	for i := range values {
		nodes[splits+i] = node{values: values[i : i+1], id: i}
	}
	if splits == 0 {
		return tree{nodes: nodes}, nil
	}

	lists := map[string][]float64{}
	for _, key := range []string{"split_feature", "threshold", "decision_type", "left_child", "right_child"} {
		lists[key], err = s.numbers(key, splits)
		if err != nil {
			return tree{}, err
		}
	}
	sets, err := readLightGBMSets(s)
	if err != nil {
		return tree{}, err
	}
	// A child that is negative is the complement of a leaf's number.
	child := func(x float64) int {
		if x >= float64(splits) {
			return len(nodes) + whole(x) - splits
		}
		if x < 0 {
			return splits + whole(-x-1)
		}
		return whole(x)
	}
	for i := range splits {
		n := &nodes[i]
		n.left = child(lists["left_child"][i])
		n.right = child(lists["right_child"][i])
		n.slot = whole(lists["split_feature"][i])
		threshold := lists["threshold"][i]
		decision := whole(lists["decision_type"][i])
		missingType := decision >> lightGBMMissingShift
		switch {
		case missingType > lightGBMMissingNaN:
			return tree{}, fmt.Errorf("the decision_type of node %d is not known", i)
		case decision&lightGBMCategorical != 0 && whole(threshold) >= len(sets):
			return tree{}, fmt.Errorf("the categories of node %d are not there", i)
		case decision&lightGBMCategorical != 0:
			n.isSet = true
			n.set = sets[whole(threshold)]
			n.missingRight = true
		case missingType == lightGBMMissingNone: // A gap counts as 0.
			n.threshold = threshold
			n.missingRight = threshold < 0
		default:
			n.threshold = threshold
			n.missingRight = decision&lightGBMDefaultLeft == 0
			missingTypes[missingType] = true
		}
	}
	// The counts serve only the reasons, so a file may lack them.
	splitCounts, _ := s.numbers("internal_count", splits)
	leafCounts, _ := s.numbers("leaf_count", leaves)
	for i, weight := range splitCounts {
		nodes[i].weight = weight
	}
	for i, weight := range leafCounts {
		nodes[splits+i].weight = weight
	}
	return tree{nodes: nodes}, nil
}

// whole returns an index, or one that is past any list if x is none.
func whole(x float64) int {
	if x >= 0 && x < math.MaxInt32 && x == math.Trunc(x) {
		return int(x)
	}
	return math.MaxInt32
}

func readLightGBMSets(s lightGBMSection) ([]string, error) {
	if s.count("num_cat") <= 0 {
		return nil, nil
	}
	bounds, err := s.numbers("cat_boundaries", s.count("num_cat")+1)
	if err != nil {
		return nil, err
	}
	words, err := s.numbers("cat_threshold", whole(bounds[len(bounds)-1]))
	if err != nil {
		return nil, err
	}
	var sets []string
	for i := range len(bounds) - 1 {
		start := whole(bounds[i])
		end := whole(bounds[i+1])
		if start > end || end > len(words) {
			return nil, errors.New("cat_boundaries do not rise")
		}
		var bits []byte
		for _, word := range words[start:end] {
			bits = binary.LittleEndian.AppendUint32(bits, uint32(int64(word)))
		}
		sets = append(sets, setOfBits(bits))
	}
	return sets, nil
}

// readLightGBMCategories gives pandas' lists of categories to their columns, which the file does not name.
func (e *estimator) readLightGBMCategories(file *lightGBMFile, columns []int) error {
	if len(file.pandas) == 0 || columns != nil && len(columns) == 0 {
		return nil
	}
	if columns == nil {
		columns = e.lightGBMCategoricalColumns(file)
	}
	if len(columns) != len(file.pandas) {
		return refusal("Use skewless.convert in Python, with a sample that has the types of the training data.",
			`it was trained on %d "category" columns, but %d of its features are known to be such`, len(file.pandas), len(columns))
	}
	e.categories = map[int][]json.Value{}
	for i, column := range columns {
		e.categories[column] = file.pandas[i].Items()
	}
	return nil
}

// lightGBMCategoricalColumns returns the features that were declared categorical, or whose feature_infos list categories.
func (e *estimator) lightGBMCategoricalColumns(file *lightGBMFile) []int {
	columns := map[int]bool{}
	for i, info := range strings.Fields(file.header["feature_infos"]) {
		if i < e.width && info != "none" && info[0] != '[' {
			columns[i] = true
		}
	}
	for word := range strings.SplitSeq(file.declared, ",") {
		if i := count(json.Of(word)); i >= 0 && i < e.width {
			columns[i] = true
		}
	}
	return slices.Sorted(maps.Keys(columns))
}
