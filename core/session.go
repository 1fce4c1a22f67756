package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/read/decode"
	"github.com/skewless/skewless/internal/json"
)

// Job is work that is done on whole batches, such as transforming or collecting them.
type Job interface {
	batch.Consumer
	// Begin starts a batch of that many rows, or 0 if that is not known. If the last batch
	// did not end, it was refused or abandoned, and must leave no trace.
	Begin(rows int) error
	// End finishes a batch. Its reply may be nil.
	End() (Reply, error)
}

// Reply is what a job says of a batch, such as a report. It becomes JSON only to leave the module.
type Reply interface{ JSON() json.Value }

// producer is a job that has bulk results.
type producer interface {
	// Layout describes the buffers, for the columns last selected.
	Layout() json.Value
	// Buffers returns the same slice for as long as the layout stays the same.
	Buffers() []*[]byte
	ConsumeContext(chunk *batch.Chunk)
}

// Session feeds batches to a job: chunks whose columns were selected beforehand, or else text.
type Session struct {
	job      Job
	producer producer // the job, if it is one
	decoder  *decode.Decoder
	expected []string
	limits   limit.Limits
	columns  int // that a chunk has
	counting bool
	selected bool // columns have been

	// Replanned is set when text has led to another layout. Layout clears it.
	Replanned bool
	// Rows counts those of the batch so far.
	Rows int
}

// Step says where in a batch a feed falls.
type Step uint32

// The flags of a step.
const (
	Begin   Step = 1 << iota // it starts the batch
	End                      // nothing follows it
	Context                  // the chunk is the batch's context
	// Count, with Begin, makes a batch of text only count its rows, and fail if their outputs would pass the limit.
	// A host does that first when the text looks too long, so that the refusal comes before the memory is taken.
	Count
)

// open makes a session of a job, and is the reply of a method that starts one. Expected names the
// columns that the job knows, if any, by which a text file's header is recognised.
func (r *Request) open(job Job, expected []string, limits limit.Limits) (json.Value, error) {
	s := &Session{job: job, expected: expected, limits: limits}
	s.producer, _ = job.(producer)
	return json.Members("session", r.Engine.Keep(s)), nil
}

var sessionMethods = []method{
	{"release", release},
	{"select", func(r *Request) (json.Value, error) {
		s := object[*Session](r, "session")
		reads, err := watcher{s.job, s}.Select(r.Args.Get("names").Texts(), r.Args.Get("keyed").True())
		if err != nil {
			return json.Value{}, err
		}
		return json.Members("reads", reads, "chunkRows", s.job.ChunkRows(), "layout", s.Layout()), nil
	}},
	{"wants", func(r *Request) (json.Value, error) {
		s := object[*Session](r, "session")
		var wanted []string
		for _, name := range r.Args.Get("names").Texts() {
			if s.job.Wants(name) {
				wanted = append(wanted, name)
			}
		}
		return json.Of(wanted), nil
	}},
	{"decode", func(r *Request) (json.Value, error) {
		s := object[*Session](r, "session")
		options, err := decode.ParseOptions(r.Args.Get("options"))
		if err != nil {
			return json.Value{}, err
		}
		options.Expected = s.expected
		options.Limits = s.limits
		s.decoder = decode.New(options, watcher{s.job, s})
		return json.Members(), nil
	}},
}

// watcher lets a session see what its decoder does.
type watcher struct {
	Job
	session *Session
}

func (w watcher) Select(names []string, keyed bool) ([]string, error) {
	before := w.session.Buffers()
	reads, err := w.Job.Select(names, keyed)
	if err == nil {
		w.session.columns = len(reads)
		w.session.selected = true
	}
	if after := w.session.Buffers(); len(after) > 0 && (len(before) == 0 || &before[0] != &after[0]) {
		w.session.Replanned = true
	}
	return reads, err
}

func (w watcher) Consume(chunk *batch.Chunk) error {
	w.session.Rows += chunk.Rows
	if w.session.counting {
		return w.Begin(w.session.Rows)
	}
	return w.Job.Consume(chunk)
}

// Layout describes the buffers, or is absent if the job has none.
func (s *Session) Layout() json.Value {
	s.Replanned = false
	if s.producer == nil {
		return json.Value{}
	}
	return s.producer.Layout()
}

// Buffers returns what the job appends its results to. Between feeds the host may empty them or give them room.
func (s *Session) Buffers() []*[]byte {
	if s.producer == nil {
		return nil
	}
	return s.producer.Buffers()
}

// Feed gives the job a chunk of a batch of that many rows. It returns the job's reply when the batch ends.
func (s *Session) Feed(step Step, rows int, chunk *batch.Chunk) (reply Reply, err error) {
	defer func() {
		if r := recover(); r != nil || err != nil {
			err = s.blame(chunk, failureOf(r, err))
		}
	}()
	switch {
	case step&Context != 0 && s.producer == nil:
		return reply, fault.New(fault.Usage, "this session takes no context")
	case step&Context == 0 && !s.selected:
		return reply, fault.New(fault.Usage, "no columns have been selected")
	case chunk.Rows > batch.ChunkRows && chunk.Rows > s.job.ChunkRows():
		return reply, fault.New(fault.Usage, "a chunk has %d rows, expected at most %d", chunk.Rows, s.job.ChunkRows())
	}
	if err := chunk.CheckLists(); err != nil {
		return reply, err
	}
	if step&Begin != 0 {
		if err := s.begin(step, rows); err != nil {
			return reply, err
		}
	}
	if step&Context != 0 {
		s.producer.ConsumeContext(chunk)
	} else if chunk.Rows > 0 {
		s.Rows += chunk.Rows
		err = s.job.Consume(chunk)
	}
	if err != nil || step&End == 0 {
		return reply, err
	}
	return s.job.End()
}

// blame tells a malformed chunk from a bug. Reads are checked as they are made, so the cause of one that fails is sought only then.
func (s *Session) blame(chunk *batch.Chunk, failure *Failure) *Failure {
	if failure.Fault.Code == fault.Internal {
		if err := chunk.Check(s.columns); err != nil {
			return AsFailure(err)
		}
	}
	return failure
}

func (s *Session) begin(step Step, rows int) error {
	s.Rows = 0
	s.counting = step&Count != 0
	if s.decoder != nil {
		s.decoder.Reset()
	}
	return s.job.Begin(rows)
}

// FeedText gives the job the rows at the start of some text, and returns the bytes that it used: the next
// feed starts with the rest. It stops after a few chunks, so that the host can take their results.
// If it used nothing and the batch is not done, it needs more text.
func (s *Session) FeedText(step Step, text []byte) (used int, done bool, reply Reply, err error) {
	const enoughText, enoughResults = 256 << 10, 64 << 10
	defer guard(&err)
	if s.decoder == nil {
		return 0, false, reply, fault.New(fault.Usage, "this session does not read text")
	}
	if step&Begin != 0 {
		if err := s.begin(step, 0); err != nil {
			return 0, false, reply, err
		}
	}
	for before := s.buffered(); used < enoughText && s.buffered()-before < enoughResults; {
		n, done, err := s.decoder.Step(text[used:], step&End != 0)
		used += n
		if done && err == nil && !s.counting {
			reply, err = s.job.End()
		}
		if done || err != nil || n == 0 {
			return used, done, reply, err
		}
	}
	return used, false, reply, nil
}

func (s *Session) buffered() (bytes int) {
	for _, buffer := range s.Buffers() {
		bytes += len(*buffer)
	}
	return bytes
}
