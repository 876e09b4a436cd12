package rehearsal

import (
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops/errs"
)

// VirtualTime calls play under a clock that stands still while any of play's goroutines has work, and otherwise jumps to
// the next timer. So every wait of the engine, the SDK, client-go and the simulator keeps its true length, and the result
// does not depend on the speed of the machine. What play shows goes to watch, which like the rest of the program keeps the
// real clock. Channels and timers belong to the clock under which they were made, so only plain values may cross over.
//
// Go offers such a clock only through package synctest, whose argument serves just to report a failed test.
func VirtualTime(start time.Time, play func(show func(Frame)), watch func(Frame)) (err error) {
	// A panic would otherwise end the program, and the real runs with it.
	survive := func() {
		if cause := recover(); cause != nil {
			err = errs.Errorf(errs.Bug, "akspool has a bug, which stopped the rehearsal: %v", cause)
		}
	}
	frames := make(chan Frame)
	go func() {
		defer close(frames)
		defer survive()
		synctest.Test(new(testing.T), func(*testing.T) {
			defer survive()
			time.Sleep(time.Until(start))
			play(func(f Frame) { frames <- f })
		})
	}()
	for f := range frames {
		watch(f)
	}
	return err
}
