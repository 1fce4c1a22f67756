package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// DataSpecRequest parses the data spec in the payload, and keeps it for lookups. Given an index, it first removes "count"
// columns from there on and, given a name as well, puts one new column in their place.
type DataSpecRequest struct {
	Part         string  `json:"part,omitzero" values:"dense sparse"`
	Index        *int    `json:"index,omitzero"`
	Count        int     `json:"count,omitzero"`
	Name         *string `json:"name,omitzero"`
	OriginalType int     `json:"originalType,omitzero"` // It is 0 for floats, and 1 for categories.
	Size         int     `json:"size,omitzero"`
}

// DataSpecReply describes a data spec.
type DataSpecReply struct {
	Spec              Handle         `json:"spec"`
	Text              string         `json:"text"`
	DenseFeaturesSize int            `json:"denseFeaturesSize"`
	Dense             []PlacedColumn `json:"dense"`
	Sparse            []PlacedColumn `json:"sparse"`
}

// PlacedColumn is a column of a data spec, and its first slot.
type PlacedColumn struct {
	Name         string `json:"name"`
	OriginalType int    `json:"originalType"`
	Size         int    `json:"size"`
	Start        int    `json:"start"`
}

func (q *DataSpecRequest) answer(c *call) (DataSpecReply, error) {
	most := batch.DefaultLimits.SpecBytes
	if len(c.payload) > most {
		return DataSpecReply{}, fault.New(fault.Limit, "the data spec has %d bytes, over the limit of %d", len(c.payload), most)
	}
	s, err := batch.ParseDataSpec(string(c.payload))
	if err != nil {
		return DataSpecReply{}, err
	}
	if q.Index != nil {
		var added []batch.DataSpecColumn
		if q.Name != nil {
			added = append(added, batch.DataSpecColumn{Name: *q.Name, OriginalType: q.OriginalType, Size: q.Size})
		}
		if err := partNamed(s, q.Part).Splice(*q.Index, q.Count, added...); err != nil {
			return DataSpecReply{}, err
		}
	}
	return DataSpecReply{
		Spec: c.engine.keep(s), Text: s.String(), DenseFeaturesSize: s.Dense().Size(),
		Dense: placedColumns(s.Dense()), Sparse: placedColumns(s.Sparse()),
	}, nil
}

func partNamed(s *batch.DataSpec, name string) *batch.DataSpecPart {
	if name == "sparse" {
		return s.Sparse()
	}
	return s.Dense()
}

func placedColumns(part *batch.DataSpecPart) []PlacedColumn {
	var placed []PlacedColumn
	start := 0
	for _, c := range part.Columns() {
		placed = append(placed, PlacedColumn{Name: c.Name, OriginalType: c.OriginalType, Size: c.Size, Start: start})
		start += c.Size
	}
	return placed
}

// SlotRequest asks which column of a data spec a slot belongs to.
type SlotRequest struct {
	Spec Handle `json:"spec"`
	Part string `json:"part,omitzero" values:"dense sparse"`
	Slot int    `json:"slot"`
}

// SlotReply places a slot.
type SlotReply struct {
	Index  int `json:"index"`  // The index of its column.
	Offset int `json:"offset"` // Its place in that column.
}

func (q *SlotRequest) answer(c *call) (SlotReply, error) {
	slot, err := partNamed(objectOf[*batch.DataSpec](c, q.Spec, "spec"), q.Part).Slot(q.Slot)
	return SlotReply{Index: slot.Index, Offset: slot.Offset}, err
}
