package host

import (
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// outputRecord is the record that a transform returns. Arrow's own checks each column's type by
// reflection, which takes longer than transforming a row does.
type outputRecord struct {
	schema  *arrow.Schema
	columns []arrow.Array
	rows    int64
	few     [2]arrow.Array // spares most records an allocation

	retained atomic.Int32 // the references beside the first
	recycles bool         // some column has memory to give back
}

func (r *outputRecord) Retain() { r.retained.Add(1) }

func (r *outputRecord) Release() {
	if r.recycles && r.retained.Add(-1) == -1 {
		for _, column := range r.columns {
			column.Release()
		}
	}
}

func (r *outputRecord) Schema() *arrow.Schema    { return r.schema }
func (r *outputRecord) NumRows() int64           { return r.rows }
func (r *outputRecord) NumCols() int64           { return int64(len(r.columns)) }
func (r *outputRecord) Columns() []arrow.Array   { return r.columns }
func (r *outputRecord) Column(i int) arrow.Array { return r.columns[i] }
func (r *outputRecord) ColumnName(i int) string  { return r.schema.Field(i).Name }

// standard returns the same columns as a record of Arrow's own, which the caller must release.
func (r *outputRecord) standard() arrow.Record { return array.NewRecord(r.schema, r.columns, r.rows) }

func (r *outputRecord) NewSlice(i, j int64) arrow.Record {
	record := r.standard()
	defer record.Release()
	return record.NewSlice(i, j)
}

func (r *outputRecord) MarshalJSON() ([]byte, error) {
	record := r.standard()
	defer record.Release()
	return record.MarshalJSON()
}

func (r *outputRecord) String() string {
	record := r.standard()
	defer record.Release()
	return fmt.Sprint(record)
}

func (r *outputRecord) SetColumn(i int, values arrow.Array) (arrow.Record, error) {
	record := r.standard()
	defer record.Release()
	return record.SetColumn(i, values)
}
