package lifecycle

import (
	"testing"
	"time"
)

func TestAVersionIsUnsupportedOnceItsLastMonthHasPassed(t *testing.T) {
	now := time.Date(2027, time.March, 31, 0, 0, 0, 0, time.UTC)
	for minor, want := range map[string]bool{"1.9": true, "1.29": true, "1.31": true, "1.32": false, "1.99": false, "": false} {
		if got := Unsupported(minor, now); got != want {
			t.Errorf("%q: got %v", minor, got)
		}
	}
}
