package host

import (
	"context"
	"errors"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
)

// session is a job in an engine, set up for one form of batch.
type session struct {
	handle  core.Handle
	purpose purpose
	key     string  // of the options that it was opened with
	layout  *layout // nil if it has no outputs
	out     results

	// A session of records has these.
	schema    *arrow.Schema // of the last record
	reads     selection
	chunkRows int

	decoding core.RawJSON // the options that it reads text with
}

// open starts a job for batches like b.
func (in *instance) open(request core.Request[core.SessionReply], b *Batch) (*session, error) {
	reply, _, err := core.Ask(in, request, nil)
	if err != nil {
		return nil, err
	}
	s := &session{handle: reply.Session}
	if b.record != nil {
		if err := in.selectColumns(s, b.record.Schema()); err != nil {
			in.release(s.handle)
			return nil, err
		}
	}
	return s, nil
}

func (in *instance) selectColumns(s *session, schema *arrow.Schema) error {
	offered := leavesOf(schema)
	reply, _, err := core.Ask(in, &core.SelectRequest{Session: s.handle, Names: offered.names(), Zones: offered.zones()}, nil)
	if err != nil {
		return err
	}
	s.reads, err = offered.choose(reply.Reads)
	if err != nil {
		return err
	}
	s.schema = schema
	s.chunkRows = reply.ChunkRows
	s.layout = newLayout(reply.Layout)
	return nil
}

// suits reports whether the session can take a batch: text, or a record with the same columns as its last.
func (s *session) suits(b *Batch) bool {
	if b.record == nil || s.schema == nil {
		return b.record == nil && s.schema == nil
	}
	schema := b.record.Schema()
	if schema != s.schema && !haveSameLeaves(schema, s.schema) {
		return false
	}
	s.schema = schema
	return true
}

// run takes a batch through a session, after its context if it has one. It leaves the results in s.out.
func (in *instance) run(ctx context.Context, s *session, b *Batch, context *batch.Chunk) error {
	if b.record != nil {
		return in.runRecord(ctx, s, b.record, context)
	}
	if err := in.decodeWith(s, &b.options); err != nil {
		return err
	}
	for step := core.Begin; ; step |= core.Again {
		err := in.runText(ctx, s, step, b.text, context)
		if err != nil || s.out.state == core.TextDone {
			return err
		}
	}
}

func (in *instance) decodeWith(s *session, options *TextOptions) error {
	key := options.JSON()
	if key == s.decoding {
		return nil
	}
	if _, _, err := core.Ask(in, &core.DecodeRequest{Session: s.handle, Options: *options}, nil); err != nil {
		return err
	}
	s.decoding = key
	return nil
}

// begin starts a batch with a feed of its own, which is its context if it has one.
func (in *instance) begin(s *session, step core.Step, rows int, context *batch.Chunk) error {
	if context == nil {
		return in.feed(s.handle, step, rows, &batch.Chunk{}, &s.out)
	}
	return in.feed(s.handle, step|core.Context, rows, context, &s.out)
}

func (in *instance) runRecord(ctx context.Context, s *session, record arrow.Record, context *batch.Chunk) error {
	defer in.chunker.forget()
	rows := int(record.NumRows())
	step := core.Begin
	// A long or wide batch begins by itself, so that its size is checked before room is made for its results.
	isLarge := rows > s.chunkRows || rows > 0 && s.chunkRows == 1
	if context != nil || isLarge {
		if err := in.begin(s, step, rows, context); err != nil {
			return err
		}
		step = 0
	}
	s.layout.reserve(&s.out, rows)
	if err := in.chunker.start(record, &s.reads); err != nil {
		return err
	}
	for done := 0; ; step = 0 {
		chunk, err := in.chunker.chunk(done, min(done+s.chunkRows, rows))
		if err != nil {
			return err
		}
		done += chunk.Rows
		if done == rows {
			return in.feed(s.handle, step|core.End, rows, chunk, &s.out)
		}
		if err := in.feed(s.handle, step, rows, chunk, &s.out); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		s.out.anticipate(done, rows)
	}
}

// textWindow is how much text is given to an engine at once, unless a row is longer.
const textWindow = 256 << 10

// widened returns the size of window that follows one which a row has outgrown. Past a few steps it goes straight
// to the default limit on a row, since the module's memory is copied each time that it grows.
func widened(window int) int {
	pastLongestRow := batch.DefaultLimits.RecordBytes + 64
	if window < 4*textWindow {
		return 2 * window
	}
	return max(2*window, pastLongestRow)
}

// runText feeds a text until the engine has read it, or asks for it again.
func (in *instance) runText(ctx context.Context, s *session, step core.Step, text []byte, context *batch.Chunk) error {
	out := &s.out
	clear(out.buffers)
	if context != nil {
		if err := in.begin(s, step, 0, context); err != nil {
			return err
		}
		step = 0
	}
	size := len(text)
	for window := textWindow; ; step = 0 {
		if len(text) <= window {
			step |= core.End
		}
		used, err := in.feedText(s.handle, step, text[:min(window, len(text))], size, out)
		if out.newLayout != nil {
			s.layout = newLayout(out.newLayout)
			out.newLayout = nil
		}
		switch {
		case err != nil || out.state != core.TextMore:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case used == 0 && step&core.End != 0:
			return errors.New("skewless: the decoder made no progress")
		case used == 0:
			window = widened(window)
		}
		text = text[used:]
		if out.rows > 0 && out.expectedRows > 0 {
			s.layout.reserve(out, out.expectedRows)
			out.anticipate(out.rows, out.expectedRows)
		}
	}
}

// results is what a session has given for a batch so far.
type results struct {
	buffers [][]byte
	report  *core.Report // nil if no rule was broken
	rows    int          // how many the session has been given
	into    []destination

	// A feed of text sets these.
	state        core.TextState
	expectedRows int
	newLayout    *core.ResultLayout
}

// anticipate makes room for the results of a whole batch, in proportion to those of its first rows.
func (r *results) anticipate(rows, allRows int) {
	// Long rows at the start must not take memory that the limit on outputs has not allowed.
	const mostBytes = 256 << 20
	for i, buffer := range r.buffers {
		want := min(len(buffer)*allRows/rows, mostBytes)
		if cap(buffer) < want {
			r.buffers[i] = append(newBuffer(want+want/8), buffer...)
		}
	}
}

// forget drops the buffers, which are now the caller's.
func (r *results) forget() {
	clear(r.buffers)
	r.into = nil
}

func (r *results) bytes() int {
	n := 0
	for _, buffer := range r.buffers {
		n += len(buffer)
	}
	return n
}

// setBuffers gives the results that many buffers.
func (r *results) setBuffers(n int) {
	if len(r.buffers) != n {
		r.buffers = make([][]byte, n)
	}
}
