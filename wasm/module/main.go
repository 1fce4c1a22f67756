//go:build wasip1

// Command module is skewless.wasm: the engine behind five exports. Package wire has their layout.
package main

import (
	"runtime"
	"unsafe"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/wire"
)

var (
	engine core.Engine
	inbox  []byte
	chunk  batch.Chunk
	result = make([]uint32, wire.ResultWords)

	// What the result points to, kept alive until the next call.
	reply       json.Value
	attachments [][]byte
	layout      []byte
)

func main() {}

func address[T any](s []T) uint32 { return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(s)))) }

//go:wasmexport skewless_version
func version() uint32 { return core.Version }

// resizeInbox gives the inbox a new size, keeping the first bytes of what it held, and returns its address.
//
//go:wasmexport skewless_inbox
func resizeInbox(size, keep uint32) uint32 {
	kept := inbox[:min(int(keep), len(inbox))]
	inbox = make([]byte, size)
	copy(inbox, kept)
	return address(inbox)
}

// call runs a method. The inbox holds a JSON object of its "method" and arguments, then the payload at a multiple of 8.
//
//go:wasmexport skewless_call
func call(requestBytes, payloadBytes uint32) uint32 {
	if (int(requestBytes)+7)&^7+int(payloadBytes) > len(inbox) {
		return refuse(batch.Misplaced("message"))
	}
	args, err := json.Parse(string(inbox[:requestBytes]))
	reply = json.Value{}
	attachments = nil
	if err == nil {
		reply, attachments, err = engine.Call(args.Get("method").Text(), args, inbox[(requestBytes+7)&^7:][:payloadBytes])
	}
	result = result[:wire.ResultWords]
	for _, attachment := range attachments {
		result = append(result, address(attachment), uint32(len(attachment)))
	}
	result[wire.ResultBuffers] = uint32(len(attachments))
	return finish(0, 0, err)
}

// feed gives a session the chunk in the inbox, of a batch of that many rows.
//
//go:wasmexport skewless_feed
func feed(handle, step, rows uint32) uint32 {
	s, ok := engine.Object(int(handle)).(*core.Session)
	if !ok {
		return closed()
	}
	err := wire.ReadChunk(inbox, &chunk)
	if err != nil {
		return refuse(err)
	}
	answer, err := s.Feed(core.Step(step), int(rows), &chunk)
	keep(answer)
	return finish(listBuffers(s, step&uint32(core.End) != 0), 0, err)
}

// feedText gives a session the text between two places of the inbox.
//
//go:wasmexport skewless_feed_text
func feedText(handle, step, start, end uint32) uint32 {
	s, ok := engine.Object(int(handle)).(*core.Session)
	if !ok {
		return closed()
	}
	if start > end || int(end) > len(inbox) {
		return refuse(batch.Misplaced("message"))
	}
	used, done, answer, err := s.FeedText(core.Step(step), inbox[start:end])
	keep(answer)
	flags := listBuffers(s, done)
	// Only here does a host look for a new layout, so one that came with a failure waits for the next text.
	if s.Replanned && err == nil {
		layout = []byte(json.Of(s.Layout()).String())
		result = append(result, address(layout), uint32(len(layout)))
		flags = flags | wire.Replanned
	}
	return finish(flags, used, err)
}

func keep(answer core.Reply) {
	reply = (json.Value{})
	if answer != nil {
		reply = answer.JSON()
	}
}

func closed() uint32 { return refuse(fault.New(fault.Usage, "the session has been closed")) }

func refuse(err error) uint32 {
	result = result[:wire.ResultWords]
	return finish(0, 0, err)
}

// listBuffers lists the session's buffers, and empties them: the host copies them before its next call.
func listBuffers(s *core.Session, done bool) (flags uint32) {
	buffers := s.Buffers()
	words := column.Resize(&result, wire.ResultWords+2*len(buffers))[wire.ResultWords:]
	for i, buffer := range buffers {
		words[2*i], words[2*i+1] = address(*buffer), uint32(len(*buffer))
		*buffer = (*buffer)[:0]
	}
	result[wire.ResultRows] = uint32(s.Rows)
	if done {
		flags = wire.Done
	}
	result[wire.ResultBuffers] = uint32(len(buffers))
	return flags
}

func finish(flags uint32, used int, err error) uint32 {
	if err != nil {
		reply = core.AsFailure(err).JSON()
		flags = flags | wire.Failed
	}
	text := column.ViewBytes(reply.String())
	words := (*[wire.ResultWords]uint32)(result)
	words[wire.ResultFlags] = flags
	words[wire.ResultUsed] = uint32(used)
	words[wire.ResultReplyAt] = address(text)
	words[wire.ResultReplyLength] = uint32(len(text))
	if len(text) > 0 || flags&wire.Replanned != 0 {
		// A call with a reply has allocated. An export never yields by itself, so without this the collector falls behind.
		runtime.Gosched()
	}
	return address(result)
}
