// Library is the core and the command line as one shared library, for the Python package.
// This file only converts between C's types and Go's.
package main

/*
#include <stdlib.h>
#include "skewless.h"

void *skewless_allocate(size_t size);
int skewless_ask(int (*question)(void));
*/
import "C"

import (
	"errors"
	"runtime/cgo"
	"runtime/debug"
	"slices"
	"strings"
	"unsafe"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/cli"
	"github.com/skewless/skewless/python/internal/feed"
)

func main() {}

// skewless_main runs the command line. Each argument ends with a zero byte.
//
//export skewless_main
func skewless_main(arguments C.Bytes) C.int {
	split := strings.Split(string(view(arguments)), "\x00")
	return C.int(cli.Run(split[:len(split)-1]))
}

//export skewless_engine
func skewless_engine() C.uintptr_t {
	return C.uintptr_t(cgo.NewHandle(&feed.Engine{}))
}

//export skewless_free
func skewless_free(handle C.uintptr_t) {
	cgo.Handle(handle).Delete()
}

// skewless_call gives an engine a request. If that opens a session, the result has its handle.
//
//export skewless_call
func skewless_call(handle C.uintptr_t, request, payload C.Bytes, result *C.Result) {
	defer recoverInto(result)
	engine := cgo.Handle(handle).Value().(*feed.Engine)
	answer, err := engine.Call(string(view(request)), view(payload))
	if err != nil {
		fail(result, err)
		return
	}
	if answer.Session != nil {
		result.number = C.int64_t(cgo.NewHandle(answer.Session))
	}
	result.reply = copied([]byte(answer.Reply))
	buffers := makeBuffers(result, len(answer.Attachments))
	for i, attachment := range answer.Attachments {
		buffers[i] = copied(attachment)
	}
}

// skewless_run takes a batch through a session.
//
//export skewless_run
func skewless_run(handle C.uintptr_t, given *C.Batch, result *C.Result) {
	// A malformed Arrow array may point anywhere. Reading it must not end the interpreter.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverInto(result)
	session := cgo.Handle(handle).Value().(*feed.Session)
	b := batchOf(given)
	outcome, err := session.Run(&b, process{given, result})
	if err != nil {
		fail(result, err)
		return
	}
	result.number = C.int64_t(outcome.Rows)
	result.reply = copied([]byte(outcome.Reply))
	result.layout = copied([]byte(outcome.Layout))
	buffers := makeBuffers(result, len(outcome.Buffers))
	for i, buffer := range outcome.Buffers {
		if unsafe.SliceData(buffer) == (*byte)(unsafe.Pointer(buffers[i].data)) {
			buffers[i].size = C.size_t(len(buffer))
			continue
		}
		isInto := func(given feed.Destination) bool { return unsafe.SliceData(given.Memory) == unsafe.SliceData(buffer) }
		if len(buffer) > 0 && slices.ContainsFunc(b.Into, isInto) {
			buffers[i].size = C.size_t(len(buffer))
			continue
		}
		reserved := buffers[i].data
		buffers[i] = copied(buffer)
		if reserved != nil {
			C.free(unsafe.Pointer(reserved))
		}
	}
}

// process gives a session the memory and the signals of the Python process.
type process struct {
	batch  *C.Batch
	result *C.Result
}

func (p process) Reserve(buffer, buffers, size int) []byte {
	reserved := allocate(size)
	makeBuffers(p.result, buffers)[buffer] = reserved
	return view(reserved)[:0]
}

func (p process) Interrupted() bool {
	return p.batch.interrupted != nil && C.skewless_ask(p.batch.interrupted) != 0
}

func batchOf(b *C.Batch) feed.Batch {
	var into []feed.Destination
	for _, given := range unsafe.Slice(b.into, b.into_count) {
		into = append(into, feed.Destination{Output: view(given.output), Memory: view(given.memory)})
	}
	return feed.Batch{
		Into: into,
		Form: feed.Form(b.form),
		Cells: batch.Cells{
			ItemTags: unsafe.Slice((*batch.Tag)(b.cells.tags), b.cells.count),
			ItemBits: unsafe.Slice((*uint64)(b.cells.bits), b.cells.count),
			Text:     view(b.cells.text),
		},
		Context:  int(b.context),
		RowsCell: int(b.rows_cell),
		Rows:     int(b.rows),
		Columns:  unsafe.Slice((*feed.Column)(unsafe.Pointer(b.columns)), b.column_count),
		Text:     view(b.text),
	}
}

// view returns C's bytes without a copy. They are valid until the export returns.
func view(b C.Bytes) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(b.data)), b.size)
}

func allocate(size int) C.Bytes {
	data := C.skewless_allocate(C.size_t(size))
	if data == nil {
		panic(fault.New(fault.Limit, "there is no memory for a result of %d bytes", size))
	}
	return C.Bytes{data: (*C.char)(data), size: C.size_t(size)}
}

func copied(contents []byte) C.Bytes {
	if len(contents) == 0 {
		return C.Bytes{}
	}
	b := allocate(len(contents))
	copy(view(b), contents)
	return b
}

// makeBuffers returns a result's list of buffers, which its first call makes.
func makeBuffers(result *C.Result, count int) []C.Bytes {
	if result.buffers == nil && count > 0 {
		list := allocate(count * C.sizeof_Bytes)
		clear(view(list))
		result.buffers = (*C.Bytes)(unsafe.Pointer(list.data))
		result.buffer_count = C.size_t(count)
	}
	return unsafe.Slice(result.buffers, result.buffer_count)
}

func fail(result *C.Result, err error) {
	if errors.Is(err, feed.ErrInterrupted) {
		result.status = C.INTERRUPTED
		return
	}
	result.status = C.FAILED
	C.free(unsafe.Pointer(result.reply.data))
	result.reply = copied([]byte(feed.FailureJSON(err)))
}

func recoverInto(result *C.Result) {
	switch recovered := recover().(type) {
	case nil:
	case *fault.Error:
		fail(result, recovered)
	default:
		fail(result, fault.New(fault.Internal, "skewless failed: %v", recovered).WithHint("This is a bug; please report it."))
	}
}
