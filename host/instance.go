package host

import (
	"context"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/read/validate"
	"github.com/skewless/skewless/internal/json"
)

// backend is one engine, in the module or in this process. It serves one goroutine at a time.
type backend interface {
	// call runs a method. The attachments are the caller's.
	call(method string, args json.Value, payload []byte) (reply json.Value, attachments [][]byte, err error)
	// load returns the handle of a pipeline.
	load(v *version) (int, error)
	// feed and feedText append a session's results to out.
	feed(session int, step core.Step, rows int, chunk *batch.Chunk, out *results) error
	feedText(session int, step core.Step, text []byte, out *results) (used int, err error)
	// spent reports whether the engine has died, or holds far more memory than it needs.
	spent() bool
	close(ctx context.Context)
}

// results is what a session has given for a batch so far.
type results struct {
	buffers [][]byte
	report  *validate.Report // nil if no rule was broken
	rows    int              // that the session has been given
	done    bool
	layout  *layout // if the text has changed it
}

// fullReport returns the report, even if no rule was broken.
func (r *results) fullReport() validate.Report {
	if r.report == nil {
		return validate.Report{Rows: r.rows}
	}
	return *r.report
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
	handle   int
	sessions []*session // most recently opened last
}

// maxSessions is how many combinations of options and columns a pipeline keeps ready in an instance.
const maxSessions = 16

func handleOf(reply json.Value, key string) int {
	handle, _ := reply.Get(key).Int()
	return int(handle)
}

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
	if l := in.pipelines[v]; l != nil {
		handles := []int{l.handle}
		for _, s := range l.sessions {
			handles = append(handles, s.handle)
		}
		delete(in.pipelines, v)
		in.release(handles...)
	}
}

// release frees objects. It can fail only by killing the engine, which frees them too.
func (in *instance) release(handles ...int) {
	_, _, _ = in.call("release", json.Members("handles", handles), nil)
}

// sessionFor returns a pipeline's session for a method, its options and the form of a batch.
func (in *instance) sessionFor(v *version, method string, options json.Value, b Batch) (*session, error) {
	l, err := in.pipeline(v)
	if err != nil {
		return nil, err
	}
	for _, s := range l.sessions {
		if s.method == method && s.options == options.String() && s.suits(b) {
			return s, nil
		}
	}
	s, err := in.open(method, options.With("pipeline", l.handle), b)
	if err != nil {
		return nil, err
	}
	if len(l.sessions) == maxSessions {
		in.release(l.sessions[0].handle)
		l.sessions = l.sessions[1:]
	}
	s.options, l.sessions = options.String(), append(l.sessions, s)
	return s, nil
}
