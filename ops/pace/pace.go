// Package pace keeps the work of one process on many clusters within the request limits that a subscription shares.
package pace

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"akspool/ops"
)

// Requests count against each of Azure's limits.
type Requests struct {
	// AKS counts the requests to AKS for anything but a cluster or an operation's status, which Status counts.
	AKS, Status int
	// ARM counts all reads.
	ARM int
}

// Limits mirror Azure's token buckets, with a little room for other callers. They are safe for concurrent use.
// https://learn.microsoft.com/azure/aks/quotas-skus-regions#throttling-limits-on-aks-resource-provider-apis
// https://learn.microsoft.com/azure/azure-resource-manager/management/request-limits-and-throttling
type Limits struct {
	// Poll is the configured poll interval. The waits shrink with it, for a simulator that runs fast.
	Poll time.Duration

	mu      sync.Mutex
	buckets map[string]*buckets // by lower-case subscription
}

type buckets struct{ aks, status, arm *rate.Limiter }

// Wait returns when the cluster's subscription would take the requests.
func (l *Limits) Wait(ctx context.Context, id ops.ClusterID, n Requests) error {
	b := l.of(id)
	return cmp.Or(take(ctx, b.aks, n.AKS), take(ctx, b.status, n.Status), take(ctx, b.arm, n.ARM))
}

func take(ctx context.Context, bucket *rate.Limiter, n int) error {
	if n == 0 {
		return nil
	}
	return bucket.WaitN(ctx, n)
}

func (l *Limits) of(id ops.ClusterID) *buckets {
	key, second := strings.ToLower(id.Subscription), min(time.Second, cmp.Or(l.Poll/5, time.Second))
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buckets == nil {
		l.buckets = map[string]*buckets{}
	}
	if l.buckets[key] == nil {
		l.buckets[key] = &buckets{
			aks:    rate.NewLimiter(rate.Every(second), 55),
			status: rate.NewLimiter(rate.Every(second/2), 180),
			arm:    rate.NewLimiter(rate.Every(second/25), 220),
		}
	}
	return l.buckets[key]
}

// Sleep reports whether the whole time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
