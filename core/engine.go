// Package core is the one door into skewless, for the WebAssembly module and for Go programs alike.
//
// An [Engine] answers requests that are JSON, and a [Session] takes batches. Neither panics. Each request is a type
// whose name ends in Request, from which the engine's dispatch, the TypeScript types and docs/abi.md are generated.
//
// A Go program that shares work among goroutines or machines uses [Pipeline], [Fit] and [Statistics] directly.
// Most programs want package host instead.
package core

//go:generate go run ../internal/abi ..

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// Version numbers the interface between the module and its hosts. It changes whenever
// a host of one version could not run a module of another.
const Version = 2

// Handle stands for an object that an engine holds, until it is released. It is never 0.
type Handle = int

// Engine holds the objects that a host has made. It serves one goroutine at a time, and its zero value is ready.
type Engine struct {
	objects []any
	free    []Handle
}

// call is what a method has besides its arguments.
type call struct {
	engine      *Engine
	payload     []byte // valid only during the call
	attachments [][]byte
}

// encoded is a reply that the core's insides write as JSON. The parameter declares its form.
type encoded[Form any] = json.Value

// Call answers a request: a JSON object of the "method" and its arguments, as [Encode] writes it. The payload is bulk
// data, such as a pipeline's text. Attachments are bulk results, which the host must copy before its next call and never change.
// The error is a [*Failure].
func (e *Engine) Call(request string, payload []byte) (reply RawJSON, attachments [][]byte, err error) {
	defer guard(&err)
	arguments, err := json.Parse(request)
	if err != nil {
		return "", nil, err
	}
	c := call{engine: e, payload: payload}
	answer, err := c.dispatch(arguments.Get("method").Text(), arguments)
	if err != nil {
		return "", nil, err
	}
	return RawJSON(answer.String()), c.attachments, nil
}

// noSuchMethod is the error for a method that this build lacks.
func noSuchMethod(method string) error {
	if servingOnly {
		return fault.New(fault.Usage, "the serving build has no method %q", method).WithHint("It only loads, validates and transforms: use the full module.")
	}
	return fault.New(fault.Usage, "this module has no method %q", method)
}

func (c *call) attach(text string) { c.attachments = append(c.attachments, raw.ViewBytes(text)) }

func (e *Engine) keep(object any) Handle {
	if len(e.free) == 0 {
		e.objects = append(e.objects, object)
		return len(e.objects)
	}
	handle := e.free[len(e.free)-1]
	e.free = e.free[:len(e.free)-1]
	e.objects[handle-1] = object
	return handle
}

func (e *Engine) object(handle Handle) any {
	if handle < 1 || handle > len(e.objects) {
		return nil
	}
	return e.objects[handle-1]
}

// Share gives the engine a pipeline that has already been loaded.
func (e *Engine) Share(p *Pipeline) Handle { return e.keep(p) }

// Session returns the session that a handle stands for, or nil. Sessions of one pipeline may run on several goroutines at once.
func (e *Engine) Session(handle Handle) *Session {
	s, _ := e.object(handle).(*Session)
	return s
}

// objectOf returns what a handle stands for. If that is no T, it fails the call.
func objectOf[T any](c *call, handle Handle, what string) T {
	found, ok := c.engine.object(handle).(T)
	if !ok {
		panic(fault.New(fault.Usage, "the %s has been closed", what))
	}
	return found
}

// ReleaseRequest frees objects. Handles that stand for nothing are passed over.
//
//abi:serving
type ReleaseRequest struct {
	Handles []Handle `json:"handles"`
}

func (q *ReleaseRequest) answer(c *call) error {
	e := c.engine
	for _, handle := range q.Handles {
		if e.object(handle) != nil {
			e.objects[handle-1] = nil
			e.free = append(e.free, handle)
		}
	}
	return nil
}
