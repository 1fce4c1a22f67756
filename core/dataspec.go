package core

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/tensors/dataspec"
	"github.com/skewless/skewless/internal/json"
)

// loadDataSpec parses its payload, makes the edit if there is one, and keeps the spec for lookups.
func loadDataSpec(r *Request) (json.Value, error) {
	if most := limit.Default.SpecBytes; len(r.Payload) > most {
		return json.Value{}, fault.New(fault.Limit, "the data spec has %d bytes, over the limit of %d", len(r.Payload), most)
	}
	s, err := dataspec.Parse(string(r.Payload))
	if err == nil && r.Args.Get("index").Exists() {
		var columns []dataspec.Column
		if name := r.Args.Get("name"); name.Exists() {
			columns = append(columns, dataspec.Column{Name: name.Text(), OriginalType: r.Int("originalType"), Size: r.Int("size")})
		}
		err = partOf(r, s).Splice(r.Int("index"), r.Int("count"), columns...)
	}
	if err != nil {
		return json.Value{}, err
	}
	return json.Members("spec", r.Engine.Keep(s), "text", s.String(), "denseFeaturesSize", s.Dense().Size(),
		"dense", columnsJSON(s.Dense()), "sparse", columnsJSON(s.Sparse())), nil
}

func partOf(r *Request, s *dataspec.Spec) *dataspec.Part {
	if r.Args.Get("part").Text() == "sparse" {
		return s.Sparse()
	}
	return s.Dense()
}

func columnsJSON(p *dataspec.Part) (list []json.Value) {
	start := 0
	for _, c := range p.Columns() {
		list = append(list, json.Members("name", c.Name, "originalType", c.OriginalType, "size", c.Size, "start", start))
		start += c.Size
	}
	return list
}

func findSlot(r *Request) (json.Value, error) {
	slot, err := partOf(r, object[*dataspec.Spec](r, "spec")).Slot(r.Int("slot"))
	return json.Members("index", slot.Index, "offset", slot.Offset), err
}
