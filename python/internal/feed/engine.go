// Package feed takes the Python package's calls and batches to the core.
package feed

import (
	"errors"
	"sync"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/internal/json"
)

// Answer is what a request gives.
type Answer struct {
	Reply       string
	Attachments [][]byte
	Session     *Session // if the request opened one
}

// Engine holds one Python object's counterpart in the core: a pipeline, statistics, a fit or a preview.
// It is safe for concurrent use.
type Engine struct {
	mu   sync.Mutex
	core core.Engine

	closePreview func() error
}

// Call answers a request. Requests and replies are the core's JSON, so a new method or option of the core's needs no code here.
func (e *Engine) Call(text string, payload []byte) (Answer, error) {
	request, err := json.Parse(text)
	if err != nil {
		return Answer{}, err
	}
	switch request.Get("method").Text() {
	case "import":
		return importDescription(request, payload)
	case "embed":
		return embed(request, payload)
	case "preview":
		return e.preview(request, payload)
	case "closePreview":
		return Answer{}, e.closePreview()
	case "open":
		return e.open(request.Get("job"), request.Get("setup"))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	reply, attachments, err := e.core.Call(text, payload)
	return Answer{Reply: string(reply), Attachments: attachments}, err
}

// open starts a job, and readies its session with the request in setup, if there is one.
// The session then leaves the engine, so that it runs without the lock.
func (e *Engine) open(job, setup json.Value) (Answer, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	opened, _, err := e.core.Call(job.String(), nil)
	if err != nil {
		return Answer{}, err
	}
	handle, _ := json.Raw([]byte(opened)).Get("session").Int()
	answer := Answer{Session: &Session{core: e.core.Session(int(handle))}}
	if setup.Exists() {
		var reply core.RawJSON
		reply, _, err = e.core.Call(setup.With("session", handle).String(), nil)
		answer.Reply = string(reply)
	}
	_, _, unreleased := e.core.Call(json.Members("method", "release", "handles", []int{int(handle)}).String(), nil)
	if err != nil {
		return Answer{}, err
	}
	if setup.Get("method").Text() == "select" {
		answer.Session.noteLayout()
		answer.Session.helpers = e.helpersFor(job, setup)
	}
	return answer, unreleased
}

// helpersFor lets a session that transforms or validates open more like itself.
func (e *Engine) helpersFor(job, setup json.Value) helpers {
	method := job.Get("method").Text()
	if method != "transform" && method != "validate" {
		return helpers{}
	}
	open := func() (*Session, error) {
		answer, err := e.open(job, setup)
		return answer.Session, err
	}
	return helpers{open: open, validates: method == "validate"}
}

// FailureJSON returns any error as the module would give it.
func FailureJSON(err error) string {
	failure := core.AsFailure(err)
	if _, refused := errors.AsType[*importer.Refusal](err); refused {
		failure.Fault.Code = fault.Spec
	}
	return string(failure.JSON())
}
