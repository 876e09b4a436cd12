package cli

import (
	"errors"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
)

const (
	exitDone = iota
	exitFailed
	exitInvalid
	exitRefused
	exitPaused
)

func exitCode(err *errs.Error) int {
	switch err.Kind {
	case errs.Invalid:
		return exitInvalid
	case errs.Refused:
		return exitRefused
	case errs.Paused:
		return exitPaused
	default:
		return exitFailed
	}
}

// report prints an error. The commands that go on from it get lines of their own, from which they can be copied.
func (a *app) report(err *errs.Error) {
	a.err.write(a.err.paint(bad, "akspool: "))
	a.err.line("%s", fullStop(err.Summary()))
	fix := err.Fix
	var offers []ops.Offer
	if stopped, ok := errors.AsType[*stoppedRun](err); ok && len(stopped.offers) > 0 {
		offers = stopped.offers
		fix = strings.TrimSuffix(fix, offers[0].Label+" with: "+offers[0].Change.Command())
	}
	if fix = strings.TrimSpace(fix); fix != "" {
		a.err.line("%s", fix)
	}
	a.err.offers("", offers)
	_ = a.err.flush() // there is nowhere left to say so
}

// warn tells of something that does not stop the command.
func (a *app) warn(text string) {
	a.err.wrapped("", a.err.paint(caution, "warning: "), text)
	_ = a.err.flush() // as above
}
