// Package column holds the typed columns that flow through a pipeline.
package column

import "strconv"

// Kind is the type of one value.
type Kind uint8

// The kinds of value.
const (
	Float32 Kind = iota
	Float64
	Int32
	Int64
	Uint64
	Bool      // It is held as 0 or 1.
	Timestamp // It is held as microseconds since 1970-01-01 UTC.
	String
)

// KindNames are the kinds as a pipeline file spells them, in the order of their values.
var KindNames = []string{"float32", "float64", "int32", "int64", "uint64", "bool", "timestamp", "string"}

func (k Kind) String() string { return KindNames[k] }

// IsFloat reports whether values of this kind are held in F32 or F64.
func (k Kind) IsFloat() bool { return k <= Float64 }

// IsInteger reports whether values of this kind are held in I64.
func (k Kind) IsInteger() bool { return k > Float64 && k != String }

// Layout says how many values a row has.
type Layout uint8

// The layouts of a column.
const (
	Scalar Layout = iota // A row has one value.
	Vector               // A row has Width values.
	List                 // A row has any number of values.
	Sparse               // A row has Width floats, and only those that are not zero are held.
)

// Type describes a column. It is known when a pipeline loads, and never depends on the data.
type Type struct {
	Kind   Kind
	Layout Layout
	Width  int // Width is 1 for a Scalar, and 0 for a List.

	// ID marks integers that name categories. An id is in [0, Buckets), or is -1,
	// which stands for no category. Its Kind is Int32 if all fit, and else Int64.
	ID      bool
	Buckets int64
}

// ScalarOf returns the type of one value a row.
func ScalarOf(kind Kind) Type { return Type{Kind: kind, Width: 1} }

// VectorOf returns the type of width values a row.
func VectorOf(kind Kind, width int) Type { return Type{Kind: kind, Layout: Vector, Width: width} }

// ListOf returns the type of any number of values a row.
func ListOf(kind Kind) Type { return Type{Kind: kind, Layout: List} }

// Of returns a type with the layout of t and plain values of another kind.
func (t Type) Of(kind Kind) Type { return Type{Kind: kind, Layout: t.Layout, Width: t.Width} }

// IDs returns a type with the layout of t and ids in [0, buckets).
func (t Type) IDs(buckets int64) Type {
	kind := Int32
	if buckets > 1<<31 {
		kind = Int64
	}
	return Type{Kind: kind, Layout: t.Layout, Width: t.Width, ID: true, Buckets: buckets}
}

// String renders the type as in "float32", "float32[3]", "string[]" or "id<100[]".
func (t Type) String() string {
	name := t.Kind.String()
	if t.ID {
		name = "id<" + strconv.FormatInt(t.Buckets, 10)
	}
	switch t.Layout {
	case Scalar:
		return name
	case List:
		return name + "[]"
	}
	return name + "[" + strconv.Itoa(t.Width) + "]"
}
