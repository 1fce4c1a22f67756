package dataset

import (
	"context"
	"io"
	"runtime"
	"sync"
)

// Map runs work on every block, on that many goroutines (0 for one on each core), and gives the
// results to collect in the blocks' order, on the caller's goroutine. Worker numbers, from 0,
// let work keep state of its own. Few more blocks than workers are in memory at once.
//
// Map returns the error of the earliest block that has one, once all work has stopped.
// It does not wait for a read, so that a silent pipe cannot hold up a cancellation.
func Map[T any](ctx context.Context, r *Reader, workers int, work func(worker int, b *Block) (T, error), collect func(b *Block, result T) error) error {
	type job struct {
		block  *Block
		result T
		err    error
		done   chan struct{}
	}
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	ordered := make(chan *job, workers+1)
	waiting := make(chan *job, workers+2)
	go func() {
		for failed := false; !failed; {
			j := &job{done: make(chan struct{})}
			j.block, j.err = r.nextUnless(ctx)
			if j.err != nil {
				failed = true
				close(j.done)
			}
			select {
			case ordered <- j:
			case <-ctx.Done():
				return
			}
			if !failed {
				waiting <- j // has room for every job that is not yet collected
			}
		}
	}()
	for worker := range workers {
		running.Go(func() {
			for ctx.Err() == nil {
				select {
				case j := <-waiting:
					j.result, j.err = work(worker, j.block)
					j.err = inFile(j.err, j.block.File)
					close(j.done)
				case <-ctx.Done():
				}
			}
		})
	}
	for {
		j, err := receive(ctx, ordered)
		if err == nil {
			_, err = receive(ctx, j.done)
		}
		switch {
		case err != nil:
			return err
		case j.block == nil && j.err == io.EOF: //nolint:errorlint // Next returns it bare
			return nil
		case j.err != nil:
			return j.err
		}
		if err := collect(j.block, j.result); err != nil {
			return err
		}
	}
}

func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value, ctx.Err()
}
