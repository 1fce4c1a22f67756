package op

import (
	"github.com/skewless/skewless/core/internal/pipeline/expr"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// AppendMeaning writes the op and its parameters in a form that leaves out all that does not
// change its result: spelling, order, defaults, the names of operands, and used options of fit.
func (b *Builder) AppendMeaning(dst []byte) []byte {
	dst = append(dst, b.Def.Name...)
	for i, p := range b.Def.Params {
		if b.Def == exprDef && i == 0 {
			dst = expr.Parse(b.Get("expr")).AppendMeaning(dst)
			continue
		}
		if p.Type != Reference {
			dst = appendParam(dst, p, b.Fields.Get(p.Name).Value)
			continue
		}
		for _, at := range b.references[i] {
			dst = append(append(append(dst, ' '), p.Name...), json.Of(at).String()...)
		}
	}
	if b.Unfitted() {
		for _, p := range b.Def.FitParams {
			dst = appendParam(dst, p, b.Option(p.Name).Value)
		}
	}
	return dst
}

func appendParam(dst []byte, p Param, v json.Value) []byte {
	if !v.Exists() {
		return dst
	}
	before := len(dst)
	dst = append(append(append(dst, ' '), p.Name...), '=')
	start := len(dst)
	if n, ok := v.Int(); ok && p.Type == Integer {
		v = json.Of(n)
	}
	dst = spec.AppendCanonical(dst, v)
	if string(dst[start:]) == p.Default {
		return dst[:before]
	}
	return dst
}
