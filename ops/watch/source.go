// Package watch finds the clusters that a login can see and keeps them fresh, far below AKS's request limits.
package watch

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Source is what the fleet is read from. Errors are *ops.Error.
type Source interface {
	// Directory lists at least the wanted subscriptions that exist, or all. early gets those of the default tenant, if
	// others may follow.
	Directory(ctx context.Context, wanted []string, early func([]ops.Subscription)) (ops.Directory, error)
	Clusters(ctx context.Context, subscription string, page func([]ops.Cluster)) error
	// GraphClusters takes the subscriptions of one tenant.
	GraphClusters(ctx context.Context, subscriptions []string, name string, page func([]ops.Cluster)) error
	Cluster(ctx context.Context, id ops.ClusterID) (ops.Cluster, error)
}

const (
	// GraphFrom is the number of a tenant's subscriptions from which one Resource Graph query stands in for a list of each.
	// Below it the lists are as quick, and do not lag.
	GraphFrom = 20
	// Timeout is how long a reply may take. It outlasts the longest Retry-After that the SDK waits out.
	Timeout = 75 * time.Second
	// parallelLists bounds the replies that are in memory at once.
	parallelLists = 64
)

// Subscriptions lists those that are wanted, by ID or name, or all if none is named. early may be nil. It gets those of
// the default tenant while the others are still unknown.
func Subscriptions(ctx context.Context, source Source, wanted []string, early func(ops.Directory)) (ops.Directory, error) {
	all, err := Within(ctx, Timeout, "the list of subscriptions", func(ctx context.Context) (ops.Directory, error) {
		return source.Directory(ctx, wanted, func(first []ops.Subscription) {
			if early != nil {
				early(ops.Directory{Subscriptions: choose(first, wanted), Growing: true})
			}
		})
	})
	if len(wanted) > 0 && (errs.Is(err, errs.Forbidden) || errs.Is(err, errs.NotFound)) {
		all.Subscriptions = seq.Map(wanted, func(id string) ops.Subscription { return ops.Subscription{ID: id, Name: id} })
	} else if err != nil {
		return ops.Directory{}, err
	}
	if missing := ops.MissingSubscriptions(all.Subscriptions, wanted); len(missing) > 0 {
		return ops.Directory{}, unknownSubscription(missing[0], all.Subscriptions)
	}
	all.Subscriptions = choose(all.Subscriptions, wanted)
	return all, nil
}

// choose is the wanted subscriptions, by name.
func choose(all []ops.Subscription, wanted []string) []ops.Subscription {
	chosen := seq.Filter(all, func(s ops.Subscription) bool { return len(wanted) == 0 || slices.ContainsFunc(wanted, s.Is) })
	slices.SortFunc(chosen, func(a, b ops.Subscription) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.ID, b.ID))
	})
	return slices.CompactFunc(chosen, func(a, b ops.Subscription) bool { return strings.EqualFold(a.ID, b.ID) })
}

func unknownSubscription(name string, all []ops.Subscription) error {
	ids := seq.Map(all, func(s ops.Subscription) string { return s.ID })
	names := seq.Map(all, func(s ops.Subscription) string { return s.Name })
	fix := txt.Suggest(name, names)
	if txt.Nearest(name, ids) != "" {
		fix = txt.Suggest(name, ids)
	}
	return errs.Errorf(errs.Invalid, "this login cannot see a subscription %q", name).WithFix("%s", fix)
}

// Enabled are the IDs of the subscriptions that can hold running clusters.
func Enabled(subscriptions []ops.Subscription) []string {
	enabled := seq.Filter(subscriptions, func(s ops.Subscription) bool { return !s.Disabled })
	return seq.Map(enabled, func(s ops.Subscription) string { return s.ID })
}

// ByTenant groups the enabled subscriptions that one token reaches.
func ByTenant(subscriptions []ops.Subscription) [][]ops.Subscription {
	enabled := seq.Filter(subscriptions, func(s ops.Subscription) bool { return !s.Disabled })
	return seq.Group(enabled, func(s ops.Subscription) ops.SignIn { return s.SignIn })
}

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
