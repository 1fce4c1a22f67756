package dataset

import "github.com/skewless/skewless/internal/atomicfile"

// syncBytes is how much is written between two requests to put a file on the disk.
const syncBytes = 4 << 20

// earlySyncer has the disk take a file while it is still being written, so that little is left to wait for when it is committed.
type earlySyncer struct {
	file     *atomicfile.File
	unsynced int
	syncing  chan error // It is nil unless a sync has started, and its result has not been taken.
}

func (s *earlySyncer) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var n int
		n, err = s.file.Write(data[written:min(written+syncBytes, len(data))])
		written += n
		s.unsynced += n
		isBusy := s.syncing != nil && len(s.syncing) == 0
		if err == nil && s.unsynced >= syncBytes && !isBusy {
			err = s.wait()
			s.start()
		}
	}
	return written, err
}

func (s *earlySyncer) start() {
	result := make(chan error, 1)
	s.syncing = result
	s.unsynced = 0
	go func() { result <- s.file.Sync() }()
}

// wait returns the error of the last sync. The system reports a failure only once, so it must not be dropped.
func (s *earlySyncer) wait() error {
	result := s.syncing
	s.syncing = nil
	if result == nil {
		return nil
	}
	return <-result
}
