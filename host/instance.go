package host

import (
	"context"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
)

// backend is one engine, in the module or in this process. It serves one goroutine at a time.
type backend interface {
	// The attachments of a call are the caller's to keep.
	core.Caller
	load(v *version) (core.Handle, error)
	// feed and feedText append a session's results to out.
	feed(session core.Handle, step core.Step, rows int, chunk *batch.Chunk, out *results) error
	feedText(session core.Handle, step core.Step, piece []byte, size int, out *results) (used int, err error)
	// spent reports whether the engine has died, or holds far more memory than it needs.
	spent() bool
	close(ctx context.Context)
}

// instance is an engine, and what has been made in it.
type instance struct {
	backend
	pipelines map[*version]*loaded
	unloading []*version // closed while the instance was busy; guarded by the runtime's lock
	chunker   recordChunker
}

// loaded is a pipeline in one instance.
type loaded struct {
	handle   core.Handle
	sessions []*session // the most recently opened is last
}

// maxSessions is how many combinations of options and columns a pipeline keeps ready in an instance.
const maxSessions = 16

func (in *instance) pipeline(v *version) (*loaded, error) {
	if l := in.pipelines[v]; l != nil {
		return l, nil
	}
	handle, err := in.load(v)
	if err != nil {
		return nil, err
	}
	in.pipelines[v] = &loaded{handle: handle}
	return in.pipelines[v], nil
}

func (in *instance) unload(v *version) {
	l := in.pipelines[v]
	if l == nil {
		return
	}
	handles := []core.Handle{l.handle}
	for _, s := range l.sessions {
		handles = append(handles, s.handle)
	}
	delete(in.pipelines, v)
	in.release(handles...)
}

// died reports whether the engine was a module, and has trapped.
func (in *instance) died() bool {
	g, inModule := in.backend.(*guest)
	return inModule && g.dead
}

// release frees objects. It can fail only by killing the engine, which frees them too.
func (in *instance) release(handles ...core.Handle) {
	_, _, _ = core.Ask(in, &core.ReleaseRequest{Handles: handles}, nil)
}

// purpose is what a pipeline's session is for.
type purpose uint8

const (
	transforming purpose = iota
	validating
	makingTensors
)

func (p purpose) request(pipeline core.Handle, options core.CallOptions) core.Request[core.SessionReply] {
	if p == validating {
		return &core.ValidateRequest{Pipeline: pipeline, CallOptions: options}
	}
	return &core.TransformRequest{Pipeline: pipeline, CallOptions: options, Tensors: p == makingTensors}
}

// sessionFor returns a pipeline's session for a purpose, the options of a call and the form of a batch.
func (in *instance) sessionFor(v *version, purpose purpose, call *callSettings, b *Batch) (*session, error) {
	l, err := in.pipeline(v)
	if err != nil {
		return nil, err
	}
	for _, s := range l.sessions {
		if s.purpose == purpose && s.key == call.key && s.suits(b) {
			return s, nil
		}
	}
	s, err := in.open(purpose.request(l.handle, call.CallOptions), b)
	if err != nil {
		return nil, err
	}
	if len(l.sessions) == maxSessions {
		in.release(l.sessions[0].handle)
		l.sessions = l.sessions[1:]
	}
	s.purpose = purpose
	s.key = call.key
	l.sessions = append(l.sessions, s)
	return s, nil
}
