// Package errs has akspool's error type: a message, its fix, and a kind that says what a caller can do about it.
package errs

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"
)

// Kind says what a caller can do about an error. The command line's exit code follows from it.
type Kind int

const (
	Remote       Kind = iota // Azure or Kubernetes refused, and a retry will not help
	Transient                // throttling, a 5xx or the network: try again
	SignIn                   // no login, or an expired one
	Forbidden                // the login lacks a right
	NotFound                 // Azure or Kubernetes has no such thing
	Conflict                 // the object is busy, or changed since it was read: read it again
	BudgetDenied             // a disruption budget refused an eviction
	Invalid                  // a bad value, or an unknown or ambiguous target
	Refused                  // akspool wrote nothing: a blocker, a stale plan, read-only mode
	Paused                   // stopped at a safe step, and can be resumed
	Bug                      // akspool itself has failed
)

// Error is one readable sentence, with the likely fix.
type Error struct {
	Kind       Kind          `json:"-"`
	Message    string        `json:"message"`
	Fix        string        `json:"fix,omitempty"`
	Code       string        `json:"code,omitempty"` // Azure's error code
	RequestID  string        `json:"requestId,omitempty"`
	Operation  string        `json:"operationId,omitempty"`
	RetryAfter time.Duration `json:"-"`
	Cause      error         `json:"-"`
}

func Errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Invalidf refuses bad input. The fix is in whole sentences.
func Invalidf(fix, format string, args ...any) *Error {
	return Errorf(Invalid, format, args...).WithFix("%s", fix)
}

// WithFix is a copy that says what to do, in whole sentences.
func (e *Error) WithFix(format string, args ...any) *Error {
	fixed := *e
	fixed.Fix = fmt.Sprintf(format, args...)
	return &fixed
}

// Because is a copy with a cause, which errors.Is finds.
func (e *Error) Because(cause error) *Error {
	caused := *e
	caused.Cause = cause
	return &caused
}

// Summary is the message with its code and IDs, without the fix.
func (e *Error) Summary() string {
	var notes []string
	for _, note := range [][2]string{{"", e.Code}, {"operation ", e.Operation}, {"request ", e.RequestID}} {
		if note[1] != "" {
			notes = append(notes, note[0]+note[1])
		}
	}
	message := strings.TrimRight(e.Message, ". ")
	if len(notes) == 0 {
		return message
	}
	return message + " (" + strings.Join(notes, ", ") + ")"
}

func (e *Error) Error() string {
	if e.Fix == "" {
		return e.Summary()
	}
	return e.Summary() + ". " + e.Fix
}

func (e *Error) Unwrap() error { return e.Cause }

// From finds the Error in err, or wraps a foreign error as Remote. It is nil for nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Kind: Remote, Message: err.Error(), Cause: err}
}

func Is(err error, kind Kind) bool { return err != nil && From(err).Kind == kind }

// Recover, when deferred, turns a panic into an error of the kind Bug, and logs its stack.
func Recover(log *slog.Logger, err *error) {
	if cause := recover(); cause != nil {
		cmp.Or(log, slog.New(slog.DiscardHandler)).Error("panic", "cause", cause, "stack", string(debug.Stack()))
		*err = Errorf(Bug, "akspool has a bug: %v", cause).WithFix("The details are in akspool.log, in the state folder that `akspool config` shows.")
	}
}
