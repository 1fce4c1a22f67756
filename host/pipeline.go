// Package host runs skewless pipelines in Go, on Arrow records or plain data. By default the core runs as
// the WebAssembly module, in wazero, with no access to files or the network; [Native] runs it in process.
package host

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/raw"
	"github.com/skewless/skewless/internal/zones"
)

// Pipeline is a loaded pipeline. It is safe for concurrent use.
type Pipeline struct {
	runtime     *Runtime
	ownsRuntime bool
	limits      Limits
	current     atomic.Pointer[version] // nil once it is closed
}

// version is one text of a pipeline, which each instance loads when it first needs it.
type version struct {
	text   []byte
	limits Limits
	parsed atomic.Pointer[core.Pipeline] // what native instances share

	inUse   sync.RWMutex // calls hold it for reading
	retired bool
}

// Load reads a pipeline file. Pipelines loaded with no other options than [Native] and
// [WithLimits] share one runtime; [NewRuntime] makes one of your own.
func Load(ctx context.Context, spec []byte, options ...Option) (*Pipeline, error) {
	s := settingsOf(options)
	rt, owned, err := runtimeFor(ctx, s)
	if err != nil {
		return nil, err
	}
	p, err := rt.load(ctx, spec, s.limits)
	if err == nil {
		p.ownsRuntime = owned
	} else if owned {
		_ = rt.Close(ctx) // the first error is the one to report
	}
	return p, err
}

// Load reads a pipeline file into the runtime.
func (rt *Runtime) Load(ctx context.Context, spec []byte) (*Pipeline, error) {
	return rt.load(ctx, spec, rt.limits)
}

func (rt *Runtime) load(ctx context.Context, spec []byte, limits Limits) (*Pipeline, error) {
	p := &Pipeline{runtime: rt, limits: limits}
	v, err := p.newVersion(ctx, spec)
	if err != nil {
		return nil, err
	}
	p.current.Store(v)
	return p, nil
}

func (p *Pipeline) newVersion(ctx context.Context, spec []byte) (*version, error) {
	if err := p.limits.CheckSpec(len(spec)); err != nil {
		return nil, err
	}
	spec, err := zones.Embed(spec)
	if err != nil {
		return nil, err
	}
	v := &version{text: slices.Clone(spec), limits: p.limits}
	return v, p.runtime.with(ctx, func(in *instance) error {
		_, err := in.pipeline(v)
		return err
	})
}

// ReloadOption changes what [Pipeline.Reload] accepts.
type ReloadOption func(*reloadSettings)

type reloadSettings struct{ expectsNewSlots bool }

// ExpectNewSlots lets a reload change the slots of the outputs, for when the model that takes them changes too.
func ExpectNewSlots() ReloadOption { return func(s *reloadSettings) { s.expectsNewSlots = true } }

// Reload replaces the pipeline while it serves. Each call uses the old one or the new one throughout,
// and none fails because of it. The old one stays if the new one does not load, or if an output has
// other slots than before, which a model would misread. [ExpectNewSlots] allows that.
func (p *Pipeline) Reload(ctx context.Context, spec []byte, options ...ReloadOption) error {
	var settings reloadSettings
	for _, option := range options {
		option(&settings)
	}
	next, err := p.newVersion(ctx, spec)
	if err != nil {
		return err
	}
	for {
		var old *version
		err := p.with(ctx, func(in *instance, current *version) error {
			old = current
			if settings.expectsNewSlots {
				return nil
			}
			return in.checkSlots(old, next)
		})
		if err != nil {
			p.retire(ctx, next)
			return err
		}
		if p.current.CompareAndSwap(old, next) {
			p.retire(ctx, old)
			return nil
		}
	}
}

func (in *instance) checkSlots(old, next *version) error {
	before, err := in.pipeline(old)
	if err != nil {
		return err
	}
	after, err := in.pipeline(next)
	if err != nil {
		return err
	}
	_, _, err = core.Ask(in, &core.CheckSlotsRequest{Old: before.handle, New: after.handle}, nil)
	return err
}

// Close waits for calls in flight, then frees the pipeline. Closing it again does nothing.
func (p *Pipeline) Close(ctx context.Context) error {
	if v := p.current.Swap(nil); v != nil {
		p.retire(ctx, v)
		if p.ownsRuntime {
			return p.runtime.Close(ctx)
		}
	}
	return nil
}

func (p *Pipeline) retire(ctx context.Context, v *version) {
	v.inUse.Lock()
	v.retired = true
	v.inUse.Unlock()
	p.runtime.forget(ctx, v)
}

