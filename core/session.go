package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
)

// job is work that is done on whole batches, such as transforming or collecting them.
type job interface {
	batch.Consumer
	// Begin starts a batch of that many rows, or 0 if that is not known. If the last batch
	// did not end, it was refused or abandoned, and must leave no trace.
	Begin(rows int) error
	// End finishes a batch.
	End() (batchReply, error)
}

// batchReply is what a job says of a batch: a report, other JSON, or nothing.
type batchReply struct {
	report *Report
	other  json.Value
}

// producer is a job that has bulk results.
type producer interface {
	// Formats describes the outputs, for the columns last selected.
	Formats() []output.Format
	// Buffers returns the outputs' buffers in order, and then the marks. The slice stays the same as long as the formats do.
	Buffers() []*[]byte
	// MostRows returns how many rows the limit on outputs allows a batch.
	MostRows() int
	ConsumeContext(chunk *batch.Chunk)
}

// Session feeds batches to a job, either as chunks whose columns were selected beforehand or as text.
// It serves one goroutine at a time.
type Session struct {
	// Rows counts the rows of the batch so far.
	Rows int
	// ExpectedRows is how many rows of a text the host should make room for, or 0 if that is not known.
	ExpectedRows int
	// Replanned says that text has led to another layout. [Session.Layout] clears it.
	Replanned bool

	job      job
	producer producer // the job again, if it has bulk results
	reply    batchReply

	hasSelection    bool
	columnsPerChunk int

	decoder         *decode.Decoder
	expectedColumns []string // the names by which a text's header is recognised
	limits          Limits
	text            textProgress
}

// Step says where in a batch a feed falls.
type Step uint32

// The flags of a step.
const (
	Begin   Step = 1 << iota // The feed starts a batch.
	End                      // Nothing of the batch follows this feed.
	Context                  // The chunk is the batch's context: one row of cells, in the order of the option "context".
	Again                    // With Begin: the batch is the text that the session has asked to be given again.
	Exact                    // With Begin: the host must copy a result that it made too much room for, so counting a text's rows pays sooner.
)

// SessionReply names a new session.
type SessionReply struct {
	Session Handle `json:"session"`
}

// open makes a session of a job.
func (c *call) open(j job, expectedColumns []string, limits Limits) SessionReply {
	s := &Session{job: j, expectedColumns: expectedColumns, limits: limits}
	s.producer, _ = j.(producer)
	return SessionReply{Session: c.engine.keep(s)}
}

func (c *call) session(handle Handle) *Session { return objectOf[*Session](c, handle, "session") }

// SelectRequest readies a session for chunks of a batch that has those columns.
//
//abi:serving
type SelectRequest struct {
	Session Handle   `json:"session"`
	Names   []string `json:"names"`
	// Keyed says that the batch is rows that name their own values, and that these are only the names met so far.
	Keyed bool `json:"keyed,omitzero"`
	// Zones gives, for each name in turn, the time zone that its column's type states, or "".
	Zones []string `json:"zones,omitzero"`
}

// SelectReply says what a session's chunks must hold.
type SelectReply struct {
	Reads     []string      `json:"reads"`           // The columns of a chunk, in order.
	ChunkRows int           `json:"chunkRows"`       // The most rows of a chunk.
	Layout    *ResultLayout `json:"layout,omitzero"` // It is there if the session has outputs.
}

func (q *SelectRequest) answer(c *call) (SelectReply, error) {
	s := c.session(q.Session)
	reads, err := s.Select(q.Names, q.Keyed)
	if err != nil {
		return SelectReply{}, err
	}
	s.NoteZones(q.Names, q.Zones)
	return SelectReply{Reads: reads, ChunkRows: s.ChunkRows(), Layout: s.Layout()}, nil
}

// WantsRequest asks which of some keys, newly met in rows, would change the selection.
// If any would, the host selects again with those added, and starts the batch over.
//
//abi:serving
type WantsRequest struct {
	Session Handle   `json:"session"`
	Names   []string `json:"names"`
}

func (q *WantsRequest) answer(c *call) ([]string, error) {
	s := c.session(q.Session)
	var wanted []string
	for _, name := range q.Names {
		if s.Wants(name) {
			wanted = append(wanted, name)
		}
	}
	return wanted, nil
}

