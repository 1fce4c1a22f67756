//go:build !wasip1

package core

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
)

// SplitJob describes the sessions that share a batch. All must have been opened with the same request and the same columns.
type SplitJob struct {
	Layout     *ResultLayout
	Limits     Limits
	Validates  bool // The request is "validate", and not "transform".
	HasContext bool
}

// Split shares the rows of one large batch among sessions that run at once, and joins what they give.
//
// Each session takes pieces until none is left, and runs each as a batch of its own. The joined buffers and report are those
// that one session would have given. Where that is not certain, as after any failure, [Split.Join] says so, and the host runs the
// whole batch in one session. So an error is always that of the whole batch.
type Split struct {
	job    SplitJob
	pieces []Piece
	room   [][]byte

	taken     atomic.Int64
	bytesLeft atomic.Int64 // of the limit on outputs
	abandoned atomic.Bool
}

// Piece is some consecutive rows of a batch.
type Piece struct {
	Start, End int
	// Buffers are empty at first. The session appends to them, and the host puts the longer slices back.
	Buffers [][]byte

	report     *Report
	isFinished bool
}

const (
	// fewestSplitRows is about where the work outweighs waking another thread.
	fewestSplitRows = 4096
	fewestPieceRows = 1024
	// piecesPerSession is more than one, so that a session that starts late or runs slowly holds up little.
	piecesPerSession = 8
)

// NewSplit plans to share a batch among at most that many sessions. It returns nil if one session should take it all.
func NewSplit(job SplitJob, rows, sessions int) *Split {
	if rows < fewestSplitRows || sessions < 2 || job.Layout == nil || rows > job.Layout.MostRows {
		return nil
	}
	// Padding depends on the longest list of the whole batch.
	if slices.ContainsFunc(job.Layout.Outputs, func(out OutputLayout) bool { return out.Layout == "padded" }) {
		return nil
	}
	count := min(rows/fewestPieceRows, sessions*piecesPerSession)
	s := &Split{job: job, pieces: make([]Piece, count)}
	for i := range s.pieces {
		s.pieces[i] = Piece{Start: rows * i / count, End: rows * (i + 1) / count}
	}
	s.bytesLeft.Store(int64(cmp.Or(job.Limits.OutputBytes, batch.DefaultLimits.OutputBytes)))
	return s
}

// Pieces returns how many pieces there are. More sessions than that would have nothing to do.
func (s *Split) Pieces() int { return len(s.pieces) }

// Start takes an empty slice for each of the layout's buffers, in which the results will be joined. Where one has room for
// all the rows of an output of fixed size, the pieces are written straight into their places.
func (s *Split) Start(room [][]byte) { s.room = room }

// Take returns a piece that no session has taken, or nil if there is no more to do. It is safe for concurrent use.
func (s *Split) Take() *Piece {
	next := int(s.taken.Add(1)) - 1
	if next >= len(s.pieces) || s.abandoned.Load() {
		return nil
	}
	piece := &s.pieces[next]
	piece.Buffers = make([][]byte, len(s.room))
	for _, out := range s.job.Layout.Outputs {
		room := s.room[out.Buffers.Values]
		start := piece.Start * out.RowBytes
		end := piece.End * out.RowBytes
		if end <= cap(room) {
			piece.Buffers[out.Buffers.Values] = room[start:start:end]
		}
	}
	return piece
}

// Finish takes the outcome of a piece: its report, which may be nil, or its error. It is safe for concurrent use.
func (s *Split) Finish(piece *Piece, report *Report, err error) {
	// This counts at least what one session does, which is also charged for the rows that it then skips.
	bytes := 0
	for _, buffer := range piece.Buffers {
		bytes += len(buffer)
	}
	if report != nil {
		for _, out := range s.job.Layout.Outputs {
			bytes += report.InvalidRows * out.RowBytes
		}
	}
	isOverLimit := s.bytesLeft.Add(-int64(bytes)) < 0
	mayRepeatContext := report != nil && s.job.HasContext // Each piece would list the rules that the context broke.
	if err != nil || isOverLimit || mayRepeatContext {
		s.abandoned.Store(true)
		return
	}
	piece.report = report
	piece.isFinished = true
}

