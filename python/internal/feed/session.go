package feed

import (
	"errors"
	"time"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
)

// Form says which fields of a [Batch] hold its rows.
type Form int

// The forms, in the order of skewless.h.
const (
	Rows Form = iota
	Columns
	Text
)

// Batch is the memory that Python lends for one call.
type Batch struct {
	Form Form
	// Cells has Python's own objects as its items.
	Cells   batch.Cells
	Context int // the item that is the context, or -1

	RowsCell int // the item that lists the rows
	Rows     int // of the columns
	Columns  []Column
	Text     []byte

	Into []Destination
}

// Destination is an array that the caller has given for an output.
type Destination struct {
	Output []byte // its name
	Memory []byte
}

// Process is what a session needs of the Python process.
type Process interface {
	// Reserve returns empty memory for one of the result's buffers, which Python can then keep without a copy.
	Reserve(buffer, buffers, size int) []byte
	// Interrupted reports whether a signal has ended the call.
	Interrupted() bool
}

// Outcome is what a batch gave. Buffers that were not reserved are valid until the session's next batch.
type Outcome struct {
	Rows    int
	Reply   string // JSON, or empty
	Layout  string // JSON, or empty if it is as before
	Buffers [][]byte
}

// ErrInterrupted ends a call that a signal has stopped.
var ErrInterrupted = errors.New("interrupted")

const (
	signalInterval = 50 * time.Millisecond
	largestKept    = 1 << 20 // of a buffer that serves the next batch too
)

// Session takes batches of one form through a job of the core. It serves one thread at a time.
type Session struct {
	core *core.Session

	resultLayout *core.ResultLayout // nil if the job has no outputs, or they are not yet known
	layout       string             // that Python has yet to be told
	filled       [][]byte
	into         []Destination // of the current batch
	reserved     [][]byte      // by buffer: the memory that Python has given for the current batch
	helpers      helpers

	chunk   batch.Chunk
	keys    keys
	columns []cursor
	copies  batch.Cells

	process    Process // nil in a helper
	lastSignal time.Time
}

func (s *Session) noteLayout() {
	layout := s.core.Layout()
	if layout == nil {
		return
	}
	s.layout = string(layout.JSON())
	s.resultLayout = layout
	s.reserved = make([][]byte, layout.Marks+1)
}

// Run takes a batch through the job.
func (s *Session) Run(b *Batch, process Process) (outcome Outcome, err error) {
	s.process = process
	s.into = b.Into
	s.lastSignal = time.Time{}
	defer s.reclaimBuffers()
	isDone := false
	if b.Form == Columns {
		outcome, isDone, err = s.runSplit(b)
	}
	if err == nil && !isDone {
		outcome, err = s.runAlone(b)
	}
	if err != nil {
		return Outcome{}, err
	}
	outcome.Layout = s.layout
	s.layout = ""
	return outcome, nil
}

func (s *Session) runAlone(b *Batch) (outcome Outcome, err error) {
	switch b.Form {
	case Rows:
		err = s.runRows(b)
	case Columns:
		err = s.runColumns(b)
	case Text:
		err = s.runText(b)
	}
	if err != nil {
		return Outcome{}, err
	}
	s.filled = s.filled[:0]
	for _, buffer := range s.core.Buffers() {
		s.filled = append(s.filled, *buffer)
	}
	return Outcome{Rows: s.core.Rows, Reply: string(s.core.Reply()), Buffers: s.filled}, nil
}

// reclaimBuffers leaves the job with empty buffers, none of which is Python's.
func (s *Session) reclaimBuffers() {
	for i, buffer := range s.core.Buffers() {
		isReserved := i < len(s.reserved) && s.reserved[i] != nil
		if isReserved || cap(*buffer) > largestKept {
			*buffer = nil
		}
		*buffer = (*buffer)[:0]
	}
	clear(s.reserved)
}

// begin starts a batch, which lets the core refuse its size.
func (s *Session) begin(b *Batch, step core.Step, rows int) error {
	s.chunk.Rows = 0
	s.chunk.Sources = s.chunk.Sources[:0]
	if b.Context >= 0 {
		step |= core.Context
		s.fillContext(b)
	}
	return s.core.Feed(step, rows, &s.chunk)
}

