// Package core is the one door into the core, for the module and for a native host alike.
// [Engine.Call] answers requests that are JSON, and a [Session] takes batches. Neither panics.
package core

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/read/validate"
	"github.com/skewless/skewless/internal/json"
)

// Version numbers the interface between the module and its hosts. It changes whenever
// a host of one version could not run a module of another.
const Version = 1

// Engine holds the objects that a host has made, by handle. It serves one goroutine at a time.
type Engine struct {
	objects []any
	free    []int
}

// Request is a call of a method.
type Request struct {
	Engine *Engine
	Args   json.Value
	// Payload is bulk data, such as a pipeline's text. It is valid only during the call.
	Payload []byte
	// Attachments are bulk results, which the method may add. The host copies them before its next call.
	Attachments [][]byte
}

// method answers a request.
type method struct {
	name string
	call func(r *Request) (json.Value, error)
}

// Failure is an error, with the report if it is about invalid data.
type Failure struct {
	Fault  *fault.Error
	Report *validate.Report
}

func (f *Failure) Error() string { return f.Fault.Error() }
func (f *Failure) Unwrap() error { return f.Fault }

// Call runs a method. Its error is a [*Failure].
func (e *Engine) Call(name string, args json.Value, payload []byte) (reply json.Value, attachments [][]byte, err error) {
	defer guard(&err)
	for _, family := range [...][]method{pipelineMethods, sessionMethods, streamMethods, trainingMethods, surveyMethods, tensorMethods, verifyMethods} {
		if at := slices.IndexFunc(family, func(m method) bool { return m.name == name }); at >= 0 {
			r := Request{Engine: e, Args: args, Payload: payload}
			reply, err = family[at].call(&r)
			return reply, r.Attachments, err
		}
	}
	return json.Value{}, nil, fault.New(fault.Usage, "this module has no method %q", name)
}

// guard, when deferred, makes any error or panic a Failure.
func guard(err *error) {
	if r := recover(); r != nil || *err != nil {
		*err = failureOf(r, *err)
	}
}

// failureOf returns what was recovered or, if that is nil, the error.
func failureOf(recovered any, err error) *Failure {
	switch r := recovered.(type) {
	case nil:
	case *fault.Error:
		err = r
	default:
		err = fault.New(fault.Internal, "skewless failed: %v", r).WithHint("This is a bug; please report it.")
	}
	return AsFailure(err)
}

// AsFailure returns any error of the core as a Failure.
func AsFailure(err error) *Failure {
	switch e := err.(type) {
	case *Failure:
		return e
	case *fault.Error:
		return &Failure{Fault: e}
	}
	return &Failure{Fault: fault.New(fault.Data, "%s", err)}
}

// Keep stores an object, and returns its handle.
func (e *Engine) Keep(object any) int {
	if n := len(e.free); n > 0 {
		handle := e.free[n-1]
		e.objects[handle-1] = object
		e.free = e.free[:n-1]
		return handle
	}
	e.objects = append(e.objects, object)
	return len(e.objects)
}

// Object returns what a handle stands for, or nil.
func (e *Engine) Object(handle int) any {
	if handle < 1 || handle > len(e.objects) {
		return nil
	}
	return e.objects[handle-1]
}

// Int returns a whole-number argument, or 0 if it is absent.
func (r *Request) Int(key string) int {
	n, _ := r.Args.Get(key).Int()
	return int(n)
}

// object returns what an argument is the handle of. If that is no T, the call fails.
func object[T any](r *Request, key string) T {
	found, ok := r.Engine.Object(r.Int(key)).(T)
	if !ok {
		panic(fault.New(fault.Usage, "the %s has been closed", key))
	}
	return found
}

func release(r *Request) (json.Value, error) {
	for c := r.Args.Get("handles").Walk(); c.Next(); {
		if handle, _ := c.Value.Int(); r.Engine.Object(int(handle)) != nil {
			r.Engine.objects[handle-1], r.Engine.free = nil, append(r.Engine.free, int(handle))
		}
	}
	return json.Members(), nil
}

// JSON is how a failure crosses the module's boundary.
func (f *Failure) JSON() json.Value {
	e := f.Fault
	v := json.Members("code", string(e.Code), "message", e.Error(), "cause", e.Message, "path", json.If(e.Path != "", e.Path),
		"line", json.If(e.Line > 0, e.Line), "column", json.If(e.Column > 0, e.Column), "hint", json.If(e.Hint != "", e.Hint))
	if f.Report != nil {
		v = v.With("report", f.Report.JSON())
	}
	return v
}

// FailureFrom reads what [Failure.JSON] wrote.
func FailureFrom(v json.Value) *Failure {
	line, _ := v.Get("line").Int()
	column, _ := v.Get("column").Int()
	f := &Failure{Fault: &fault.Error{
		Code: fault.Code(v.Get("code").Text()), Message: v.Get("cause").Text(), Path: v.Get("path").Text(),
		Line: int(line), Column: int(column), Hint: v.Get("hint").Text(),
	}}
	if report := v.Get("report"); report.Exists() {
		f.Report = validate.ReportFrom(report)
	}
	return f
}