// Join returns the buffers and the report of the whole batch, once every session has stopped. The report is nil if no rule
// was broken. If ok is false, the slices given to [Split.Start] are still empty, and one session must run the batch.
func (s *Split) Join() (buffers [][]byte, report *Report, ok bool) {
	if slices.ContainsFunc(s.pieces, func(piece Piece) bool { return !piece.isFinished }) {
		return nil, nil, false
	}
	buffers = s.room
	for i := range buffers {
		size := 0
		for _, piece := range s.pieces {
			size += len(piece.Buffers[i])
		}
		if cap(buffers[i]) < size {
			buffers[i] = raw.Uncleared(max(size, 16)) // A smaller one might not be aligned.
		}
	}
	sum := &Report{}
	for i := range s.pieces {
		piece := &s.pieces[i]
		for j := range s.job.Layout.Outputs {
			joinOutput(&s.job.Layout.Outputs[j], buffers, piece.Buffers, sum.Rows-sum.InvalidRows)
		}
		s.joinMarks(&buffers[s.job.Layout.Marks], piece)
		sum.Append(cmp.Or(piece.report, &Report{Rows: piece.End - piece.Start}))
	}
	if len(sum.Violations) == 0 {
		return buffers, nil, true
	}
	return buffers, sum, true
}

// joinOutput appends a piece's part of an output, which follows that many rows.
func joinOutput(out *OutputLayout, whole, piece [][]byte, earlierRows int) {
	at := &out.Buffers
	appendUnlessInPlace(&whole[at.Values], piece[at.Values])
	if at.Offsets != 0 {
		appendBounds(&whole[at.Offsets], piece[at.Offsets])
	}
	if at.Splits != 0 {
		appendBounds(&whole[at.Splits], piece[at.Splits])
	}
	if at.Missing != 0 {
		whole[at.Missing] = append(whole[at.Missing], piece[at.Missing]...)
	}
	if out.Layout == "coo" {
		rowsAndSlots := raw.Cast[int64](piece[at.Indices])
		for i := 0; i < len(rowsAndSlots); i += 2 {
			rowsAndSlots[i] += int64(earlierRows)
		}
	}
	if at.Indices != 0 {
		whole[at.Indices] = append(whole[at.Indices], piece[at.Indices]...)
	}
	if at.Width != 0 {
		keepWidest(&whole[at.Width], piece[at.Width])
	}
}

func (s *Split) joinMarks(whole *[]byte, piece *Piece) {
	marks := piece.Buffers[s.job.Layout.Marks]
	if !s.job.Validates {
		addTo(raw.Cast[int32](marks), int32(piece.Start)) // They are the indexes of the rows kept.
	}
	*whole = append(*whole, marks...)
}

// appendUnlessInPlace spares the copy of bytes that were written where they belong.
func appendUnlessInPlace(whole *[]byte, piece []byte) {
	start := len(*whole)
	*whole = (*whole)[:start+len(piece)]
	if raw.Address((*whole)[start:]) != raw.Address(piece) {
		copy((*whole)[start:], piece)
	}
}

// appendBounds continues int32 offsets or splits with those of a piece, which start again at 0.
func appendBounds(whole *[]byte, piece []byte) {
	bounds := raw.Cast[int32](piece)
	if earlier := raw.Cast[int32](*whole); len(earlier) > 0 {
		bounds = bounds[1:]
		addTo(bounds, earlier[len(earlier)-1])
	}
	*whole = append(*whole, raw.Cast[byte](bounds)...)
}

func keepWidest(whole *[]byte, piece []byte) {
	if len(*whole) == 0 || raw.Cast[int32](piece)[0] > raw.Cast[int32](*whole)[0] {
		*whole = append((*whole)[:0], piece...)
	}
}

func addTo(values []int32, shift int32) {
	for i := range values {
		values[i] += shift
	}
}

// Limits returns those of the session's pipeline.
func (s *Session) Limits() Limits { return s.limits }
