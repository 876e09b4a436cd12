package rehearsal

import (
	"strings"
	"testing"
	"time"
)

func TestVirtualTimeStartsNowAndSkipsEveryWait(t *testing.T) {
	var began, ended time.Time
	before := time.Now()
	err := VirtualTime(func() {
		began = time.Now()
		time.Sleep(24 * time.Hour)
		ended = time.Now()
	})
	if after := time.Now(); err != nil || began.Before(before.Round(0)) || began.After(after) || ended.Sub(began) != 24*time.Hour {
		t.Errorf("between %s and %s, a day went from %s to %s: %v", before, after, began, ended, err)
	}
}

func TestAPanicOrADeadlockEndsOnlyTheRehearsal(t *testing.T) {
	for want, play := range map[string]func(){"oops": func() { panic("oops") }, "deadlock": func() { <-make(chan int) }} {
		if err := VirtualTime(play); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a %s gave %v", want, err)
		}
	}
}
