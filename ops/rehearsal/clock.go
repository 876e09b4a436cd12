package rehearsal

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops/errs"
)

// VirtualTime calls play under a clock that starts now, stands still while any of play's goroutines has work, and
// otherwise jumps to the next timer. So every wait of the engine, the SDK, client-go and the simulator keeps its true
// length, and the result does not depend on the speed of the machine. The rest of the program keeps the real clock.
//
// Go offers such a clock only through package synctest, whose argument serves just to report a failed test.
func VirtualTime(play func()) (err error) {
	// A panic that left the function of a test would end the program, and the real runs with it.
	survive := func() {
		if cause := recover(); cause != nil {
			err = errs.Errorf(errs.Bug, "akspool has a bug, which stopped the rehearsal: %s", fmt.Sprint(cause))
		}
	}
	defer survive()
	now := time.Now()
	synctest.Test(new(testing.T), func(*testing.T) {
		defer survive()
		time.Sleep(time.Until(now))
		play()
	})
	return err
}
