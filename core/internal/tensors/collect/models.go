package collect

import (
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/raw"
)

// models finds a model by its name. A Go map would add its own code to the module.
type models struct {
	names   hashtable.Strings
	all     []*model // They are in the order of their names' numbers. One that was dropped is nil.
	dropped int
}

func (m *models) get(name string) *model {
	if i := m.names.Find(raw.ViewBytes(name)); i >= 0 {
		return m.all[i]
	}
	return nil
}

func (m *models) put(name []byte, added *model) {
	if i, isNew := m.names.Add(name); isNew {
		m.all = append(m.all, added)
	} else {
		m.all[i] = added
	}
}

// drop frees the names too, once they may be half of all.
func (m *models) drop(name string) {
	m.put(raw.ViewBytes(name), nil)
	m.dropped++
	if 2*m.dropped < len(m.all) {
		return
	}
	var kept models
	for i, one := range m.all {
		if one != nil {
			kept.put(m.names.Bytes(i), one)
		}
	}
	*m = kept
}

type model struct {
	features []*feature        // They are in the order in which they were first given.
	names    hashtable.Strings // A name's number is its feature's index.
}

func (m *model) feature(name string) *feature {
	if i := m.names.Find(raw.ViewBytes(name)); i >= 0 {
		return m.features[i]
	}
	return nil
}

func (m *model) add(f *feature) {
	m.names.Add(raw.ViewBytes(f.name))
	m.features = append(m.features, f)
}

// keep drops all features but the first n.
func (m *model) keep(n int) {
	if n >= len(m.features) {
		return
	}
	kept := m.features[:n]
	*m = model{}
	for _, f := range kept {
		m.add(f)
	}
}