// with lends work an instance, and a version that stays loaded meanwhile.
func (p *Pipeline) with(ctx context.Context, work func(*instance, *version) error) error {
	for {
		v := p.current.Load()
		if v == nil {
			return ErrClosed
		}
		// Only a version that has been replaced is ever locked, so failing here means there is a newer one.
		if !v.inUse.TryRLock() {
			continue
		}
		if !v.retired {
			defer v.inUse.RUnlock()
			return p.runtime.with(ctx, func(in *instance) error { return work(in, v) })
		}
		v.inUse.RUnlock()
	}
}

// ask sends the request that is made for the pipeline's handle.
func ask[Reply any](ctx context.Context, p *Pipeline, request func(pipeline core.Handle) core.Request[Reply]) (reply *Reply, err error) {
	err = p.with(ctx, func(in *instance, v *version) error {
		l, err := in.pipeline(v)
		if err != nil {
			return err
		}
		reply, _, err = core.Ask(in, request(l.handle), nil)
		return err
	})
	return reply, err
}

// run takes a batch through a session, and lets read look at the results.
func (p *Pipeline) run(ctx context.Context, purpose purpose, b Batch, options []CallOption, read func(*layout, *results)) error {
	if err := b.check(); err != nil {
		return err
	}
	call, err := callSettingsOf(options)
	if err != nil {
		return err
	}
	defer call.release()
	if call.envelope != "" {
		if !b.isText || b.options.Format != core.JSONLines {
			return &Error{Code: CodeUsage, Message: "only JSON and Go values have an envelope"}
		}
		b.options.Envelope = call.envelope
	}
	isRetry := false
	return p.with(ctx, func(in *instance, v *version) error {
		s, err := in.sessionFor(v, purpose, call, &b)
		if err != nil {
			return err
		}
		out := &s.out
		defer out.forget()
		if purpose != validating {
			out.into = call.into
		}
		// If an instance has died, the memory that helpers took may have been the cause.
		if split := p.runtime.splitFor(v, s, call, b.record); split != nil && !isRetry {
			isRetry = true
			err = split.run(ctx, in, s)
		} else {
			err = in.run(ctx, s, &b, call.contextRow)
		}
		if err != nil {
			return err
		}
		if err := out.fillDestinations(s.layout); err != nil {
			return err
		}
		if call.SkipInvalid && purpose != validating {
			keepValidRows(s.layout, out, call.kept)
		}
		read(s.layout, out)
		return nil
	})
}

// keepValidRows has the results count only the rows that were not skipped, and lists those in *kept.
func keepValidRows(l *layout, out *results, kept *[]int32) {
	indexes := raw.Cast[int32](out.buffers[l.Marks])
	out.rows = len(indexes)
	if kept != nil {
		*kept = indexes
	}
}

// Validate checks a record against every rule. Broken rules are in the report, and are not an error.
func (p *Pipeline) Validate(ctx context.Context, record arrow.Record, options ...CallOption) (*Report, error) {
	return p.ValidateBatch(ctx, Record(record), options...)
}

// ValidateBatch is [Pipeline.Validate] for any form of batch.
func (p *Pipeline) ValidateBatch(ctx context.Context, b Batch, options ...CallOption) (report *Report, err error) {
	err = p.run(ctx, validating, b, options, func(l *layout, out *results) {
		report = out.report
		if report == nil {
			report = &Report{Rows: out.rows}
		}
		report.Valid = raw.Cast[bool](out.buffers[l.Marks])
	})
	return report, err
}

// Transform computes the outputs of a record, as a record that is the caller's to release. Later calls reuse
// its memory once it, and every array and slice retained from it, has been released.
// If a row breaks a rule that is an error, it fails with an [*InvalidError], unless told to [SkipInvalid].
//
// A scalar output is a primitive column, a vector a fixed-size list, and a ragged one a list.
// A sparse one is a struct of the lists "indices" and "values".
func (p *Pipeline) Transform(ctx context.Context, record arrow.Record, options ...CallOption) (features arrow.Record, err error) {
	var failed error
	err = p.run(ctx, transforming, Record(record), options, func(l *layout, out *results) {
		features, failed = l.record(out.buffers, out.rows, len(out.into) == 0)
	})
	if err != nil {
		return nil, err
	}
	return features, failed
}

// TransformBatch is [Pipeline.Transform] for any form of batch. Its results are plain slices.
func (p *Pipeline) TransformBatch(ctx context.Context, b Batch, options ...CallOption) (*Features, error) {
	return p.features(ctx, transforming, b, options)
}

func (p *Pipeline) features(ctx context.Context, purpose purpose, b Batch, options []CallOption) (features *Features, err error) {
	err = p.run(ctx, purpose, b, options, func(l *layout, out *results) {
		features = &Features{layout: l, Rows: out.rows, Report: out.report, ownsBuffers: len(out.into) == 0}
		features.buffers = append(features.few[:0], out.buffers...)
	})
	return features, err
}
