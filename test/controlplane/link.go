package controlplane

import (
	"context"
	"fmt"
	"os/exec"
	"reflect"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/sim/link"
)

// Factory makes the plane the Kubernetes side of a simulated cluster, whose credential is the token: its nodes follow
// the pools, and it gets the cluster's objects. It serves one cluster, and has no autoscaler and no account of harm.
func (p *Plane) Factory(token string) link.Factory {
	return func(cluster link.Cluster) (link.Kubernetes, error) {
		ctx, stop := context.WithCancel(p.ctx)
		l := &linked{Plane: p, life: ctx, stop: stop, cluster: cluster, token: token, pools: make(chan []link.Pool, 1)}
		p.kubelet.clock.Store(&cluster)
		next, err := l.follow(cluster.Pools)
		if err == nil {
			p.Await("Ready nodes to lose their taint", p.nodesOpen)
			err = p.apply(string(cluster.Objects))
		}
		if err != nil {
			stop()
			return nil, err
		}
		l.workers.Go(func() { l.keepFollowing(next) })
		return l, nil
	}
}

type linked struct {
	*Plane
	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	cluster link.Cluster
	token   string

	pools      chan []link.Pool // the newest only
	registered map[string]*corev1.Node
}

func (l *linked) Endpoint() link.Endpoint {
	return link.Endpoint{Server: l.Config.Host, CA: l.Config.CAData, Token: l.token}
}

func (l *linked) Close() {
	l.stop()
	l.workers.Wait()
}

func (l *linked) Sync(pools []link.Pool) {
	select {
	case <-l.pools:
	default:
	}
	l.pools <- pools // Azure's lock keeps out a second sender
}

func (l *linked) keepFollowing(next <-chan time.Time) {
	for pools := l.cluster.Pools; ; {
		select {
		case pools = <-l.pools:
		case <-next:
		case <-l.life.Done():
			return
		}
		var err error
		if next, err = l.follow(pools); err != nil && l.life.Err() == nil {
			l.t.Errorf("nodes cannot follow their pools: %v", err)
		}
	}
}

// follow makes the nodes what the machines are now, and says when that changes.
func (l *linked) follow(pools []link.Pool) (next <-chan time.Time, err error) {
	now, wanted := time.Now(), map[string]*corev1.Node{}
	var changes []time.Time
	var changed []*corev1.Node
	for _, pool := range pools {
		for _, m := range pool.Machines {
			if at := m.NextChange(now); !at.IsZero() {
				changes = append(changes, at)
			}
			if !m.Joined(now) {
				continue
			}
			n := l.cluster.Node(pool, m, now)
			if wanted[n.Name] = n; !sameNode(l.registered[n.Name], n) {
				changed = append(changed, n)
			}
		}
	}
	var gone []string
	for name := range l.registered {
		if wanted[name] == nil {
			gone = append(gone, name)
		}
	}
	if l.registered = wanted; len(changes) > 0 {
		next = time.After(time.Until(slices.MinFunc(changes, time.Time.Compare)))
	}
	if err := inParallel(gone, l.unregister); err != nil {
		return next, err
	}
	return next, inParallel(changed, l.register)
}

func sameNode(a, b *corev1.Node) bool {
	return a != nil && nodeReady(a) == nodeReady(b) && len(a.Status.Allocatable) == len(b.Status.Allocatable) &&
		a.Status.NodeInfo.KubeletVersion == b.Status.NodeInfo.KubeletVersion && reflect.DeepEqual(a.Labels, b.Labels)
}

// Drain is AKS's own drain, played by kubectl.
func (l *linked) Drain(d link.Drain) (cancel func()) {
	ctx, cancel := context.WithCancel(l.life)
	l.workers.Go(func() {
		var present, open []string
		for _, name := range d.Nodes {
			if n, err := l.Core.Nodes().Get(ctx, name, metav1.GetOptions{}); err == nil {
				if present = append(present, name); !n.Spec.Unschedulable {
					open = append(open, name)
				}
			}
		}
		err := l.kubectl(ctx, present, "drain", "--ignore-daemonsets", "--delete-emptydir-data", "--force",
			fmt.Sprint("--timeout=", l.cluster.Scale(d.Timeout)))
		if ctx.Err() == nil && d.Done != nil {
			d.Done(err)
		}
		if err == nil {
			<-ctx.Done()
		}
		_ = l.kubectl(l.life, open, "uncordon") // The nodes may be gone by now.
	})
	return cancel
}

func (l *linked) kubectl(ctx context.Context, nodes []string, args ...string) error {
	if len(nodes) == 0 {
		return nil
	}
	cmd := exec.CommandContext(ctx, "kubectl", slices.Concat(args, nodes, []string{"--kubeconfig", l.Kubeconfig, "--cache-dir", l.dir})...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("kubectl %s: %w: %s", args[0], err, out)
	}
	return nil
}
