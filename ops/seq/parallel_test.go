package seq_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops/errs"
	"akspool/ops/seq"
)

func TestParallelKeepsTheOrderAndTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ended := seq.Parallel([]time.Duration{5, 1, 2}, 2, func(d time.Duration) time.Duration {
			time.Sleep(d)
			return time.Since(began)
		})
		if want := []time.Duration{5, 1, 3}; !slices.Equal(ended, want) {
			t.Errorf("the items ended at %v, want %v", ended, want)
		}
	})
}

func divideBy(n int) int { return 1 / n }

func TestAPanicInParallelReachesTheCaller(t *testing.T) {
	var log strings.Builder
	err := func() (err error) {
		defer errs.Recover(slog.New(slog.NewTextHandler(&log, nil)), &err)
		seq.Parallel([]int{1, 0}, 2, divideBy)
		return nil
	}()
	if !errs.Is(err, errs.Bug) || !strings.HasSuffix(errs.From(err).Message, "divide by zero") {
		t.Errorf("the error is %v", err)
	}
	if !strings.Contains(log.String(), "divideBy") {
		t.Errorf("the log does not say where it happened: %s", log.String())
	}
}
