package skewbeam

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/learn/fit"
	"github.com/skewless/skewless/core/inside/pipeline/graph"
)

func init() {
	beam.RegisterType(reflect.TypeFor[pass]())
	register.DoFn3x1[string, pass, func(pass), error](&passFn{})
	register.Emitter1[pass]()
	register.Function2x2(mergePasses)
	register.Function2x2(advance)
	register.Function1x2(fittedText)
}

// FitOptions say how to fit.
type FitOptions struct {
	SkipInvalid bool // leave out invalid rows, rather than fail the job
	Statistics  bool // have the pipeline carry the statistics of its inputs
}

// Fit returns a PCollection of one string: the pipeline file that "skewless fit" writes for the same rows.
// Each pass over them is a ParDo and a Combine. A fault in the spec is an error at once.
func Fit(s beam.Scope, spec string, rows beam.PCollection, format Format, o FitOptions) (beam.PCollection, error) {
	first := pass{Text: spec, Options: o}
	if _, err := first.open(); err != nil {
		return beam.PCollection{}, err
	}
	p, err := graph.Load(spec, limit.Default)
	if err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("skewless.Fit")
	current := beam.Create(s, first)
	for i := range mostPasses(p) {
		s := s.Scope(fmt.Sprint("pass ", i+1))
		parts := beam.ParDo(s, &passFn{Format: format}, rows, beam.SideInput{Input: current})
		current = beam.ParDo(s, advance, beam.Combine(s, mergePasses, beam.Flatten(s, parts, current)))
	}
	return beam.ParDo(s, fittedText, current), nil
}

// mostPasses bounds a fit's passes, since a job's graph is made before any data is seen.
// A feature that counts values may need up to three. A pass that turns out to be spare does no work.
func mostPasses(p *graph.Pipeline) int {
	passes := map[*graph.Node]int{}
	most := 1
	var until func(n *graph.Node) int
	until = func(n *graph.Node) int {
		if known, ok := passes[n]; ok || n.Builder == nil {
			return known
		}
		total := 0
		for _, parent := range n.Parents {
			total = max(total, until(parent))
		}
		if n.Builder.Unfitted() {
			total++
			if !slices.Contains([]string{"standardize", "rescale", "bucketize"}, n.Builder.Def.Name) {
				total++
			}
			if n.Builder.Get("fit").Get("min_count").Exists() {
				total++
			}
		}
		passes[n] = total
		return total
	}
	for _, n := range p.Nodes {
		most = max(most, until(n))
	}
	return most
}

// pass is a fit between workers: the pipeline so far, and what has been gathered for it.
type pass struct {
	Text    string
	Options FitOptions
	State   []byte
	Done    bool
}

func (p pass) open() (*fit.Fit, error) {
	f, err := fit.New(p.Text, fit.Options{SkipInvalid: p.Options.SkipInvalid, Statistics: p.Options.Statistics, Limits: limit.Default})
	if err != nil || len(p.State) == 0 {
		return f, err
	}
	return f, f.MergeState(p.State)
}

func save(f *fit.Fit) pass {
	o := f.WorkerOptions()
	return pass{f.Text(), FitOptions{o.SkipInvalid, o.Statistics}, f.AppendState(nil), f.Done()}
}

// passFn emits what each bundle adds to a pass.
type passFn struct {
	Format Format

	rows buffer
	fit  *fit.Fit
}

func (fn *passFn) StartBundle(_ pass, _ func(pass)) {
	fn.rows = buffer{format: fn.Format}
	fn.fit = nil
}

func (fn *passFn) ProcessElement(row string, start pass, _ func(pass)) (err error) {
	if fn.fit == nil && !start.Done {
		fn.fit, err = start.open()
	}
	if start.Done || err != nil || !fn.rows.add(row) {
		return err
	}
	return fn.flush()
}

func (fn *passFn) flush() error {
	block, err := fn.rows.take(fn.fit.Columns())
	if block == nil || err != nil {
		return err
	}
	if err := errors.Join(fn.fit.Begin(), block.Feed(fn.fit)); err != nil {
		return err
	}
	_, err = fn.fit.End()
	return unplaced(err)
}

func (fn *passFn) FinishBundle(_ pass, emit func(pass)) error {
	if fn.fit == nil {
		return nil
	}
	if err := fn.flush(); err != nil {
		return err
	}
	emit(save(fn.fit))
	return nil
}

func mergePasses(a, b pass) (pass, error) {
	f, err := a.open()
	if err == nil && len(b.State) > 0 {
		err = f.MergeState(b.State)
	}
	if err != nil {
		return pass{}, err
	}
	return save(f), nil
}

func advance(ctx context.Context, p pass) (pass, error) {
	if p.Done {
		return p, nil
	}
	f, err := p.open()
	if err == nil {
		err = f.Advance()
	}
	if err != nil {
		return pass{}, err
	}
	for _, note := range f.Notes {
		log.Warn(ctx, note.Get("message").Text())
	}
	return save(f), nil
}

func fittedText(p pass) (string, error) {
	if !p.Done {
		return "", errors.New("skewless: the fit needs more passes than were planned")
	}
	return p.Text, nil
}
