package host

import (
	"context"
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
)

// nativeCore runs the engine in this process. It reads a record's buffers where they are,
// and writes straight into the results.
type nativeCore struct{ engine core.Engine }

func (c *nativeCore) Call(request string, payload []byte) (core.RawJSON, [][]byte, error) {
	reply, attachments, err := c.engine.Call(request, payload)
	for i, attachment := range attachments {
		attachments[i] = slices.Clone(attachment)
	}
	return reply, attachments, err
}

// load parses a pipeline once, and shares it with every other instance.
func (c *nativeCore) load(v *version) (handle core.Handle, err error) {
	p := v.parsed.Load()
	if p == nil {
		p, err = core.Load(v.text, v.limits)
		if err != nil {
			return 0, err
		}
		v.parsed.Store(p)
	}
	return c.engine.Share(p), nil
}

func (c *nativeCore) feed(session core.Handle, step core.Step, rows int, chunk *batch.Chunk, out *results) error {
	s := c.lend(session, out)
	err := s.Feed(step, rows, chunk)
	reclaim(s, out)
	return err
}

func (c *nativeCore) feedText(session core.Handle, step core.Step, piece []byte, size int, out *results) (used int, err error) {
	s := c.lend(session, out)
	used, out.state, err = s.FeedText(step, piece, size)
	reclaim(s, out)
	out.expectedRows = s.ExpectedRows
	if s.Replanned {
		out.newLayout = s.Layout()
	}
	return used, err
}

// lend makes the results the buffers that a session appends to.
func (c *nativeCore) lend(session core.Handle, out *results) *core.Session {
	s := c.engine.Session(session)
	buffers := s.Buffers()
	out.setBuffers(len(buffers))
	for i, buffer := range buffers {
		*buffer = out.buffers[i]
	}
	return s
}

func reclaim(s *core.Session, out *results) {
	buffers := s.Buffers()
	out.setBuffers(len(buffers))
	for i, buffer := range buffers {
		out.buffers[i] = *buffer
		*buffer = nil
	}
	out.rows = s.Rows
	out.report = s.Report()
}

func (c *nativeCore) spent() bool           { return false }
func (c *nativeCore) close(context.Context) {}
