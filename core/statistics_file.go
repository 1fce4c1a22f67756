package core

import "io"

// SaveTo writes what [Statistics.Save] returns, in far less memory.
func (s *Statistics) SaveTo(w io.Writer, compact bool) error {
	return s.profile.Write(w, compact, s.Parallel.run)
}
