package chain

import (
	"errors"
	"fmt"
	"runtime"
)

// A RuleError says which rule ended a run, by returning an error, by calling Fail or by panicking.
type RuleError struct {
	Rule string
	Err  error
}

func (e *RuleError) Error() string { return fmt.Sprintf("the rule %q failed: %v", e.Rule, e.Err) }

func (e *RuleError) Unwrap() error { return e.Err }

// Fail ends the run with a [RuleError] that wraps err, unless err is nil. It is how the function given to
// [EachTurn], [EachBlock], [EachText] or [Once] returns an error. The error's text goes into reports and logs,
// so it must not quote the transcript.
func (e *element) Fail(err error) {
	if err != nil && e.tr.err == nil {
		e.tr.abort(&RuleError{Rule: e.tr.running.rule.Name, Err: err})
	}
}

// abort ends the run with an error that is no rule's fault, unless it has failed already.
func (tr *Transcript) abort(err error) {
	if tr.err == nil {
		tr.err = err
	}
}

// fail ends the run because the running rule has broken the contract of a method.
func (tr *Transcript) fail(what string) { tr.Fail(errors.New("it " + what)) }

// catch is deferred wherever a run enters the rules. It turns a panic into the run's error, and stores that
// in err.
func (tr *Transcript) catch(err *error) {
	if v := recover(); v != nil {
		tr.Fail(panicError{v})
	}
	*err = tr.err
}

// A panicError holds the value of a panic. That may quote the transcript, so the text gives only its type,
// unless it is a runtime error.
type panicError struct{ value any }

func (p panicError) Error() string {
	if cause, ok := p.value.(runtime.Error); ok {
		return "it panicked: " + cause.Error()
	}
	return fmt.Sprintf("it panicked with a value of type %T", p.value)
}

func (p panicError) Unwrap() error {
	cause, _ := p.value.(error)
	return cause
}
