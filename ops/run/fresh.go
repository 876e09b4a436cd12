package run

import (
	"cmp"
	"errors"
	"time"

	"akspool/ops/errs"
)

const (
	// freshRead is the usual limit on the age of a read on which a write may rest. An ETag follows neither the
	// autoscaler's count nor the pods.
	freshRead = 2 * time.Second
	// oldestRead is the limit for a slow Azure or a large proof.
	oldestRead = 2 * time.Minute
)

// errOldRead is the cause of a Conflict for which nothing was sent.
var errOldRead = errors.New("the read is too old")

// freshness keeps a write from leaving on an old read.
type freshness struct {
	began     time.Time     // of the last read of the pools; zero if they have since been replaced by the cluster's copy
	allowance time.Duration // zero for freshRead
}

// age goes by the wall clock too, since the monotonic one stands still while a laptop sleeps.
func (f *freshness) age() time.Duration {
	return max(time.Since(f.began), time.Since(f.began.Round(0)))
}

// check allows more after a miss, in steps, as one sleep says nothing of how slow the reads are. It allows less
// again as they get quicker.
func (f *freshness) check() error {
	age, allowed := f.age(), cmp.Or(f.allowance, freshRead)
	needed := max(freshRead, 2*min(age, oldestRead))
	if age <= allowed {
		f.allowance = min(needed, allowed)
		return nil
	}
	f.allowance = min(needed, 4*allowed, oldestRead)
	return &errs.Error{Kind: errs.Conflict, Message: "what was read is too old for a write to rest on", Cause: errOldRead,
		Fix: "Azure or Kubernetes answers too slowly, or this machine was asleep. Try again."}
}
