// Package connect shares one Kubernetes connection to each cluster among the screen, plans and runs.
package connect

import (
	"context"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

const (
	// idleTimeout keeps the last connection open, so that a plan, its replanning and its run load the pods once.
	idleTimeout = time.Minute
	// loadTimeout is how long a cluster may go without any sign of loading.
	loadTimeout = 45 * time.Second
)

// Connections are safe for concurrent use.
type Connections struct {
	Dial func(context.Context, ops.Cluster) (Kube, error)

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

// Open gives the connection to a cluster, which stays open until all its users have released it.
// A connection from the operator's kubeconfig verifies that it leads to this cluster.
func (cs *Connections) Open(ctx context.Context, cluster ops.Cluster) (kube Kube, release func(), err error) {
	if cluster.Stopped {
		return nil, nil, errs.Errorf(errs.Remote, "cluster %s is stopped", cluster.ID.Name).WithFix("Start it with `az aks start`.")
	}
	key := cluster.ID.Key()
	c := cs.join(key, nil)
	if c == nil {
		// The connection outlives its first user.
		if kube, err = cs.Dial(context.WithoutCancel(ctx), cluster); err != nil {
			return nil, nil, err
		}
		if c = cs.join(key, kube); c.kube != kube {
			kube.Close()
		}
	}
	return c.kube, sync.OnceFunc(func() { cs.leave(c) }), nil
}

// join adds a user. If no connection is open, it adopts the offered one, if any.
func (cs *Connections) join(key string, offered Kube) *connection {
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

// leave removes a user. A broken connection is closed at once, so that its next user dials again.
func (cs *Connections) leave(c *connection) {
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

func (cs *Connections) takeIdle(c *connection) *connection {
	if c == nil || c != cs.idle {
		return nil
	}
	c.expiry.Stop()
	cs.idle = nil
	return c
}

// drop closes the connection that choose picks under the lock, if it picks one.
func (cs *Connections) drop(choose func() *connection) {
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

// Close closes the idle connection, and every other as soon as it is released.
func (cs *Connections) Close() {
	cs.drop(func() *connection {
		cs.closed = true
		return cs.takeIdle(cs.idle)
	})
}

// Await waits until enough of the state has loaded, for as long as pods keep arriving.
func Await(ctx context.Context, kube Kube, enough func(*ops.Kube) bool) (*ops.Kube, error) {
	stalled := time.NewTimer(loadTimeout)
	defer stalled.Stop()
	for pods := 0; ; {
		reading, changed := kube.View()
		switch {
		case reading.Err != nil:
			return nil, reading.Err
		case reading.Known() && enough(reading.Value):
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
