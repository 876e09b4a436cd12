package watch

import (
	"context"
	"time"

	"akspool/ops/errs"
)

// AKS refills a subscription's allowance for lists at one request a second, and ARM its allowance for reads at 25.
// The watcher stays under a quarter of each. https://learn.microsoft.com/azure/aks/quotas-skus-regions
const (
	perListRequest  = 4500 * time.Millisecond
	perGraphRequest = 3 * time.Second // Resource Graph allows a user 15 queries in 5 s
	rowsPerRound    = 48              // single reads in each screenEvery
)

// How often each thing is read, from start to start.
const (
	focusEvery         = 5 * time.Second
	screenEvery        = 9 * time.Second
	backgroundEvery    = time.Minute
	subscriptionsEvery = 10 * time.Minute
	forbiddenEvery     = 5 * time.Minute
	longestBackOff     = 30 * time.Second
	shortestGap        = time.Second // however often the operator asks
)

// repeat reads at once and then at the interval, until ctx ends. A failure slows it down. Even a refresh by the
// operator does not repeat a request before its Retry-After.
func (w *Watcher) repeat(ctx context.Context, interval func() time.Duration, read func() error) {
	for failures := 0; ctx.Err() == nil; {
		began, asked := time.Now(), w.current().refreshes
		failure := errs.From(read())
		earliest := began.Add(shortestGap)
		if failure == nil {
			failures = 0
		} else {
			failures++
			earliest = time.Now().Add(max(failure.RetryAfter, shortestGap))
		}
		for due := false; !due && ctx.Err() == nil; {
			view := w.current()
			wait := time.Until(began.Add(backOff(interval(), failure, failures)))
			if view.refreshes != asked {
				wait = 0
			}
			due = sleep(ctx, max(wait, time.Until(earliest)), view.replaced)
		}
	}
}

func backOff(interval time.Duration, failure *errs.Error, failures int) time.Duration {
	switch {
	case failure == nil:
		return interval
	case failure.Kind == errs.Forbidden:
		return forbiddenEvery
	default:
		return min(focusEvery<<min(failures, 4), longestBackOff)
	}
}

// sleep reports whether all of the time has passed.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(d):
		return true
	case <-wake:
	case <-ctx.Done():
	}
	return false
}
