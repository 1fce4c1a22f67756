package collect

import "github.com/skewless/skewless/core/internal/base/column"

// SemanticKey is the key of an Arrow field's metadata that holds its semantic.
const SemanticKey = "skewless.semantic"

// Numbers from Arrow's Message.fbs and Schema.fbs. The Arrow library would triple the module's size.
const (
	metadataV5        = 4
	schemaHeader      = 1
	recordBatchHeader = 3
	intType           = 2
	floatType         = 3
	utf8Type          = 5
	boolType          = 6
	listType          = 12
	fixedSizeListType = 16
	single            = 1
)

// frame lays out the stream: the schema, a record batch and the end mark. It calls fill once
// the columns have their places, and writes the batch's header after, when the nulls are counted.
func (t *Table) frame(fill func()) {
	schema := t.schemaMessage()
	bodySize := 0
	start := len(schema) + len(t.batchMessage(0, 0))
	for i := range t.Columns {
		c := &t.Columns[i]
		for _, e := range [...]*Extent{&c.Splits, &c.Valid, &c.Offsets, &c.Values} {
			e.Start = start + bodySize
			bodySize += (e.Size + 7) &^ 7
		}
	}
	t.Stream = make([]byte, start+bodySize+8)
	fill()
	copy(t.Stream[copy(t.Stream, schema):], t.batchMessage(start, bodySize))
	flatbuffer(t.Stream).set(start+bodySize, -1)
}

// beginMessage returns a message up to its header, and the field that refers to that.
func beginMessage(headerType, bodySize int) (b flatbuffer, header int) {
	b.add(-1, 4) // the continuation mark
	b.add(0, 8)  // the size, and the root's place
	header = b.table(8, metadataV5, headerType, later, bodySize) + 2*fieldSize
	return b, header
}

func (b *flatbuffer) endMessage() []byte {
	b.align(0)
	b.set(4, len(*b)-8)
	return *b
}

func (t *Table) schemaMessage() []byte {
	b, header := beginMessage(schemaHeader, 0)
	fields := b.vector(b.table(header, absent, later)+fieldSize, len(t.Columns), 4)
	for i, c := range t.Columns {
		b.field(fields+4*i, c.Name, c.Type, c.Semantic.String())
	}
	return b.endMessage()
}

func (b *flatbuffer) field(from int, name string, t column.Type, semantic string) {
	kind := intType
	parameters := []int{64, 1}
	children := 0
	switch {
	case t.Layout == column.List:
		kind = listType
		parameters = nil
		children = 1
	case t.Layout == column.Vector:
		kind = fixedSizeListType
		parameters = []int{t.Width}
		children = 1
	case t.Kind == column.Float32:
		kind = floatType
		parameters = []int{single}
	case t.Kind == column.String:
		kind = utf8Type
		parameters = nil
	case t.Kind == column.Bool:
		kind = boolType
		parameters = nil
	case t.Kind == column.Uint64:
		parameters[1] = 0 // not signed
	}
	metadata := later
	if semantic == "" {
		metadata = absent
	}
	const nullable = 1
	const dictionary = absent
	at := b.table(from, later, nullable, kind, later, dictionary, later, metadata)
	b.text(at, name)
	b.table(at+3*fieldSize, parameters...)
	child := b.vector(at+5*fieldSize, children, 4)
	if children > 0 {
		b.field(child, "item", column.ScalarOf(t.Kind), "")
	}
	if semantic != "" {
		pair := b.table(b.vector(at+6*fieldSize, 1, 4), later, later)
		b.text(pair, SemanticKey)
		b.text(pair+fieldSize, semantic)
	}
}

// batchMessage describes a body that starts at that place in the stream. Its size does not depend on either number.
func (t *Table) batchMessage(start, bodySize int) []byte {
	var nodes, buffers flatbuffer
	pair := func(list *flatbuffer, a, b int) {
		list.add(a, 8)
		list.add(b, 8)
	}
	for _, c := range t.Columns {
		if c.Type.Layout != column.Scalar {
			pair(&nodes, t.Rows, 0)
			pair(&buffers, c.Splits.Start-start, 0) // no list is null
		}
		pair(&nodes, c.Len, c.Nulls)
		for i, e := range [...]Extent{c.Splits, c.Valid, c.Offsets, c.Values} {
			if e.Size > 0 || i%2 == 1 {
				pair(&buffers, e.Start-start, e.Size)
			}
		}
	}
	b, header := beginMessage(recordBatchHeader, bodySize)
	at := b.table(header, t.Rows, later, later)
	for i, list := range [...]flatbuffer{nodes, buffers} {
		first := b.vector(at+(1+i)*fieldSize, len(list)/16, 16)
		copy(b[first:], list)
	}
	return b.endMessage()
}
