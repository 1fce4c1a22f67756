//go:build wasip1

// Command module is skewless.wasm: the engine behind five exports, which docs/abi.md describes.
package main

import (
	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
	"github.com/skewless/skewless/internal/wire"
)

var (
	engine core.Engine
	inbox  []byte
	chunk  batch.Chunk
	result = make([]uint32, wire.ResultWords)

	// What the result points to is kept alive here until the next call.
	reply       core.RawJSON
	attachments [][]byte
	layout      core.RawJSON
)

func main() {}

func address[T any](s []T) uint32 { return uint32(raw.Address(s)) }

//go:wasmexport skewless_version
func version() uint32 { return core.Version }

//go:wasmexport skewless_inbox
func resizeInbox(size, keep uint32) uint32 {
	kept := inbox[:min(int(keep), len(inbox))]
	inbox = make([]byte, size)
	copy(inbox, kept)
	return address(inbox)
}

//go:wasmexport skewless_call
func call(requestBytes, payloadBytes uint32) uint32 {
	payloadAt := wire.Align(int(requestBytes))
	if payloadAt+int(payloadBytes) > len(inbox) {
		return refuse(batch.Misplaced("message"))
	}
	var err error
	reply, attachments, err = engine.Call(string(inbox[:requestBytes]), inbox[payloadAt:][:payloadBytes])
	result = result[:wire.ResultWords]
	for _, attachment := range attachments {
		result = append(result, address(attachment), uint32(len(attachment)))
	}
	result[wire.ResultBuffers] = uint32(len(attachments))
	return finish(0, 0, err)
}

//go:wasmexport skewless_feed
func feed(handle, step, rows uint32) uint32 {
	s := engine.Session(int(handle))
	if s == nil {
		return refuseClosed()
	}
	if err := wire.ReadChunk(inbox, &chunk); err != nil {
		return refuse(err)
	}
	err := s.Feed(core.Step(step), int(rows), &chunk)
	flags := takeResults(s, core.Step(step)&core.End != 0)
	return finish(flags, 0, err)
}

//go:wasmexport skewless_feed_text
func feedText(handle, step, start, end, size uint32) uint32 {
	s := engine.Session(int(handle))
	if s == nil {
		return refuseClosed()
	}
	if start > end || int(end) > len(inbox) {
		return refuse(batch.Misplaced("message"))
	}
	used, state, err := s.FeedText(core.Step(step), inbox[start:end], int(size))
	flags := takeResults(s, state == core.TextDone)
	if state == core.TextRestart {
		flags |= wire.Restart
	}
	// Only here does a host look for a new layout, so one that came with a failure waits for the next text.
	if s.Replanned && err == nil {
		layout = s.Layout().JSON()
		result = append(result, address(raw.ViewBytes(string(layout))), uint32(len(layout)))
		flags |= wire.Replanned
	}
	return finish(flags, used, err)
}

func refuseClosed() uint32 { return refuse(fault.New(fault.Usage, "the session has been closed")) }

func refuse(err error) uint32 {
	result = result[:wire.ResultWords]
	return finish(0, 0, err)
}

// takeResults lists the session's buffers, and empties them: the host copies them before its next call.
func takeResults(s *core.Session, done bool) (flags uint32) {
	buffers := s.Buffers()
	words := raw.Resize(&result, wire.ResultWords+2*len(buffers))[wire.ResultWords:]
	for i, buffer := range buffers {
		words[2*i] = address(*buffer)
		words[2*i+1] = uint32(len(*buffer))
		*buffer = (*buffer)[:0]
	}
	result[wire.ResultRows] = uint32(s.Rows)
	result[wire.ResultExpectedRows] = uint32(s.ExpectedRows)
	result[wire.ResultBuffers] = uint32(len(buffers))
	if !done {
		reply = ""
		return 0
	}
	reply = s.Reply()
	return wire.Done
}

func finish(flags uint32, used int, err error) uint32 {
	if err != nil {
		reply = core.AsFailure(err).JSON()
		flags |= wire.Failed
	}
	words := (*[wire.ResultWords]uint32)(result)
	words[wire.ResultFlags] = flags
	words[wire.ResultUsed] = uint32(used)
	words[wire.ResultReply] = address(raw.ViewBytes(string(reply)))
	words[wire.ResultReplyLength] = uint32(len(reply))
	return address(result)
}
