package host

import (
	"errors"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
)

// Error is every error that comes from the core, which words it alike in each runtime.
// Its Code says whose fault it is.
type Error = fault.Error

// The codes of an [Error].
const (
	CodeSpec     = fault.Spec     // the pipeline file is wrong
	CodeData     = fault.Data     // the batch cannot be read at all
	CodeInvalid  = fault.Invalid  // the data breaks a rule: the error is also an [*InvalidError]
	CodeLimit    = fault.Limit    // a limit, or the memory budget, was passed
	CodeUsage    = fault.Usage    // the call is wrong
	CodeInternal = fault.Internal // a bug in skewless
)

// A report, and its parts.
type (
	// Report says which rules a batch broke.
	Report = core.Report
	// Violation is one rule that one column broke.
	Violation = core.Violation
	// Example is one place where a rule was broken.
	Example = core.Example
)

// InvalidError is the error of a batch that breaks a rule.
type InvalidError struct {
	Report *Report
	cause  *Error
}

// NewInvalidError returns the error for a report that is not OK, such as one that several batches add up to.
func NewInvalidError(report *Report) *InvalidError {
	return &InvalidError{Report: report, cause: report.Err()}
}

func (e *InvalidError) Error() string { return e.cause.Error() }

// Unwrap returns the [*Error] that words the first violation.
func (e *InvalidError) Unwrap() error { return e.cause }

// ErrClosed is the error of a call on a pipeline or runtime that has been closed.
var ErrClosed = errors.New("skewless: closed")

// publicError gives a failure of the engine its public type.
func publicError(err error) error {
	failure, ok := errors.AsType[*core.Failure](err)
	switch {
	case !ok:
		return err
	case failure.Report != nil:
		return &InvalidError{Report: failure.Report, cause: failure.Fault}
	}
	return failure.Fault
}
