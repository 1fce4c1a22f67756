package parquetfile

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Column is a node of a file's schema: a list, a struct or a leaf.
type Column struct {
	Name     string
	Children []*Column // a list's element, or a struct's members

	isList bool
	place
	definedAt byte // The definition level from which its value is not null.

	leaf *leaf
}

// place says which of a leaf's levels stand for a value of a column, which may be null.
type place struct {
	lists    byte // The number of lists around the column. A higher repetition level continues a list inside it.
	existsAt byte // The definition level from which the innermost of those lists has an element.
}

func members(group *parquet.Column, at place, originals []arrow.Field) []*Column {
	columns := make([]*Column, len(group.Columns()))
	for i, member := range group.Columns() {
		var original arrow.DataType
		if len(originals) == len(columns) {
			original = originals[i].Type
		}
		columns[i] = newColumn(member, at, original)
	}
	return columns
}

func newColumn(node *parquet.Column, at place, original arrow.DataType) *Column {
	if !node.Repeated() {
		return newValue(node, at, original)
	}
	// A repeated field with no list around it is a list itself.
	element := newValue(node, inside(node), elementOf(original))
	return &Column{Name: node.Name(), Children: []*Column{element}, isList: true, place: at, definedAt: element.existsAt - 1}
}

// newValue returns the column of one value of a node, whether or not the node repeats.
func newValue(node *parquet.Column, at place, original arrow.DataType) *Column {
	c := &Column{Name: node.Name(), place: at, definedAt: byte(node.MaxDefinitionLevel())}
	var annotation format.LogicalTypeValue
	if logical := node.Type().LogicalType(); logical != nil {
		annotation = logical.Value
	}
	if node.Leaf() {
		c.leaf = newLeaf(node, annotation, original)
		return c
	}
	switch annotation.(type) {
	case *format.VariantType:
		return c // Its bytes are not values, so it reads as a struct with no members.
	case *format.ListType, *format.MapType:
		c.isList = len(node.Columns()) == 1 && node.Columns()[0].Repeated()
	}
	if c.isList {
		c.Children = []*Column{newElement(node, elementOf(original))}
		return c
	}
	var originals []arrow.Field
	if members, ok := original.(*arrow.StructType); ok {
		originals = members.Fields()
	}
	c.Children = members(node, at, originals)
	return c
}

// newElement follows the format's rules for the lists of old writers, which lack the usual wrapper around an element.
func newElement(list *parquet.Column, original arrow.DataType) *Column {
	repeated := list.Columns()[0]
	isWrapper := len(repeated.Columns()) == 1 && !repeated.Columns()[0].Repeated() &&
		repeated.Name() != "array" && repeated.Name() != list.Name()+"_tuple"
	if isWrapper {
		return newValue(repeated.Columns()[0], inside(repeated), original)
	}
	return newValue(repeated, inside(repeated), original)
}

func inside(repeated *parquet.Column) place {
	return place{lists: byte(repeated.MaxRepetitionLevel()), existsAt: byte(repeated.MaxDefinitionLevel())}
}

func elementOf(original arrow.DataType) arrow.DataType {
	if list, ok := original.(arrow.ListLikeType); ok {
		return list.Elem()
	}
	return nil
}

// Type returns the type of the arrays that the column is read as.
func (c *Column) Type() arrow.DataType {
	switch {
	case c.leaf != nil:
		return c.leaf.dataType
	case c.isList:
		return arrow.ListOf(c.Children[0].Type())
	}
	fields := make([]arrow.Field, len(c.Children))
	for i, member := range c.Children {
		fields[i] = arrow.Field{Name: member.Name, Type: member.Type(), Nullable: true}
	}
	return arrow.StructOf(fields...)
}

// Prune returns the parts of the column whose paths are needed, or nil if there are none.
// Paths are spelled as an input's are, such as user.age or cart[].price.
// A plain value in which a member is expected is kept too, so that it can be refused.
func (c *Column) Prune(path string, needed func(path string) bool) *Column {
	if needed(path) || c.leaf != nil && needed(path+".") {
		return c
	}
	pruned := *c
	pruned.Children = nil
	for _, child := range c.Children {
		step := "." + child.Name
		if c.isList {
			step = "[]"
		}
		if kept := child.Prune(path+step, needed); kept != nil {
			pruned.Children = append(pruned.Children, kept)
		}
	}
	if pruned.Children == nil {
		return nil
	}
	return &pruned
}
