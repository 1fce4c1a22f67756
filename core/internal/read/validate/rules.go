package validate

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// check applies the rules of one severity to the values that are not missing.
func (r *Reader) check(rules *spec.Rules, warning bool) {
	out := &r.Out
	if (rules.Min != nil || rules.Max != nil || rules.Finite) && r.mayBeOutside(rules) {
		r.checkRange(rules, warning)
	}
	if rules.Values != nil {
		numbers := raw.Resize(&r.numbers, out.Len())
		unknown := rules.Values.FindAll(numbers, out)
		i := 0
		for range unknown {
			i += slices.Index(numbers[i:], -1)
			r.noteValue("values", warning, i, rules.ValuesText, nil)
			i++
		}
	}
	if !checksLength(rules) {
		return
	}
	for i := range out.Spans {
		n := utf8.RuneCount(out.Bytes(i))
		if n < rules.MinLength {
			r.noteValue("min_length", warning, i, "at least %s characters", rules.MinLength)
		} else if n > rules.MaxLength && rules.MaxLength >= 0 {
			r.noteValue("max_length", warning, i, "at most %s characters", rules.MaxLength)
		}
	}
}

func checksLength(rules *spec.Rules) bool { return rules.MinLength >= 0 || rules.MaxLength >= 0 }

// mayBeOutside is the quick test that spares most columns a look at each value.
func (r *Reader) mayBeOutside(rules *spec.Rules) bool {
	out := &r.Out
	switch out.Kind {
	case column.Float32:
		low := float32(-math.MaxFloat32)
		high := float32(math.MaxFloat32)
		if rules.Min != nil {
			low = max(low, rules.Min.F32[0])
		}
		if rules.Max != nil {
			high = min(high, rules.Max.F32[0])
		}
		return vector.Outside(out.F32, low, high)
	case column.Float64:
		low := -math.MaxFloat64
		high := math.MaxFloat64
		if rules.Min != nil {
			low = max(low, rules.Min.F64[0])
		}
		if rules.Max != nil {
			high = min(high, rules.Max.F64[0])
		}
		return vector.Outside(out.F64, low, high)
	}
	low := r.bounds.low
	high := r.bounds.high
	if rules.Min != nil {
		low = rules.Min.I64[0]
	}
	if rules.Max != nil {
		high = rules.Max.I64[0]
	}
	for _, n := range out.I64 {
		if uint64(n-low) > uint64(high-low) {
			return true
		}
	}
	return out.Kind == column.Uint64 && low < 0
}

func (r *Reader) checkRange(rules *spec.Rules, warning bool) {
	out := &r.Out
	for i := range out.Len() {
		switch {
		case rules.Finite && math.IsInf(out.Float(i), 0):
			r.noteValue("finite", warning, i, "a finite number", nil)
		case rules.Min != nil && less(out, i, rules.Min, 0):
			r.noteValue("min", warning, i, "at least %s", constant{rules.Min})
		case rules.Max != nil && less(rules.Max, 0, out, i):
			r.noteValue("max", warning, i, "at most %s", constant{rules.Max})
		}
	}
}

// constant words a bound, but only when an example needs it.
type constant struct{ *column.Column }

func (c constant) String() string { return spec.ValueOf(c.Column, 0).String() }

func less(a *column.Column, i int, b *column.Column, j int) bool {
	switch a.Kind {
	case column.Float32:
		return a.F32[i] < b.F32[j]
	case column.Float64:
		return a.F64[i] < b.F64[j]
	case column.Uint64:
		return uint64(a.I64[i]) < uint64(b.I64[j])
	}
	return a.I64[i] < b.I64[j]
}

// checkIDs checks a supplied feature, whose ids other ops will use as indexes.
func (r *Reader) checkIDs() {
	for i, id := range r.Out.I64 {
		if id < -1 || id >= r.Out.Buckets {
			r.noteValue("range", false, i, "an id from 0 to %d, or -1 for none", r.Out.Buckets-1)
			r.setMissing(i)
		}
	}
}

// checkItems checks the length of a list that is not missing.
func (r *Reader) checkItems(n, row int) {
	for i, rules := range [...]*spec.Rules{&r.in.Errors, &r.in.Warnings} {
		warning := i == 1
		switch {
		case !rules.Any || warning && !r.warnings:
		case n < rules.MinItems:
			r.noteLength("min_items", warning, row, n, fault.Sprintf("a list of at least %d", rules.MinItems))
		case n > rules.MaxItems && rules.MaxItems >= 0:
			r.noteLength("max_items", warning, row, n, fault.Sprintf("a list of at most %d", rules.MaxItems))
		}
	}
}

// noteValue takes what was expected as it stands, or as a format if it has an argument.
func (r *Reader) noteValue(rule string, warning bool, i int, expected string, arg any) {
	if r.isMissing(i) {
		return
	}
	if e := r.recorder.Note(r.subject, rule, warning, r.Out.RowOf(i)); e != nil {
		e.SetValue(&r.Out, i)
		e.Expected = expected
		if arg != nil {
			e.Expected = fault.Sprintf(expected, arg)
		}
	}
}

func (r *Reader) noteLength(rule string, warning bool, row, n int, expected string) {
	if e := r.recorder.Note(r.subject, rule, warning, row); e != nil {
		e.Value = batch.RawJSON(json.Of(n).String())
		e.Found = fault.Sprintf("a list of %d", n)
		e.Expected = expected
	}
}
