package host

import (
	"context"
	"fmt"
	"math"

	"github.com/tetratelabs/wazero/api"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
	"github.com/skewless/skewless/internal/wire"
)

// guest runs the engine in an instance of the module. No address in its memory leaves this file.
type guest struct {
	module api.Module
	memory *linearMemory

	// The exports are looked up once, which takes longer than a small batch does.
	resizeInbox, callMethod, feedChunk, feedSomeText api.Function
	stack                                            [5]uint64

	inboxAt, inboxSize int
	settled            int // the memory's size after the last load
	dead               bool
}

func newGuest(module api.Module, memory *linearMemory) *guest {
	return &guest{
		module: module, memory: memory, settled: len(memory.bytes),
		resizeInbox: module.ExportedFunction("skewless_inbox"), callMethod: module.ExportedFunction("skewless_call"),
		feedChunk: module.ExportedFunction("skewless_feed"), feedSomeText: module.ExportedFunction("skewless_feed_text"),
	}
}

// invoke calls an export. It takes no context: wazero's checks for one slow loops by four times
// or more, so callers check theirs between chunks.
func (g *guest) invoke(export api.Function, args ...int) (int, error) {
	if g.dead {
		return 0, &Error{Code: CodeInternal, Message: "the module has stopped"}
	}
	for i, arg := range args {
		g.stack[i] = uint64(uint32(arg))
	}
	if err := export.CallWithStack(context.Background(), g.stack[:]); err != nil {
		g.dead = true
		if g.memory.refused {
			return 0, errBudget(g.memory.budget)
		}
		return 0, &Error{Code: CodeInternal, Message: fmt.Sprintf("the module stopped: %v", err)}
	}
	return int(uint32(g.stack[0])), nil
}

// inbox returns at least size bytes for a request.
func (g *guest) inbox(size int) ([]byte, error) {
	if size > g.inboxSize {
		if size > 1<<30 {
			return nil, &Error{Code: CodeLimit, Message: fmt.Sprintf("%d bytes are more than the module can be given at once", size)}
		}
		size = max(size, g.inboxSize+g.inboxSize/2, 64<<10)
		at, err := g.invoke(g.resizeInbox, size, 0)
		if err != nil {
			return nil, err
		}
		g.inboxAt = at
		g.inboxSize = size
	}
	return g.memory.bytes[g.inboxAt:][:g.inboxSize], nil
}

// finish calls an export and reads its result, appending the buffers to out's. The reply is valid until the next call.
func (g *guest) finish(out *results, export api.Function, args ...int) (reply []byte, used int, err error) {
	at, err := g.invoke(export, args...)
	if err != nil {
		return nil, 0, err
	}
	memory := g.memory.bytes
	words := raw.Cast[uint32](memory[at:])
	flags := words[wire.ResultFlags]
	reply = memory[words[wire.ResultReply]:][:words[wire.ResultReplyLength]]
	if flags&wire.Failed != 0 {
		return nil, 0, failureIn(reply)
	}
	out.rows = int(words[wire.ResultRows])
	out.expectedRows = int(words[wire.ResultExpectedRows])
	out.setBuffers(int(words[wire.ResultBuffers]))
	buffer := func(i int) []byte { return memory[words[wire.ResultWords+2*i]:][:words[wire.ResultWords+2*i+1]] }
	for i := range out.buffers {
		out.buffers[i] = append(out.buffers[i], buffer(i)...)
	}
	out.state = core.TextMore
	out.report = nil
	if flags&wire.Restart != 0 {
		out.state = core.TextRestart
	}
	if flags&wire.Done != 0 {
		out.state = core.TextDone
		if len(reply) > 0 {
			out.report = new(core.Report)
			err = out.report.UnmarshalJSON(reply)
		}
	}
	if flags&wire.Replanned != 0 && err == nil {
		out.newLayout, err = core.Decode[core.ResultLayout](core.RawJSON(buffer(len(out.buffers))))
	}
	return reply, int(words[wire.ResultUsed]), err
}

func failureIn(reply []byte) error {
	failure, err := core.Decode[core.FailureReply](core.RawJSON(reply))
	if err != nil {
		return err
	}
	return failure.Failure()
}

func (g *guest) Call(request string, payload []byte) (core.RawJSON, [][]byte, error) {
	payloadAt := wire.Align(len(request))
	inbox, err := g.inbox(payloadAt + len(payload))
	if err != nil {
		return "", nil, err
	}
	copy(inbox, request)
	copy(inbox[payloadAt:], payload)
	var out results
	reply, _, err := g.finish(&out, g.callMethod, len(request), len(payload))
	return core.RawJSON(reply), out.buffers, err
}

func (g *guest) load(v *version) (core.Handle, error) {
	before := len(g.memory.bytes)
	reply, _, err := core.Ask(g, &core.LoadRequest{Limits: v.limits}, v.text)
	g.settled += len(g.memory.bytes) - before
	if err != nil {
		return 0, err
	}
	return reply.Pipeline, nil
}

func (g *guest) feed(session core.Handle, step core.Step, rows int, chunk *batch.Chunk, out *results) error {
	for size := 1; ; {
		inbox, err := g.inbox(size)
		if err != nil {
			return err
		}
		size = wire.WriteChunk(inbox, chunk)
		if size <= len(inbox) {
			_, _, err = g.finish(out, g.feedChunk, session, int(step), rows)
			return err
		}
	}
}

// feedText copies a piece of text once, and feeds it several times. It returns when it is time
// to move on to the next piece, or after a few megabytes of results, so that the caller can make room for the rest.
func (g *guest) feedText(session core.Handle, step core.Step, piece []byte, size int, out *results) (used int, err error) {
	inbox, err := g.inbox(len(piece))
	if err != nil {
		return 0, err
	}
	end := copy(inbox, piece)
	enoughBytes := out.bytes() + 2<<20
	for ; ; step &^= core.Begin {
		_, n, err := g.finish(out, g.feedSomeText, session, int(step), used, end, min(size, math.MaxUint32))
		used += n
		isMostlyUsed := step&core.End == 0 && used > end/2
		if err != nil || n == 0 || out.state != core.TextMore || out.bytes() > enoughBytes || isMostlyUsed {
			return used, err
		}
	}
}

// spent also retires an instance that one large call has swollen, since linear memory never shrinks.
func (g *guest) spent() bool { return g.dead || len(g.memory.bytes) > 2*g.settled+swollenBytes }

const swollenBytes = 64 << 20

func (g *guest) close(ctx context.Context) {
	_ = g.module.Close(ctx) // it holds nothing but memory
	g.memory.Free()
}
