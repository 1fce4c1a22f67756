package host

import (
	"context"
	"runtime"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core"
)

// splitCall is a call on a large record, which the runtime's free instances help with.
type splitCall struct {
	*core.Split
	runtime  *Runtime
	version  *version
	purpose  purpose
	settings *callSettings
	record   arrow.Record
	helpers  int
}

// splitFor returns nil unless a batch is worth splitting, and there are instances and cores to spare.
func (rt *Runtime) splitFor(v *version, s *session, settings *callSettings, record arrow.Record) *splitCall {
	if record == nil || s.purpose == makingTensors || record.NumRows() <= int64(s.chunkRows) {
		return nil
	}
	sessions := min(1+rt.freePlaces(), runtime.GOMAXPROCS(0))
	job := core.SplitJob{Layout: s.layout.ResultLayout, Limits: v.limits, Validates: s.purpose == validating, HasContext: settings.contextRow != nil}
	split := core.NewSplit(job, int(record.NumRows()), sessions)
	if split == nil {
		return nil
	}
	helpers := min(sessions, split.Pieces()) - 1
	return &splitCall{Split: split, runtime: rt, version: v, purpose: s.purpose, settings: settings, record: record, helpers: helpers}
}

// run leaves the results in the caller's own session, as if that had done all the work.
func (c *splitCall) run(ctx context.Context, in *instance, s *session) error {
	rows := int(c.record.NumRows())
	whole := results{into: s.out.into}
	s.out.into = nil
	s.layout.reserve(&whole, rows)
	c.Start(whole.buffers)

	// A helper that is still waiting for an instance stops when no piece is left for it.
	helping, stopHelping := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	for range c.helpers {
		helpers.Go(func() { c.help(ctx, helping) })
	}
	var err error
	for more := true; more; {
		more, err = c.runPiece(ctx, in, s)
	}
	stopHelping()
	helpers.Wait()

	s.out = whole
	if buffers, report, ok := c.Join(); ok {
		s.out.buffers = buffers
		s.out.report = report
		s.out.rows = rows
		return nil
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case in.died():
		return err
	}
	return in.runRecord(ctx, s, c.record, c.settings.contextRow)
}

// help borrows an instance for one piece at a time, so that another call waits no longer than a piece takes.
func (c *splitCall) help(ctx, helping context.Context) {
	for more := true; more; {
		in := c.runtime.acquireIfFree(helping)
		if in == nil {
			return
		}
		s, err := in.sessionFor(c.version, c.purpose, c.settings, &Batch{record: c.record})
		more = err == nil
		if more {
			more, _ = c.runPiece(ctx, in, s) // The split has been told of the error.
		}
		c.runtime.release(ctx, in)
	}
}

// runPiece takes the next piece through a session, and reports whether to go on.
func (c *splitCall) runPiece(ctx context.Context, in *instance, s *session) (more bool, err error) {
	piece := c.Take()
	if piece == nil {
		return false, nil
	}
	s.out = results{buffers: piece.Buffers}
	rows, err := sliceOf(c.record, &s.reads, piece.Start, piece.End)
	if err == nil {
		defer releaseColumns(rows)
		err = in.runRecord(ctx, s, rows, c.settings.contextRow)
	}
	if err == nil {
		err = ctx.Err()
	}
	piece.Buffers = s.out.buffers
	c.Finish(piece, s.out.report, err)
	s.out = results{}
	return err == nil, err
}

// sliceOf gives a piece arrays of its own, since Arrow's compute some of their fields when they are first asked.
// The columns that are not read are nil.
func sliceOf(record arrow.Record, reads *selection, start, end int) (rows arrow.Record, err error) {
	defer func() {
		if recover() != nil {
			err = &Error{Code: CodeData, Message: "the record is not well-formed"}
		}
	}()
	columns := make([]arrow.Array, record.NumCols())
	for _, j := range reads.columns {
		if columns[j] == nil {
			columns[j] = array.NewSlice(record.Column(j), int64(start), int64(end))
		}
	}
	return &outputRecord{schema: record.Schema(), columns: columns, rows: int64(end - start)}, nil
}

func releaseColumns(record arrow.Record) {
	for _, column := range record.Columns() {
		if column != nil {
			column.Release()
		}
	}
}
