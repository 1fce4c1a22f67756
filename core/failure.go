package core

import (
	"github.com/skewless/skewless/core/fault"
)

// Failure is an error, with the report if it is about invalid data.
type Failure struct {
	Fault  *fault.Error
	Report *Report
}

func (f *Failure) Error() string { return f.Fault.Error() }

// Unwrap returns the fault.
func (f *Failure) Unwrap() error { return f.Fault }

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

// invalid is the failure of a report that is not OK.
func invalid(report *Report) *Failure { return &Failure{Fault: report.Err(), Report: report} }

// guard, when deferred, makes any error or panic a Failure.
func guard(err *error) {
	recovered := recover()
	if recovered != nil || *err != nil {
		*err = failureOf(recovered, *err)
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

// FailureReply is the reply of any call or feed that has failed.
type FailureReply struct {
	Code    string  `json:"code" values:"spec data invalid limit usage internal"`
	Message string  `json:"message"`         // All that a user should be shown: the place, the cause and the hint.
	Cause   string  `json:"cause"`           // What was found, and what was expected.
	Path    string  `json:"path,omitzero"`   // The place in a JSON document, such as features.x.input.
	Line    int     `json:"line,omitzero"`   // It counts from 1.
	Column  int     `json:"column,omitzero"` // It counts characters from 1.
	Hint    string  `json:"hint,omitzero"`   // What to do about it.
	Report  *Report `json:"report,omitzero"` // The rules that invalid data broke.
}

func (f *Failure) reply() *FailureReply {
	e := f.Fault
	return &FailureReply{
		Code: string(e.Code), Message: e.Error(), Cause: e.Message, Path: e.Path,
		Line: e.Line, Column: e.Column, Hint: e.Hint, Report: f.Report,
	}
}

// JSON returns the failure as a [FailureReply].
func (f *Failure) JSON() RawJSON { return RawJSON(encodeFailureReply(f.reply()).String()) }

// Failure returns the failure that the reply stands for.
func (r *FailureReply) Failure() *Failure {
	e := &fault.Error{Code: fault.Code(r.Code), Message: r.Cause, Path: r.Path, Line: r.Line, Column: r.Column, Hint: r.Hint}
	return &Failure{Fault: e, Report: r.Report}
}
