package engine

import (
	"context"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

const (
	// idleTimeout keeps the last connection open, so that a plan, its second look and its run load the pods once.
	idleTimeout = time.Minute
	// loadTimeout is how long a cluster may go without any sign of loading.
	loadTimeout = 45 * time.Second
)

// connections shares one Kubernetes connection to each cluster.
type connections struct {
	mu     sync.Mutex
	open   map[string]*connection // by the cluster's Key
	idle   *connection            // at most one has no user, since each holds a cluster's pods
	closed bool
}

type connection struct {
	key    string
	kube   Kube
	users  int
	expiry *time.Timer
}

// connect shares one connection to a cluster among the screen, plans and runs, until each has released it.
// A connection from the operator's kubeconfig proves by itself that it leads to this cluster.
func (e *Engine) connect(ctx context.Context, cluster ops.Cluster) (kube Kube, release func(), err error) {
	if cluster.Stopped {
		return nil, nil, errs.Errorf(errs.Remote, "cluster %s is stopped", cluster.ID.Name).WithFix("Start it with `az aks start`.")
	}
	key := cluster.ID.Key()
	c := e.connections.join(key, nil)
	if c == nil {
		// The connection outlives its first user.
		if kube, err = e.opts.Connect(context.WithoutCancel(ctx), cluster); err != nil {
			return nil, nil, err
		}
		if c = e.connections.join(key, kube); c.kube != kube {
			kube.Close()
		}
	}
	return c.kube, sync.OnceFunc(func() { e.connections.leave(c) }), nil
}

// join counts a user in. If no connection is open, it adopts the one that is offered, if any.
func (cs *connections) join(key string, offered Kube) *connection {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := cs.open[key]
	switch {
	case c == nil && offered == nil:
		return nil
	case c == nil:
		if cs.open == nil {
			cs.open = map[string]*connection{}
		}
		c = &connection{key: key, kube: offered}
		cs.open[key] = c
	case c == cs.idle:
		c.expiry.Stop()
		cs.idle = nil
	}
	c.users++
	return c
}

// leave counts a user out. A broken connection does not linger: its next user deserves a new try.
func (cs *connections) leave(c *connection) {
	reading, _ := c.kube.View()
	cs.drop(func() (unwanted *connection) {
		if c.users--; c.users > 0 {
			return nil
		}
		if cs.closed || reading.Err != nil {
			return c
		}
		c.expiry = time.AfterFunc(idleTimeout, func() { cs.drop(func() *connection { return cs.takeIdle(c) }) })
		unwanted, cs.idle = cs.takeIdle(cs.idle), c
		return unwanted
	})
}

func (cs *connections) takeIdle(c *connection) *connection {
	if c == nil || c != cs.idle {
		return nil
	}
	c.expiry.Stop()
	cs.idle = nil
	return c
}

// drop closes the connection that choose picks under the lock, if it picks one.
func (cs *connections) drop(choose func() *connection) {
	cs.mu.Lock()
	c := choose()
	if c != nil {
		delete(cs.open, c.key)
	}
	cs.mu.Unlock()
	if c != nil {
		c.kube.Close()
	}
}

func (cs *connections) close() {
	cs.drop(func() *connection {
		cs.closed = true
		return cs.takeIdle(cs.idle)
	})
}

// Kube reads a cluster's Kubernetes side once, completely.
func (e *Engine) Kube(ctx context.Context, cluster ops.Cluster) (*ops.Kube, error) {
	return withKube(ctx, e, cluster, loaded)
}

func withKube[T any](ctx context.Context, e *Engine, cluster ops.Cluster, read func(Kube, context.Context) (T, error)) (T, error) {
	kube, release, err := e.connect(ctx, cluster)
	if err != nil {
		var none T
		return none, err
	}
	defer release()
	return read(kube, ctx)
}

// loaded waits for the complete state, for as long as pods keep arriving.
func loaded(kube Kube, ctx context.Context) (*ops.Kube, error) { //nolint:revive // the order of a method expression
	stalled := time.NewTimer(loadTimeout)
	defer stalled.Stop()
	for pods := 0; ; {
		reading, changed := kube.View()
		switch {
		case reading.Err != nil:
			return nil, reading.Err
		case reading.Known() && reading.Value.Complete:
			return reading.Value, nil
		case reading.Value != nil && reading.Value.PodsLoaded > pods:
			pods = reading.Value.PodsLoaded
			stalled.Reset(loadTimeout)
		}
		select {
		case <-changed:
		case <-stalled.C:
			return nil, errs.Errorf(errs.Transient, "the cluster's Kubernetes API has sent nothing for %s", txt.Brief(loadTimeout))
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
