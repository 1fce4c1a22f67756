package sklearn

import (
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// step is a fitted estimator at its place in the source.
type step struct {
	*mapper
	json.Value
	path, class    string
	params, fitted json.Value
	sharesInput    bool // A later member of a FeatureUnion is given the same matrix.
}

func (m *mapper) newStep(v json.Value, path string) *step {
	s := &step{mapper: m, Value: v, path: path, class: v.Get("class").Text(), params: v.Get("params"), fitted: v.Get("fitted")}
	if v.Kind() == json.String {
		s.class = v.Text() // An object that is no estimator is described by its name.
	}
	return s
}

// child returns a step inside this one, whose path is spelled as set_params takes it.
func (s *step) child(name string, v json.Value) *step {
	child := s.newStep(v, strings.TrimPrefix(s.path+"__"+name, "__"))
	child.sharesInput = s.sharesInput
	return child
}

func (s *step) place() string {
	if s.path == "" {
		return s.class
	}
	return s.path + " (" + s.class + ")"
}

func (s *step) refuse(what, instead string) {
	s.refused = true
	s.Refuse(s.place(), what, instead)
}

// mismatch refuses what the step is given, unless that may only follow from an earlier refusal.
func (s *step) mismatch(what, instead string) {
	if !s.refused {
		s.refuse(what, instead)
	}
}

func (s *step) malformed(attribute string) {
	s.refuse(fault.Sprintf("%s is absent or malformed", attribute), "Fit it, and export it again.")
}

// refuseOption refuses the value that a parameter has.
func (s *step) refuseOption(name, instead string) {
	s.refuse(fault.Sprintf("%s=%s is not supported", name, s.params.Get(name).Describe()), instead)
}

// choice returns a parameter, and refuses it unless it is one of the choices. None is spelled "".
func (s *step) choice(name string, choices ...string) string {
	given := s.params.Get(name)
	for _, choice := range choices {
		if given.Text() == choice && (choice != "" || !given.Exists()) {
			return choice
		}
	}
	s.refuseOption(name, "Use "+strings.ReplaceAll(`"`+strings.Join(choices, `" or "`)+`"`, `""`, "None")+".")
	return choices[0]
}

// mostColumns bounds what an import allocates for a width that a file states, but does not back with data.
const mostColumns = 1 << 22

func (s *step) count(v json.Value, name string) int {
	n, ok := v.Int()
	if !ok || n < 0 || n > core.MaxWidth {
		s.malformed(name)
		return 0
	}
	return int(n)
}

// list returns the n items of a fitted attribute.
func (s *step) list(name string, n int) []json.Value {
	items := s.fitted.Get(name).Items()
	if len(items) != n {
		s.malformed(name)
		return make([]json.Value, min(n, mostColumns))
	}
	return items
}

func (s *step) floats(name string, n int) []float64 { return s.numbers(name, s.list(name, n)) }

func (s *step) numbers(name string, items []json.Value) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		var ok bool
		values[i], ok = item.Float()
		if !ok {
			s.malformed(name)
			break
		}
	}
	return values
}
