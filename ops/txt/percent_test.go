package txt_test

import (
	"testing"

	"akspool/ops/txt"
)

func TestPercentRoundsDown(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.127: "12%", 0.29: "29%", 0.999: "99%", 1: "100%"} {
		if got := txt.Percent(share); got != want {
			t.Errorf("%v is %s, want %s", share, got, want)
		}
	}
}
