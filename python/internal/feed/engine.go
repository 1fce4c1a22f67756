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

// Callee is an engine or a session. Its methods take and give JSON, so a new one of the core's needs no code here.
type Callee interface {
	Call(method, arguments string, payload []byte) (Answer, error)
}

// Answer is what a method gives.
type Answer struct {
	Reply       string
	Attachments [][]byte
	Session     *Session // if the method opened one
}

// Engine holds one Python object's counterpart in the core: a pipeline, statistics or a fit. It is safe for concurrent use.
type Engine struct {
	mu   sync.Mutex
	core core.Engine
}

// Call implements [Callee].
func (e *Engine) Call(method, arguments string, payload []byte) (Answer, error) {
	args, err := json.Parse(arguments)
	if err != nil {
		return Answer{}, err
	}
	switch method {
	case "import":
		return importDescription(args, payload)
	case "embed":
		return embed(args, payload)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	reply, attachments, err := e.core.Call(method, args, payload)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Reply: reply.String(), Attachments: attachments}
	if handle, opened := reply.Get("session").Int(); opened {
		// A session leaves the engine, so that it runs without the lock.
		answer.Session = newSession(e.core.Object(int(handle)).(*core.Session))
		_, _, err = e.core.Call("release", json.Members("handles", []int{int(handle)}), nil)
	}
	return answer, err
}

// FailureJSON returns any error as the module would give it.
func FailureJSON(err error) string {
	failure := core.AsFailure(err)
	if _, refused := errors.AsType[*importer.Refusal](err); refused {
		failure.Fault.Code = fault.Spec
	}
	return failure.JSON().String()
}
