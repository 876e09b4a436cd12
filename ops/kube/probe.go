package kube

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// glanceTimeout is how long a server may take over a list that it has in memory. A look at a whole fleet waits this long
// for a cluster whose packets are dropped.
const glanceTimeout = 5 * time.Second

// mostDraining limits the requests for a pool that is upgraded many nodes at a time.
const mostDraining = 5

// Probe reads a little of a cluster, without a watch. It keeps its credential from one read to the next.
type Probe struct{ conn *Conn }

// NewProbe does no I/O.
func NewProbe(opts Options) Probe { return Probe{&Conn{api: newClient(context.Background(), opts)}} }

// SignIn fetches the cluster's credential from Azure, if it needs one from there.
func (p Probe) SignIn(ctx context.Context) error {
	if p.conn.api.opts.Kubeconfig != nil {
		return nil
	}
	return p.conn.api.call(ctx, "sign in", func(context.Context, *session) error { return nil })
}

// Glance reads the Pending pods and the nodes. Only if Azure may be draining a node of the busy pools does it also read that
// node's pods, and the disruption budgets.
func (p Probe) Glance(ctx context.Context, busy []string) (*ops.Kube, error) {
	var pending corev1.PodList
	silent := false
	err := p.conn.api.call(ctx, "list the Pending pods", func(ctx context.Context, s *session) error {
		limited, cancel := context.WithTimeout(ctx, glanceTimeout)
		defer cancel()
		// Version 0 is answered from the server's cache, where any other may read every pod from etcd.
		// https://kubernetes.io/docs/reference/using-api/api-concepts/#resource-versions
		err := selection{resource: pods, fields: "status.phase=Pending"}.get(s, "resourceVersion", "0").Do(limited).Into(&pending)
		silent = errors.Is(err, context.DeadlineExceeded)
		return err
	})
	if opts := p.conn.api.opts; silent && ctx.Err() == nil {
		err = opts.Route.Advise(opts.Cluster, errs.Errorf(errs.Transient, "the cluster's Kubernetes API did not answer in %s", txt.Brief(glanceTimeout)))
	}
	if err != nil {
		return nil, err
	}
	seen, convert := newStore(), &converter{}
	for i := range pending.Items {
		seen.pods.put(keyOf(&pending.Items[i]), convert.pod(&pending.Items[i]))
	}
	if err := listEach(ctx, p.conn.api, selection{resource: nodes}, func(n *corev1.Node) { seen.nodes.put(keyOf(n), convert.node(n)) }); err != nil {
		return nil, err
	}
	draining := seq.Filter(seen.view().Nodes, func(n *ops.Node) bool { return n.Cordoned && slices.Contains(busy, n.Pool) })
	for _, n := range draining[:min(len(draining), mostDraining)] {
		err = errors.Join(err, listEach(ctx, p.conn.api, selection{resource: pods, fields: unfinished + ",spec.nodeName=" + fields.EscapeValue(n.Name)},
			func(pod *corev1.Pod) { seen.pods.put(keyOf(pod), convert.pod(pod)) }))
	}
	if len(draining) > 0 && err == nil {
		err = listEach(ctx, p.conn.api, selection{resource: budgets}, func(b *policyv1.PodDisruptionBudget) { seen.budgets.put(keyOf(b), convert.budget(b)) })
	}
	return seen.view(), err
}

// Inventory reads the nodes, the pods, their workloads and the budgets, one kind after the other.
func (p Probe) Inventory(ctx context.Context) (*ops.Kube, error) {
	seen, convert := newStore(), &converter{}
	for _, k := range seq.Filter(kinds, func(k *kind) bool { return !k.optional }) {
		err := listEach(ctx, p.conn.api, selection{resource: k.resource, fields: k.fields}, func(obj runtime.Object) {
			if named, ok := obj.(metav1.Object); ok {
				k.convert(convert, keyOf(named), obj)(seen)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return seen.view(), nil
}

func (p Probe) AutoscalerStatus(ctx context.Context) (string, error) {
	return p.conn.AutoscalerStatus(ctx)
}

// HangUp closes the connections, so that a large fleet does not hold a socket for each cluster. The next read opens another.
func (p Probe) HangUp() {
	p.conn.api.dialer.CloseAll()
	p.conn.api.verified.Store(false) // by then, a tunnel may lead elsewhere
}
