package host

import (
	"context"
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/read/validate"
	"github.com/skewless/skewless/internal/json"
)

// nativeCore runs the engine in this process. It reads a record's buffers where they are,
// and writes straight into the results.
type nativeCore struct{ engine core.Engine }

func (c *nativeCore) call(method string, args json.Value, payload []byte) (json.Value, [][]byte, error) {
	reply, attachments, err := c.engine.Call(method, args, payload)
	for i, attachment := range attachments {
		attachments[i] = slices.Clone(attachment)
	}
	return reply, attachments, err
}

// load parses a pipeline once, and shares it with every other instance.
func (c *nativeCore) load(v *version) (int, error) {
	if shared := v.parsed.Load(); shared != nil {
		return c.engine.Keep(*shared), nil
	}
	handle, err := v.loadInto(c)
	if err == nil {
		parsed := c.engine.Object(handle)
		v.parsed.Store(&parsed)
	}
	return handle, err
}

func (c *nativeCore) feed(session int, step core.Step, rows int, chunk *batch.Chunk, out *results) error {
	s := c.lend(session, out)
	reply, err := s.Feed(step, rows, chunk)
	reclaim(s, out, reply, step&core.End != 0)
	return err
}

func (c *nativeCore) feedText(session int, step core.Step, text []byte, out *results) (used int, err error) {
	s := c.lend(session, out)
	used, done, reply, err := s.FeedText(step, text)
	reclaim(s, out, reply, done)
	return used, err
}

// lend makes the results the buffers that a session appends to.
func (c *nativeCore) lend(session int, out *results) *core.Session {
	s := c.engine.Object(session).(*core.Session)
	buffers := s.Buffers()
	out.size(len(buffers))
	for i, buffer := range buffers {
		*buffer = out.buffers[i]
	}
	return s
}

func reclaim(s *core.Session, out *results, reply core.Reply, done bool) {
	out.report, _ = reply.(*validate.Report)
	out.done = done
	buffers := s.Buffers()
	out.size(len(buffers))
	for i, buffer := range buffers {
		out.buffers[i] = *buffer
		*buffer = nil
	}
	out.rows = s.Rows
	if s.Replanned {
		out.layout = parseLayout(s.Layout())
	}
}

func (c *nativeCore) spent() bool           { return false }
func (c *nativeCore) close(context.Context) {}
