package host

import (
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// Into writes an output's values at the start of a slice, in place of new memory. The result's values are that part of the slice.
// Its type must be the output's, with int64 for a timestamp, and it must be long enough. The call may
// change any of its elements, even if it fails.
func Into[T float32 | float64 | int32 | int64 | uint64 | bool](output string, values []T) CallOption {
	return func(s *callSettings) {
		s.into = append(s.into, destination{output: output, element: nameOf[T](), size: raw.SizeOf[T](), memory: raw.Cast[byte](values)})
	}
}

func nameOf[T any]() string {
	switch any((*T)(nil)).(type) {
	case *float32:
		return "float32"
	case *float64:
		return "float64"
	case *int32:
		return "int32"
	case *int64:
		return "int64"
	case *uint64:
		return "uint64"
	}
	return "bool"
}

// destination is a slice that the caller has given for an output.
type destination struct {
	output  string
	element string // the name of its elements' type
	size    int    // of an element, in bytes
	memory  []byte
}

// elementOf names the Go type of an output's values.
func elementOf(out *core.OutputLayout) string {
	if out.Type == "timestamp" {
		return "int64"
	}
	return out.Type
}

// outputIn returns the output that the destination is for, if it can take its values.
func (d *destination) outputIn(l *layout) (*core.OutputLayout, error) {
	for i := range l.Outputs {
		out := &l.Outputs[i]
		switch {
		case out.Name != d.output || out.Type == "string":
		case elementOf(out) != d.element:
			return nil, fault.New(CodeUsage, "the slice given for %q is a []%s, expected a []%s", d.output, d.element, elementOf(out))
		default:
			return out, nil
		}
	}
	return nil, fault.New(CodeUsage, "Into names %q, which is not an output of numbers", d.output)
}

// adopt moves a buffer into the destination, if it is not there already. That must have room for it.
func (d *destination) adopt(buffer *[]byte) {
	if raw.Address(*buffer) != raw.Address(d.memory) {
		*buffer = append(d.memory[:0], *buffer...)
	}
}

// useDestinations has the outputs written straight into the caller's slices, where those seem long enough for that many rows.
func (r *results) useDestinations(l *layout, rows int) {
	for i := range r.into {
		d := &r.into[i]
		out, err := d.outputIn(l)
		if err != nil {
			continue // fillDestinations reports it.
		}
		values := &r.buffers[out.Buffers.Values]
		if len(d.memory) >= max(len(*values), rows*out.RowBytes) {
			d.adopt(values)
		}
	}
}

// fillDestinations ends a call by copying the outputs that were written elsewhere.
func (r *results) fillDestinations(l *layout) error {
	for i := range r.into {
		d := &r.into[i]
		out, err := d.outputIn(l)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(r.into[:i], func(earlier destination) bool { return earlier.output == d.output }) {
			return fault.New(CodeUsage, "Into names %q twice", d.output)
		}
		values := &r.buffers[out.Buffers.Values]
		if len(*values) > len(d.memory) {
			return fault.New(CodeUsage, "the slice given for %q has %d elements, expected at least %d", d.output, len(d.memory)/d.size, len(*values)/d.size)
		}
		d.adopt(values)
	}
	return nil
}