// Select returns the columns that chunks must hold, as [SelectRequest] does.
func (s *Session) Select(names []string, keyed bool) (reads []string, err error) {
	defer guard(&err)
	return s.selectColumns(names, keyed)
}

func (s *Session) selectColumns(names []string, keyed bool) ([]string, error) {
	before := s.Buffers()
	reads, err := s.job.Select(names, keyed)
	if err == nil {
		s.columnsPerChunk = len(reads)
		s.hasSelection = true
	}
	after := s.Buffers()
	if len(after) > 0 && (len(before) == 0 || &before[0] != &after[0]) {
		s.Replanned = true
	}
	return reads, err
}

// NoteZones tells the job the time zone that each named column's type states, or "". Only statistics take note.
func (s *Session) NoteZones(names, zones []string) {
	if gathering, ok := s.job.(*gatherJob); ok && len(zones) == len(names) {
		gathering.names = names
		gathering.zones = zones
	}
}

// Wants reports whether a key that was not selected should be.
func (s *Session) Wants(name string) bool { return s.job.Wants(name) }

// ChunkRows returns the most rows that a chunk may have, given the last selection.
func (s *Session) ChunkRows() int { return s.job.ChunkRows() }

// Layout describes the buffers, or returns nil if the job has none.
func (s *Session) Layout() *ResultLayout {
	s.Replanned = false
	if s.producer == nil {
		return nil
	}
	return layoutOf(s.producer.Formats(), s.producer.MostRows())
}

// Buffers returns what the job appends its results to. Between feeds the host may empty them or give them room.
func (s *Session) Buffers() []*[]byte {
	if s.producer == nil {
		return nil
	}
	return s.producer.Buffers()
}

// Report returns the report of the batch that has just ended, or nil if it broke no rule.
func (s *Session) Report() *Report { return s.reply.report }

// Reply returns what the job says of the batch that has just ended, which is usually its report. It may be empty.
func (s *Session) Reply() RawJSON {
	if s.reply.report != nil {
		return RawJSON(encodeReport(s.reply.report).String())
	}
	return RawJSON(s.reply.other.String())
}

// Feed gives the job a chunk of a batch of that many rows. The error is a [*Failure].
func (s *Session) Feed(step Step, rows int, chunk *batch.Chunk) (err error) {
	defer func() {
		recovered := recover()
		if recovered != nil || err != nil {
			err = s.blame(chunk, failureOf(recovered, err))
		}
	}()
	switch {
	case step&Context != 0 && s.producer == nil:
		return fault.New(fault.Usage, "this session takes no context")
	case step&Context == 0 && !s.hasSelection:
		return fault.New(fault.Usage, "no columns have been selected")
	case chunk.Rows > batch.ChunkRows && chunk.Rows > s.job.ChunkRows():
		return fault.New(fault.Usage, "a chunk has %d rows, expected at most %d", chunk.Rows, s.job.ChunkRows())
	}
	if err := chunk.CheckLists(); err != nil {
		return err
	}
	if step&Begin != 0 {
		if err := s.begin(step, rows); err != nil {
			return err
		}
	}
	if step&Context != 0 {
		s.producer.ConsumeContext(chunk)
	} else if chunk.Rows > 0 {
		s.Rows += chunk.Rows
		err = s.job.Consume(chunk)
	}
	if err == nil && step&End != 0 {
		s.reply, err = s.job.End()
	}
	return err
}

// blame tells a malformed chunk from a bug. Reads are checked as they are made, so the cause is sought only once one has failed.
func (s *Session) blame(chunk *batch.Chunk, failure *Failure) *Failure {
	if failure.Fault.Code == fault.Internal {
		if err := chunk.Check(s.columnsPerChunk); err != nil {
			return AsFailure(err)
		}
	}
	return failure
}

func (s *Session) begin(step Step, rows int) error {
	s.Rows = 0
	if s.decoder != nil {
		s.beginText(step)
		rows = max(rows, s.ExpectedRows)
	}
	return s.job.Begin(rows)
}
