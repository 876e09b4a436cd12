package watch

import (
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

// Within gives a read a time limit. When that passes, the error is Transient and names what did not arrive.
func Within[T any](ctx context.Context, limit time.Duration, what string, read func(context.Context) (T, error)) (T, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	value, err := read(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = timeoutError(what, limit)
	}
	return value, err
}

func timeoutError(what string, limit time.Duration) *errs.Error {
	return errs.Errorf(errs.Transient, "%s did not arrive in %s", what, txt.Brief(limit))
}

// paged gives each page of a list its own time limit, and counts the requests that the list took.
func paged(ctx context.Context, list func(context.Context, func([]ops.Cluster)) error, page func([]ops.Cluster)) (requests int, err error) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(Timeout, cancel)
	defer timer.Stop()
	requests = 1 // AKS ends a list with an empty page
	err = list(limited, func(clusters []ops.Cluster) {
		timer.Reset(Timeout)
		if len(clusters) > 0 {
			requests++
			page(clusters)
		}
	})
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = timeoutError("the list of clusters", Timeout)
	}
	return requests, err
}
