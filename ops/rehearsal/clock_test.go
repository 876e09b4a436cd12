package rehearsal

import (
	"strings"
	"testing"
	"time"
)

func TestVirtualTimeSkipsEveryWaitAndLeavesTheWatcherInRealTime(t *testing.T) {
	const day = 24 * time.Hour
	start := time.Now().AddDate(10, 0, 0).Round(0)
	var passed []time.Duration
	err := VirtualTime(start, func(show func(Frame)) {
		for range 2 {
			time.Sleep(day)
			show(Frame{Now: time.Now()})
		}
	}, func(f Frame) {
		if passed = append(passed, f.Now.Sub(start)); time.Now().After(start) {
			t.Error("the watcher is under the virtual clock")
		}
	})
	if err != nil || len(passed) != 2 || passed[0] != day || passed[1] != 2*day {
		t.Errorf("two days passed as %v: %v", passed, err)
	}
}

func TestAPanicOrADeadlockEndsOnlyTheRehearsal(t *testing.T) {
	for want, play := range map[string]func(func(Frame)){"oops": func(func(Frame)) { panic("oops") }, "deadlock": func(func(Frame)) { <-make(chan int) }} {
		if err := VirtualTime(time.Now(), play, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a %s gave %v", want, err)
		}
	}
}
