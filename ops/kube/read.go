package kube

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const (
	systemNamespace = "kube-system"
	parallelReads   = 8
	// manyNodes is where one list of all pods becomes cheaper than a list for each node.
	manyNodes = 50
)

func listEach[O runtime.Object](ctx context.Context, c *client, q selection, take func(O)) error {
	_, err := c.list(ctx, q, func(page []runtime.Object) {
		for _, obj := range page {
			if typed, ok := obj.(O); ok {
				take(typed)
			}
		}
	})
	return err
}

// listJSON lists a resource whose types akspool does not link.
func (c *Conn) listJSON(ctx context.Context, r resource, doing string) (body []byte, err error) {
	err = c.api.call(ctx, doing, func(ctx context.Context, s *session) error {
		result := s.request(http.MethodGet, r).SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx)
		body, _ = result.Raw() // Error has the server's own message
		return result.Error()
	})
	return body, err
}

// ReadNodes reads a pool's nodes, with their pods, without any cache.
func (c *Conn) ReadNodes(ctx context.Context, pool string) ([]*ops.Node, error) {
	var found []*ops.Node
	err := listEach(ctx, c.api, selection{resource: nodes, labels: poolLabel + "=" + pool}, func(n *corev1.Node) { found = append(found, c.convert.node(n)) })
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found, func(a, b *ops.Node) int { return strings.Compare(a.Name, b.Name) })
	selectors := []string{unfinished}
	if len(found) < manyNodes {
		selectors = nil
		for _, n := range found {
			selectors = append(selectors, unfinished+",spec.nodeName="+n.Name)
		}
	}
	var mu sync.Mutex
	podsOn := make([][]*pod, len(found))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for _, fields := range selectors {
		group.Go(func() (err error) {
			defer errs.Recover(c.api.opts.Log, &err)
			return listEach(ctx, c.api, selection{resource: pods, fields: fields}, func(p *corev1.Pod) {
				if at, ok := findNode(found, p.Spec.NodeName); ok {
					mu.Lock()
					defer mu.Unlock()
					podsOn[at] = append(podsOn[at], c.convert.pod(p))
				}
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.views.edit(func(s *store) {
		for i, n := range found {
			found[i] = withPods(n, s.sortedPods(slices.Values(podsOn[i])))
		}
	})
	return found, nil
}

// Objects lists one of the watched kinds, without any cache. To save memory, it leaves out the managed fields, and the
// templates of a Deployment's ReplicaSets.
func (c *Conn) Objects(ctx context.Context, resource string) (found []runtime.Object, err error) {
	k, watched := seq.Find(kinds, func(k *kind) bool { return k.name == resource })
	if !watched {
		return nil, errs.Errorf(errs.Invalid, "akspool does not read %q", resource)
	}
	err = listEach(ctx, c.api, selection{resource: k.resource, fields: k.fields}, func(obj runtime.Object) {
		if r, is := obj.(*appsv1.ReplicaSet); is && controllerOf(r).Kind == deployment {
			r.Spec.Template = corev1.PodTemplateSpec{}
		}
		if named, ok := obj.(metav1.Object); ok {
			named.SetManagedFields(nil)
			found = append(found, obj)
		}
	})
	return found, err
}

// Events are those of the cluster autoscaler and the scheduler's failures, newest first.
func (c *Conn) Events(ctx context.Context) ([]ops.KubeEvent, error) {
	return c.events(ctx, "source=cluster-autoscaler", "reason=FailedScheduling")
}

// NodeEvents are those about one node or, if the name is empty, about any node. The newest is first.
func (c *Conn) NodeEvents(ctx context.Context, node string) ([]ops.KubeEvent, error) {
	selector := "involvedObject.kind=Node"
	if node != "" {
		selector += ",involvedObject.name=" + fields.EscapeValue(node)
	}
	return c.events(ctx, selector)
}

// Warnings are all events of that type, newest first.
func (c *Conn) Warnings(ctx context.Context) ([]ops.KubeEvent, error) {
	return c.events(ctx, "type=Warning")
}

func (c *Conn) events(ctx context.Context, selectors ...string) ([]ops.KubeEvent, error) {
	var found []ops.KubeEvent
	for _, fields := range selectors {
		err := listEach(ctx, c.api, selection{resource: events, fields: fields}, func(e *corev1.Event) {
			about := e.InvolvedObject
			found = append(found, ops.KubeEvent{
				At: lastSeen(e), Kind: txt.Clean(about.Kind), Namespace: txt.Clean(about.Namespace), Name: txt.Clean(about.Name),
				Reason: txt.Clean(e.Reason), Message: txt.Clean(e.Message), Warning: e.Type == corev1.EventTypeWarning,
			})
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(found, func(a, b ops.KubeEvent) int { return b.At.Compare(a.At) })
	return found, nil
}

// lastSeen looks in every place: the scheduler uses the newer events API, and the autoscaler the older.
func lastSeen(e *corev1.Event) time.Time {
	times := []time.Time{e.LastTimestamp.Time, e.FirstTimestamp.Time, e.EventTime.Time}
	if e.Series != nil {
		times = append(times, e.Series.LastObservedTime.Time)
	}
	if last := slices.MaxFunc(times, time.Time.Compare); !last.IsZero() {
		return last
	}
	return e.CreationTimestamp.Time
}

// AutoscalerStatus is the text of the cluster autoscaler's status ConfigMap, or empty if there is none.
func (c *Conn) AutoscalerStatus(ctx context.Context) (string, error) {
	var status corev1.ConfigMap
	err := c.api.call(ctx, "read the autoscaler's status", func(ctx context.Context, s *session) error {
		return s.request(http.MethodGet, configMaps).Namespace(systemNamespace).Name("cluster-autoscaler-status").Do(ctx).Into(&status)
	})
	return status.Data["status"], unlessGone(err)
}
