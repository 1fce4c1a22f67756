package host

import (
	"context"
	"errors"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/json"
)

// session is a job in an engine, set up for one form of batch.
type session struct {
	handle          int
	method, options string
	layout          *layout // of its results; nil if it has none

	schema    *arrow.Schema // of the last record; nil if it reads text
	reads     []int         // the record's columns that it reads
	chunkRows int

	decoding string // the options that it reads text with
	out      results
}

// open starts a job, by the engine's method of that name, for batches like b.
func (in *instance) open(method string, args json.Value, b Batch) (*session, error) {
	reply, _, err := in.call(method, args, nil)
	if err != nil {
		return nil, err
	}
	s := &session{handle: handleOf(reply, "session"), method: method}
	if b.record != nil {
		if err := in.selectColumns(s, b.record.Schema()); err != nil {
			in.release(s.handle)
			return nil, err
		}
	}
	return s, nil
}

func (in *instance) selectColumns(s *session, schema *arrow.Schema) error {
	reply, _, err := in.call("select", json.Members("session", s.handle, "names", columnNames(schema)), nil)
	if err != nil {
		return err
	}
	s.reads, err = columnsNamed(schema, reply.Get("reads").Texts())
	if err != nil {
		return err
	}
	s.schema, s.chunkRows, s.layout = schema, handleOf(reply, "chunkRows"), parseLayout(reply.Get("layout"))
	return nil
}

// suits reports whether the session can take a batch: text, or a record with its names.
func (s *session) suits(b Batch) bool {
	if b.record == nil || s.schema == nil {
		return b.record == nil && s.schema == nil
	}
	schema := b.record.Schema()
	if schema == s.schema {
		return true
	}
	if schema.NumFields() != s.schema.NumFields() {
		return false
	}
	for i := range schema.NumFields() {
		if schema.Field(i).Name != s.schema.Field(i).Name {
			return false
		}
	}
	s.schema = schema
	return true
}

// run takes a batch through a session, after its context if it has one. The results
// are valid until the session's next batch, but the memory of their buffers is the caller's.
func (in *instance) run(ctx context.Context, s *session, b Batch, context *batch.Chunk) (*results, error) {
	if b.record != nil {
		return in.attempt(ctx, s, b, context, int(b.record.NumRows()))
	}
	out, err := in.attempt(ctx, s, b, context, uncounted)
	if err != errLooksTooLong {
		return out, err
	}
	clear(out.buffers)
	out.done = false
	if err := in.runText(ctx, s, core.Begin|core.Count, b.text, false); err != nil {
		return nil, err
	}
	return in.attempt(ctx, s, b, context, out.rows)
}

// errLooksTooLong stops a text whose start suggests very large outputs, so that its rows can be counted first.
var errLooksTooLong = errors.New("skewless: the text looks too long")

const (
	uncounted = -1 // rows of a text
	// mostGuessed is the most bytes that room is made for on a guess, which is not checked against the limit on outputs.
	mostGuessed = 256 << 20
)

func (in *instance) attempt(ctx context.Context, s *session, b Batch, context *batch.Chunk, rows int) (*results, error) {
	out := &s.out
	step := core.Begin
	clear(out.buffers)
	out.done = false
	if b.record == nil {
		if err := in.decodeWith(s, b.options.JSON()); err != nil {
			return nil, err
		}
	}
	// A long or wide batch begins by itself, so that its size is checked before room is made for its results.
	if context != nil || b.record != nil && (rows > s.chunkRows || rows > 0 && s.chunkRows == 1) {
		chunk := &batch.Chunk{}
		if context != nil {
			step = step | core.Context
			chunk = context
		}
		if err := in.feed(s.handle, step, max(rows, 0), chunk, out); err != nil {
			return nil, err
		}
		step = 0
	}
	if rows != uncounted {
		s.layout.reserve(out, rows)
	}
	if b.record == nil {
		return out, in.runText(ctx, s, step, b.text, rows == uncounted)
	}
	return out, in.runRecord(ctx, s, step, b.record)
}

func (in *instance) decodeWith(s *session, options json.Value) (err error) {
	if options.String() != s.decoding {
		_, _, err = in.call("decode", json.Members("session", s.handle, "options", options), nil)
		if err == nil {
			s.decoding = options.String()
		}
	}
	return err
}

func (in *instance) runRecord(ctx context.Context, s *session, step core.Step, record arrow.Record) error {
	defer in.chunker.forget()
	rows := int(record.NumRows())
	for start := 0; ; step = 0 {
		end := min(start+s.chunkRows, rows)
		if end == rows {
			step |= core.End
		}
		chunk, err := in.chunker.chunk(record, s.reads, start, end)
		if err == nil {
			err = in.feed(s.handle, step, rows, chunk, &s.out)
		}
		if err != nil || end == rows {
			return err
		}
		start = end
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.out.anticipate(end, rows)
	}
}

// textWindow is how much text is given to an engine at once, unless a record is longer.
const textWindow = 256 << 10

func (in *instance) runText(ctx context.Context, s *session, step core.Step, text []byte, wary bool) error {
	total := len(text)
	window := textWindow
	for out := &s.out; !out.done; step = 0 {
		if len(text) <= window {
			step |= core.End
		}
		used, err := in.feedText(s.handle, step, text[:min(window, len(text))], out)
		if out.layout != nil {
			s.layout, out.layout = out.layout, nil
		}
		switch {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case used == 0 && !out.done && step&core.End != 0:
			return errors.New("skewless: the decoder made no progress")
		case used == 0:
			window *= 2
		}
		text = text[used:]
		if wary && used > 0 && !out.done {
			read := total - len(text)
			if s.layout != nil && (out.rows*total/read > s.layout.mostRows || out.bytes()*total/read > mostGuessed) {
				return errLooksTooLong
			}
			out.anticipate(read, total)
		}
	}
	return nil
}

// anticipate makes room for the results of a whole batch, in proportion to those of its start.
func (r *results) anticipate(used, total int) {
	for i, buffer := range r.buffers {
		if want := min(len(buffer)*total/used, mostGuessed); cap(buffer) < want {
			r.buffers[i] = append(uncleared(want+want/8), buffer...)
		}
	}
}

func (r *results) bytes() (n int) {
	for _, buffer := range r.buffers {
		n += len(buffer)
	}
	return n
}

// size gives the results that many buffers.
func (r *results) size(n int) {
	if len(r.buffers) != n {
		r.buffers = make([][]byte, n)
	}
}
