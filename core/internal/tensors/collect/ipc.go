package collect

import "github.com/skewless/skewless/core/internal/base/column"

// SemanticKey is the key of an Arrow field's metadata that holds its semantic.
const SemanticKey = "skewless.semantic"

// These numbers are from Arrow's Message.fbs and Schema.fbs. The Arrow library would triple the module's size.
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
	singlePrecision   = 1
)

// continuationMark starts each message of a stream. With a size of 0 after it, it ends the stream.
const continuationMark = -1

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
			bodySize += (e.Size + 7) &^ 7 // Each buffer is padded to a multiple of 8.
		}
	}
	t.Stream = make([]byte, start+bodySize+8)
	fill()
	copy(t.Stream, schema)
	copy(t.Stream[len(schema):], t.batchMessage(start, bodySize))
	flatbuffer(t.Stream).set(start+bodySize, continuationMark)
}

// beginMessage returns a message up to its header, and the field that refers to that.
func beginMessage(headerType, bodySize int) (b flatbuffer, header int) {
	b.add(continuationMark, 4)
	b.add(later, 4) // [flatbuffer.endMessage] puts the message's size here.
	root := len(b)
	b.add(later, referenceSize)
	message := b.table(root, metadataV5, headerType, later, bodySize)
	return b, message + 2*fieldSize
}

func (b *flatbuffer) endMessage() []byte {
	b.align(0)
	b.set(4, len(*b)-8)
	return *b
}

func (t *Table) schemaMessage() []byte {
	b, header := beginMessage(schemaHeader, 0)
	schema := b.table(header, absent, later) // A Schema has an endianness and its fields.
	fields := b.vector(schema+fieldSize, len(t.Columns), referenceSize)
	for i, c := range t.Columns {
		b.field(fields+referenceSize*i, c.Name, c.Type, c.Semantic.String())
	}
	return b.endMessage()
}

// field writes an Arrow Field. A semantic that is not empty goes into its metadata.
func (b *flatbuffer) field(from int, name string, t column.Type, semantic string) {
	kind := intType
	parameters := []int{64, 1} // An integer has 64 bits and a sign.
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
		parameters = []int{singlePrecision}
	case t.Kind == column.String:
		kind = utf8Type
		parameters = nil
	case t.Kind == column.Bool:
		kind = boolType
		parameters = nil
	case t.Kind == column.Uint64:
		parameters[1] = 0 // It has no sign.
	}
	metadata := later
	if semantic == "" {
		metadata = absent
	}
	const nullable = 1
	const dictionary = absent
	// The fields are the name, nullable, the kind of type, the type, the dictionary, the children and the metadata.
	at := b.table(from, later, nullable, kind, later, dictionary, later, metadata)
	b.text(at, name)
	b.table(at+3*fieldSize, parameters...)
	child := b.vector(at+5*fieldSize, children, referenceSize)
	if children > 0 {
		b.field(child, "item", column.ScalarOf(t.Kind), "")
	}
	if semantic != "" {
		pairs := b.vector(at+6*fieldSize, 1, referenceSize)
		pair := b.table(pairs, later, later)
		b.text(pair, SemanticKey)
		b.text(pair+fieldSize, semantic)
	}
}

// batchMessage describes a body that starts at that place in the stream. Its size does not depend on either number.
func (t *Table) batchMessage(start, bodySize int) []byte {
	var nodes, buffers flatbuffer
	// A node is a length and a count of nulls. A buffer is a place in the body and a size.
	const pairSize = 16
	pair := func(list *flatbuffer, a, b int) {
		list.add(a, 8)
		list.add(b, 8)
	}
	for _, c := range t.Columns {
		if c.Type.Layout != column.Scalar {
			pair(&nodes, t.Rows, 0)
			pair(&buffers, c.Splits.Start-start, 0) // No list is null, so the lists' bitmap is empty.
		}
		pair(&nodes, c.Len, c.Nulls)
		for i, e := range [...]Extent{c.Splits, c.Valid, c.Offsets, c.Values} {
			isAlwaysListed := i%2 == 1 // Every type has a bitmap and values, even if they are empty.
			if e.Size > 0 || isAlwaysListed {
				pair(&buffers, e.Start-start, e.Size)
			}
		}
	}
	b, header := beginMessage(recordBatchHeader, bodySize)
	at := b.table(header, t.Rows, later, later)
	for i, list := range [...]flatbuffer{nodes, buffers} {
		first := b.vector(at+(1+i)*fieldSize, len(list)/pairSize, pairSize)
		copy(b[first:], list)
	}
	return b.endMessage()
}
