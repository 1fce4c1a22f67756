package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/read/decode"
)

// DecodeRequest readies a session for text.
//
//abi:serving
type DecodeRequest struct {
	Session Handle      `json:"session"`
	Options TextOptions `json:"options"`
}

func (q *DecodeRequest) answer(c *call) error {
	s := c.session(q.Session)
	options := q.Options
	switch s.job.(type) {
	case *fitJob, *gatherJob: // These have no result for each row.
		options = options.SkippingEmptyRows()
	}
	options.Expected = s.expectedColumns
	options.Limits = s.limits
	s.decoder = decode.New(decode.Options(options), textConsumer{s})
	return nil
}

// textConsumer lets a session see what its decoder gives the job.
type textConsumer struct{ *Session }

func (t textConsumer) Select(names []string, keyed bool) ([]string, error) {
	return t.selectColumns(names, keyed)
}

func (t textConsumer) Consume(chunk *batch.Chunk) error {
	t.Rows += chunk.Rows
	if t.text.reading == counting {
		return t.job.Begin(t.Rows) // It fails as soon as the rows' outputs would pass their limit.
	}
	return t.job.Consume(chunk)
}

// The rows of a text are not known until it has been read. A session guesses them from its start, so that the host can make
// room once. If the guess is very large, it has the text given twice more: to count the rows, and to take them through the job.
// So outputs past their limit are refused before they take any memory.
type reading uint8

const (
	guessing reading = iota
	counting
	counted
)

// textProgress is how far a session is through a text.
type textProgress struct {
	reading      reading
	exact        bool // the batch began with Exact
	countedRows  int
	usedBytes    int
	writtenBytes int
}

// TextState says what a host should do after a feed of text.
type TextState uint8

// The states.
const (
	TextMore    TextState = iota // Feed the text that follows what was used. If none was used, feed a longer piece.
	TextDone                     // The batch has ended.
	TextRestart                  // Drop the results, and give the batch once more from its start, with Begin and Again.
)

func (s *Session) beginText(step Step) {
	s.decoder.Reset()
	if step&Again == 0 {
		s.text = textProgress{exact: step&Exact != 0}
	}
	s.ExpectedRows = s.text.countedRows
}

// FeedText gives the job the rows at the start of a piece of text, and returns the bytes that it used. It stops after a few chunks,
// so that the host can take their results. The size is about that of the whole text, or 0 if the text cannot be given again.
// The error is a [*Failure].
func (s *Session) FeedText(step Step, piece []byte, size int) (used int, state TextState, err error) {
	const enoughText = 256 << 10
	const enoughResults = 64 << 10
	defer guard(&err)
	if s.decoder == nil {
		return 0, TextMore, fault.New(fault.Usage, "this session does not read text")
	}
	if step&Begin != 0 {
		if err := s.begin(step, 0); err != nil {
			return 0, TextMore, err
		}
	}
	before := s.bufferedBytes()
	written := 0
	for used < enoughText && written < enoughResults {
		n, done, err := s.decoder.Step(piece[used:], step&End != 0)
		used += n
		if err != nil {
			return used, TextMore, err
		}
		if done {
			state, err = s.endText()
			return used, state, err
		}
		if n == 0 {
			break
		}
		written = s.bufferedBytes() - before
	}
	s.text.usedBytes += used
	s.text.writtenBytes += written
	if s.text.reading == guessing && s.producer != nil && size > 0 && used > 0 {
		state = s.guessRows(size)
	}
	return used, state, nil
}

func (s *Session) endText() (state TextState, err error) {
	if s.text.reading == counting {
		s.text.reading = counted
		s.text.countedRows = s.Rows
		return TextRestart, nil
	}
	s.reply, err = s.job.End()
	return TextDone, err
}

// guessRows sets ExpectedRows in proportion to the text used so far, or asks for the rows to be counted.
func (s *Session) guessRows(size int) TextState {
	// Room that is made on a guess has not been checked against the limit on outputs.
	const mostGuessedBytes = 256 << 20
	size = max(size, s.text.usedBytes)
	rows := s.Rows * size / s.text.usedBytes
	bytes := s.text.writtenBytes * size / s.text.usedBytes
	if rows <= s.ExpectedRows && bytes <= mostGuessedBytes {
		return TextMore
	}
	fixedBytes := 0
	for _, format := range s.producer.Formats() {
		fixedBytes += rows * format.RowBytes()
	}
	cheaperThanCopying := s.text.exact && fixedBytes > 2*size+256<<10
	if rows > s.producer.MostRows() || max(bytes, fixedBytes) > mostGuessedBytes || cheaperThanCopying {
		s.text.reading = counting
		return TextRestart
	}
	s.ExpectedRows = rows + rows/20 // The margin spares the host from growing its results for each small change of the guess.
	return TextMore
}

func (s *Session) bufferedBytes() int {
	bytes := 0
	for _, buffer := range s.Buffers() {
		bytes += len(*buffer)
	}
	return bytes
}

// ResumeRequest starts a session's next batch where the text of the last one stopped, so that one long file goes through as many batches.
//
//abi:serving
type ResumeRequest struct {
	Session Handle `json:"session"`
}

func (q *ResumeRequest) answer(c *call) error {
	s := c.session(q.Session)
	s.Rows = 0
	return s.job.Begin(0)
}

// RenumberRequest counts a report's rows from another start, for a batch that is a part of a stream.
// It fails as that batch did, unless the report is OK.
//
//abi:serving
type RenumberRequest struct {
	Report   Report `json:"report"`
	FirstRow int    `json:"firstRow"`
}

func (q *RenumberRequest) answer(*call) (Report, error) {
	report := Report{Rows: q.FirstRow}
	report.Append(&q.Report)
	if !report.OK() {
		return Report{}, invalid(&report)
	}
	return report, nil
}
