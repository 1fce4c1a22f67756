package host

import (
	"context"
	"fmt"

	"github.com/tetratelabs/wazero/api"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/read/validate"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/wire"
)

// guest runs the engine in an instance of the module. No address in its memory leaves this file.
type guest struct {
	module api.Module
	memory *linearMemory

	// The exports are looked up once, which takes longer than a small batch does.
	resizeInbox, callMethod, feedChunk, feedSomeText api.Function
	stack                                            [4]uint64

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

// finish calls an export and reads its result, appending the buffers to out's.
func (g *guest) finish(out *results, export api.Function, args ...int) (reply json.Value, used int, err error) {
	at, err := g.invoke(export, args...)
	if err != nil {
		return reply, 0, err
	}
	memory := g.memory.bytes
	words := column.Cast[uint32](memory[at:])
	flags := words[wire.ResultFlags]
	if size := words[wire.ResultReplyLength]; size > 0 {
		reply, err = json.Parse(string(memory[words[wire.ResultReplyAt]:][:size]))
		if err != nil {
			return reply, 0, fmt.Errorf("skewless: reading the module's reply: %w", err)
		}
	}
	if flags&wire.Failed != 0 {
		return json.Value{}, 0, core.FailureFrom(reply)
	}
	out.done = flags&wire.Done != 0
	out.report = nil
	if out.done && reply.Exists() {
		out.report = validate.ReportFrom(reply)
	}
	out.rows = int(words[wire.ResultRows])
	out.size(int(words[wire.ResultBuffers]))
	buffer := func(i int) []byte { return memory[words[wire.ResultWords+2*i]:][:words[wire.ResultWords+2*i+1]] }
	for i := range out.buffers {
		out.buffers[i] = append(out.buffers[i], buffer(i)...)
	}
	if flags&wire.Replanned != 0 {
		var described json.Value
		described, err = json.Parse(string(buffer(len(out.buffers))))
		out.layout = parseLayout(described)
	}
	return reply, int(words[wire.ResultUsed]), err
}

func (g *guest) call(method string, args json.Value, payload []byte) (json.Value, [][]byte, error) {
	request := args.With("method", method).String()
	payloadAt := (len(request) + 7) &^ 7
	inbox, err := g.inbox(payloadAt + len(payload))
	if err != nil {
		return json.Value{}, nil, err
	}
	copy(inbox, request)
	copy(inbox[payloadAt:], payload)
	var out results
	reply, _, err := g.finish(&out, g.callMethod, len(request), len(payload))
	return reply, out.buffers, err
}

func (g *guest) load(v *version) (int, error) {
	before := len(g.memory.bytes)
	handle, err := v.loadInto(g)
	g.settled += len(g.memory.bytes) - before
	return handle, err
}

func (g *guest) feed(session int, step core.Step, rows int, chunk *batch.Chunk, out *results) error {
	for {
		inbox, err := g.inbox(1)
		if err != nil {
			return err
		}
		size := wire.WriteChunk(inbox, chunk)
		if size <= len(inbox) {
			_, _, err = g.finish(out, g.feedChunk, session, int(step), rows)
			return err
		}
		if _, err := g.inbox(size); err != nil {
			return err
		}
	}
}

func (g *guest) feedText(session int, step core.Step, text []byte, out *results) (used int, err error) {
	inbox, err := g.inbox(len(text))
	if err != nil {
		return 0, err
	}
	// It returns after a few megabytes of results, so that the caller can see where they are heading.
	end := copy(inbox, text)
	enough := out.bytes() + 2<<20
	for {
		_, n, err := g.finish(out, g.feedSomeText, session, int(step), used, end)
		used += n
		if err != nil || n == 0 || out.done || out.bytes() > enough || step&core.End == 0 && used > end/2 {
			return used, err
		}
		step &^= core.Begin
	}
}

// spent also retires an instance that one large call has swollen, since linear memory never shrinks.
func (g *guest) spent() bool { return g.dead || len(g.memory.bytes) > 2*g.settled+swollenBytes }

const swollenBytes = 64 << 20

func (g *guest) close(ctx context.Context) {
	_ = g.module.Close(ctx) // it holds nothing but memory
	g.memory.Free()
}
