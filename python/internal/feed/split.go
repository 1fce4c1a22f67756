package feed

import (
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
)

// helpers are more sessions like one, which share its large batches of columns.
type helpers struct {
	open      func() (*Session, error) // nil if the job's batches cannot be split
	validates bool
	sessions  []*Session
}

// runSplit shares a batch of columns among the cores. If it returns false, the batch has yet to be run.
func (s *Session) runSplit(b *Batch) (outcome Outcome, ok bool, err error) {
	if s.helpers.open == nil || b.Rows <= s.core.ChunkRows() {
		return Outcome{}, false, nil
	}
	cores := runtime.GOMAXPROCS(0)
	job := core.SplitJob{Layout: s.resultLayout, Limits: s.core.Limits(), Validates: s.helpers.validates, HasContext: b.Context >= 0}
	split := core.NewSplit(job, b.Rows, cores)
	if split == nil {
		return Outcome{}, false, nil
	}
	helperCount := min(cores, split.Pieces()) - 1
	for len(s.helpers.sessions) < helperCount {
		helper, err := s.helpers.open()
		if err != nil {
			return Outcome{}, false, err
		}
		s.helpers.sessions = append(s.helpers.sessions, helper)
	}

	room := make([][]byte, s.resultLayout.Marks+1)
	for _, output := range s.resultLayout.Outputs {
		room[output.Buffers.Values] = s.roomFor(&output, b.Rows)
	}
	split.Start(room)
	var running sync.WaitGroup
	for _, helper := range s.helpers.sessions[:helperCount] {
		running.Go(func() {
			debug.SetPanicOnFault(true)    // A malformed Arrow array may point anywhere.
			_ = helper.runPieces(b, split) // The split has been told of the error.
		})
	}
	err = s.runPieces(b, split)
	running.Wait()
	if err == ErrInterrupted { //nolint:errorlint // it is never wrapped
		return Outcome{}, false, err
	}

	buffers, report, ok := split.Join()
	outcome = Outcome{Rows: b.Rows, Buffers: buffers}
	if report != nil {
		reply, _ := report.MarshalJSON() // It never fails.
		outcome.Reply = string(reply)
	}
	return outcome, ok, nil
}

// runPieces goes on until no piece is left, or one fails.
func (s *Session) runPieces(b *Batch, split *core.Split) error {
	for piece := split.Take(); piece != nil; piece = split.Take() {
		err := s.runPiece(b, piece)
		if err == nil {
			err = s.checkSignals()
		}
		split.Finish(piece, s.core.Report(), err)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) runPiece(b *Batch, piece *core.Piece) (err error) {
	buffers := s.core.Buffers()
	for i, buffer := range buffers {
		*buffer = piece.Buffers[i]
	}
	defer func() {
		for i, buffer := range buffers {
			piece.Buffers[i] = *buffer
			*buffer = nil
		}
		if recover() != nil { // The run of the whole batch will meet the cause again, and report it.
			err = fault.New(fault.Internal, "a piece of the batch has failed")
		}
	}()
	if err := s.begin(b, core.Begin, piece.End-piece.Start); err != nil {
		return err
	}
	return s.feedColumns(b, piece.Start, piece.End)
}
