package infer

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/learn/profile"
)

// What is found at a place in nested rows. A path can be read only if each place on its way always holds the same.
const (
	holdsValue = 1 << iota
	holdsObject
	holdsList
	holdsTooMuch
)

// places knows what each column, and each object or list on the way to one, holds.
type places struct {
	names hashtable.Strings
	holds []int
}

func (p *places) add(name string, holds int) {
	at, added := p.names.Add([]byte(name))
	if added {
		p.holds = append(p.holds, 0)
	}
	p.holds[at] |= holds
}

// eachStep visits the places on the way to a path's end, with what the path needs there.
func eachStep(path string, visit func(place string, needs int)) {
	for i := range len(path) {
		if path[i] == '.' {
			visit(path[:i], holdsObject)
		} else if strings.HasPrefix(path[i:], "[]") {
			visit(path[:i], holdsList)
		}
	}
}

// readablePaths leaves out the objects, since the columns of their values stand for them, and the paths that cannot be read in every row.
func (d *draft) readablePaths(summaries []*profile.Summary, label *profile.Summary) []*profile.Summary {
	var all places
	for _, s := range summaries {
		if s.Traits&profile.Inside != 0 {
			eachStep(s.Name, all.add)
		}
		if s.Traits&(profile.Inside|profile.Followed) != 0 {
			all.add(s.Name, holdingsOf(s))
		}
	}
	var noted []string
	return slices.DeleteFunc(slices.Clone(summaries), func(s *profile.Summary) bool {
		isLeftOut := s.Traits&profile.Followed != 0 && s.Type == profile.Other
		if s.Traits&profile.Inside != 0 {
			eachStep(s.Name, func(place string, needs int) {
				holds := all.holds[all.names.Find([]byte(place))]
				if holds == needs || isLeftOut {
					return
				}
				isLeftOut = true
				if !slices.Contains(noted, place) {
					noted = append(noted, place)
					d.note(place, "%q %s: the values inside it are left out", place, whyUnreadable(holds))
				}
			})
		}
		return isLeftOut && s != label
	})
}

func holdingsOf(s *profile.Summary) (holds int) {
	lists := s.Items.Count()
	isPlainList := lists > 0 && !strings.Contains(s.Name, "[]")
	if isPlainList {
		holds |= holdsList
	}
	if s.Count > 0 || len(s.Tokens) > 0 {
		holds |= holdsValue
	}
	if s.Traits&profile.Followed != 0 && s.Rows-s.Missing > lists {
		holds |= holdsObject
	}
	if s.Traits&profile.Unfollowed != 0 {
		holds |= holdsTooMuch
	}
	return holds
}

func whyUnreadable(holds int) string {
	if holds&holdsTooMuch != 0 {
		return "has more keys or levels than are followed"
	}
	return "holds objects in some rows, and lists or plain values in others"
}

// isOfElements reports whether the column is a path through the elements of an array, such as cart[].price.
func (c *source) isOfElements() bool {
	return strings.Contains(c.Name, "[].") || strings.Contains(c.Name, "[][]")
}