// beginInPlace starts a batch of that many rows, and then has its outputs of fixed size written to Python's memory.
func (s *Session) beginInPlace(b *Batch, rows int) error {
	if err := s.begin(b, core.Begin, rows); err != nil || s.resultLayout == nil {
		return err
	}
	buffers := s.core.Buffers()
	for i := range s.resultLayout.Outputs {
		output := &s.resultLayout.Outputs[i]
		if room := s.roomFor(output, rows); room != nil {
			*buffers[output.Buffers.Values] = room
		}
	}
	return nil
}

// roomFor returns empty memory of Python's for an output's values, or nil if their size does not follow from the rows.
func (s *Session) roomFor(output *core.OutputLayout, rows int) []byte {
	size := rows * output.RowBytes
	room := &s.reserved[output.Buffers.Values]
	if size == 0 || *room != nil {
		return *room
	}
	for _, given := range s.into {
		if string(given.Output) == output.Name && len(given.Memory) >= size {
			*room = given.Memory[:0:size]
			return *room
		}
	}
	*room = s.process.Reserve(output.Buffers.Values, len(s.reserved), size)
	return *room
}

// fillContext makes the chunk one row of the context's values, which are in the order of the session's names for them.
func (s *Session) fillContext(b *Batch) {
	start, end := b.Cells.Item(b.Context).Range()
	s.startChunk(&b.Cells, 1, end-start)
	copy(s.chunk.Cells.Tags, b.Cells.ItemTags[start:end])
	copy(s.chunk.Cells.Bits, b.Cells.ItemBits[start:end])
}

// startChunk gives the chunk room for its cells, which will point into the text and the items of others.
func (s *Session) startChunk(others *batch.Cells, rows, columns int) {
	s.chunk.Rows = rows
	s.chunk.Stride = rows
	cells := &s.chunk.Cells
	cells.Tags = resized(cells.Tags, rows*columns)
	cells.Bits = resized(cells.Bits, rows*columns)
	s.pointInto(others)
}

func (s *Session) pointInto(others *batch.Cells) {
	cells := &s.chunk.Cells
	cells.Text = others.Text
	cells.ItemTags = others.ItemTags
	cells.ItemBits = others.ItemBits
}

func resized[T any](values []T, size int) []T {
	if cap(values) < size {
		return make([]T, size)
	}
	return values[:size]
}

// feed gives the job the chunk, of a batch of that many rows.
func (s *Session) feed(rows int, isLast bool) error {
	if isLast {
		return s.core.Feed(core.End, rows, &s.chunk)
	}
	if err := s.core.Feed(0, rows, &s.chunk); err != nil {
		return err
	}
	return s.checkSignals()
}

// checkSignals asks Python only now and then, since that takes its global lock.
func (s *Session) checkSignals() error {
	if s.process == nil {
		return nil
	}
	if s.lastSignal.IsZero() {
		s.lastSignal = time.Now()
	}
	if time.Since(s.lastSignal) < signalInterval {
		return nil
	}
	if s.process.Interrupted() {
		return ErrInterrupted
	}
	s.lastSignal = time.Now()
	return nil
}

func (s *Session) runText(b *Batch) error {
	for step := core.Begin; ; step = core.Begin | core.Again {
		state, err := s.readText(b, step)
		if err != nil || state == core.TextDone {
			return err
		}
		s.reclaimBuffers()
	}
}

// readText goes through a text once, or until the core asks for it again.
func (s *Session) readText(b *Batch, step core.Step) (core.TextState, error) {
	if b.Context >= 0 {
		if err := s.begin(b, step, 0); err != nil {
			return 0, err
		}
		step = 0
	}
	for text := b.Text; ; step = 0 {
		used, state, err := s.core.FeedText(step|core.End, text, len(b.Text))
		if s.core.Replanned {
			s.noteLayout()
		}
		if err != nil || state != core.TextMore {
			return state, err
		}
		text = text[used:]
		if err := s.checkSignals(); err != nil {
			return 0, err
		}
	}
}
