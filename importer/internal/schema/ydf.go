package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/internal/json"
)

// addYDF makes rules that are warnings: a YDF data spec records what training happened to see.
func (d *draft) addYDF(dataSpec message) {
	vectors := map[int]message{}
	for _, v := range dataSpec.children("unstackeds") {
		vectors[int(v.get("begin_column_idx").Int())] = v
	}
	columns := dataSpec.children("columns")
	for i := 0; i < len(columns); i++ {
		name := columns[i].get("name").String()
		input := d.ydfInput(name, columns[i])
		if v, ok := vectors[i]; ok && input.Exists() {
			// The slots of a vector are columns of their own, and one rule cannot hold all their ranges.
			size := int(v.get("size").Int())
			name = v.get("original_name").String()
			input = input.With("warn", json.Value{}).With("shape", []int{size})
			i += max(size, 1) - 1
		}
		if input.Exists() {
			d.add(name, input)
		}
	}
}

// notAvailable is how YDF's text files spell a missing number.
var notAvailable = []string{"NA", "na"}

func (d *draft) ydfInput(name string, c message) json.Value {
	kind, isList := strings.CutSuffix(strings.Replace(c.enum("type"), "_LIST", "_SET", 1), "_SET")
	var input, seen json.Value
	switch kind {
	case "NUMERICAL", "DISCRETIZED_NUMERICAL":
		input = json.Members("type", "float32", "missing", notAvailable)
		seen = json.Members()
		if numbers := c.child("numerical"); numbers.get("min_value").Float() <= numbers.get("max_value").Float() {
			seen = withRange(seen, numbers, "min_value", "max_value")
		}
	case "BOOLEAN":
		input = json.Members("type", "bool", "missing", notAvailable)
	case "STRING", "HASH":
		input = json.Members("type", "string", "coerce", true)
	case "CATEGORICAL":
		input, seen = d.ydfCategories(name, c.child("categorical"))
	default:
		d.refuse(name, "its type is %s, which no input can hold. Remove the column.", c.enum("type"))
		return json.Value{}
	}
	if isList {
		separator := c.child("tokenizer").get("separator").String()
		if len(separator) != 1 {
			separator = " "
		}
		input = input.With("list", true).With("separator", separator)
		d.note(name, "text is split at %q alone, and keeps its letter case; YDF's tokenizer may do more", separator)
	}
	return input.With("warn", json.If(seen.Len() > 0, seen))
}

func (d *draft) ydfCategories(name string, categories message) (input, seen json.Value) {
	if categories.get("is_already_integerized").Bool() {
		size := categories.get("number_of_unique_values").Int()
		return json.Members("type", "int64", "missing", json.List(-1, notAvailable[0], notAvailable[1])),
			json.Members("min", 0, "max", json.If(size > 0, size-1))
	}
	index := func(item message) int64 { return item.child("value").get("index").Int() }
	items := categories.children("items")
	slices.SortStableFunc(items, func(a, b message) int { return cmp.Compare(index(a), index(b)) })
	var values []string
	integers := true // YDF keeps even integer categories as text
	for _, item := range items {
		if index(item) > 0 { // 0 stands for every value that the dictionary lacks
			values = append(values, item.get("key").String())
			_, err := strconv.ParseInt(item.get("key").String(), 10, 64)
			integers = integers && err == nil
		}
	}
	return json.Members("type", "string", "coerce", json.If(integers, true)), json.Members("values", d.values(name, values))
}
