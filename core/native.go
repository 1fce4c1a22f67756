//go:build !wasip1

package core

// This file gives Go programs typed replies. It needs encoding/json, which the module has no room for.

import (
	stdjson "encoding/json"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/learn/infer"
	"github.com/skewless/skewless/internal/json"
)

// Caller is an [Engine], in this process or in an instance of the module.
type Caller interface {
	Call(request string, payload []byte) (reply RawJSON, attachments [][]byte, err error)
}

// Ask sends a request to an engine, and returns its reply and its attachments.
func Ask[Reply any](engine Caller, request Request[Reply], payload []byte) (*Reply, [][]byte, error) {
	text, attachments, err := engine.Call(Encode(request), payload)
	if err != nil {
		return nil, nil, err
	}
	reply, err := Decode[Reply](text)
	return reply, attachments, err
}

// Decode reads a reply.
func Decode[Reply any](text RawJSON) (*Reply, error) {
	reply := new(Reply)
	if err := stdjson.Unmarshal([]byte(text), reply); err != nil {
		return nil, fault.New(fault.Internal, "the engine's reply cannot be read: %v", err)
	}
	return reply, nil
}

func decodeValue[Reply any](value json.Value, err error) (*Reply, error) {
	if err != nil {
		return nil, err
	}
	return Decode[Reply](RawJSON(value.String()))
}

// Describe returns the pipeline's inputs, features, outputs and fingerprint. Given names, it describes those as its outputs.
func (p *Pipeline) Describe(outputs ...string) (*Description, error) {
	return decodeValue[Description](p.graph.Describe(outputs))
}

// Summary describes each column.
func (s *Statistics) Summary() (*Summary, error) {
	return decodeValue[Summary](s.profile.Figures(s.summarize()), nil)
}

// Drift compares the statistics with a baseline. A threshold of zero means the default.
func (s *Statistics) Drift(baseline *Statistics, threshold float64) (*Drift, error) {
	if threshold == 0 {
		return decodeValue[Drift](s.drift(baseline, nil))
	}
	return decodeValue[Drift](s.drift(baseline, &threshold))
}

// Infer drafts a spec for the data so far.
func (s *Statistics) Infer(options InferOptions) (*Draft, error) {
	reasons, spec, err := s.infer(options)
	draft, err := decodeValue[Draft](reasons, err)
	if err != nil {
		return nil, err
	}
	draft.Spec = []byte(spec)
	return draft, nil
}

// InferInput drafts the input for one of [Statistics.Columns], as the text of a JSON object. That is empty if the column can be no input.
func (s *Statistics) InferInput(place int) (RawJSON, error) {
	input, err := infer.Input(s.summarize(), place)
	return RawJSON(input.String()), err
}
