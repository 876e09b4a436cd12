package kubeapi

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"akspool/sim/link"
)

// metricsVersion is the only one that metrics-server registers: https://github.com/kubernetes-sigs/metrics-server
var metricsVersion = schema.GroupVersion{Group: "metrics.k8s.io", Version: "v1beta1"}

// metrics is a NodeMetrics or a PodMetrics: https://kubernetes.io/docs/tasks/debug/debug-cluster/resource-metrics-pipeline/
type metrics struct {
	Metadata   metav1.ObjectMeta  `json:"metadata"`
	Timestamp  metav1.Time        `json:"timestamp"`
	Window     string             `json:"window"`
	Usage      quantities         `json:"usage,omitzero"`
	Containers []containerMetrics `json:"containers,omitempty"`
}

type containerMetrics struct {
	Name  string     `json:"name"`
	Usage quantities `json:"usage"`
}

type quantities struct {
	CPU    string `json:"cpu"`
	Memory string `json:"memory"`
}

func quantitiesOf(a link.Amount) quantities {
	return quantities{fmt.Sprintf("%.0fn", a.MilliCPU*1e6), fmt.Sprintf("%.0fKi", a.Bytes/1024)}
}

// serveMetrics lists "nodes" or "pods". A node that is not Ready cannot be scraped, so it is left out with its pods.
func (c *Cluster) serveMetrics(w http.ResponseWriter, resource string) error {
	kind, known := map[string]string{nodes.plural: "NodeMetricsList", pods.plural: "PodMetricsList"}[resource]
	if !known || slices.ContainsFunc(c.cfg.Usage, func(u link.Usage) bool { return u.NoMetricsServer }) {
		return errNoRoute
	}
	if asked := metricsVersion.WithResource(resource).GroupResource(); !c.allows("list", asked.String()) {
		return forbidden(asked, "", "list", resource)
	}
	now, items := metav1.Now(), []metrics{}
	c.do(func() {
		for _, n := range c.allNodes() {
			if n.ready && resource == nodes.plural {
				items = append(items, metrics{Metadata: metav1.ObjectMeta{Name: n.machine.Name}, Timestamp: now, Window: "20s", Usage: quantitiesOf(c.loadOf(n).At(now.Time))})
			}
			for _, p := range inOrder(n.pods) {
				if n.ready && resource == pods.plural && p.running() {
					used := c.usageOf(p).Of(p.requested(), c.started, now.Time)
					items = append(items, metrics{
						Metadata: metav1.ObjectMeta{Namespace: p.obj.Namespace, Name: p.obj.Name}, Timestamp: now, Window: "15s",
						Containers: []containerMetrics{{p.obj.Spec.Containers[0].Name, quantitiesOf(used)}},
					})
				}
			}
		}
	})
	reply(w, http.StatusOK, struct {
		metav1.TypeMeta
		Items []metrics `json:"items"`
	}{metav1.TypeMeta{Kind: kind, APIVersion: metricsVersion.String()}, items})
	return nil
}

func forbidden(target schema.GroupResource, name, verb, resource string) error {
	return apierrors.NewForbidden(target, name,
		fmt.Errorf("User \"clusterUser\" cannot %s resource %q in API group %q", verb, resource, target.Group)) //nolint:staticcheck // the API server's wording
}

// Loads are those of a pool's Ready nodes.
func (c *Cluster) Loads(pool string) (loads []link.Load) {
	c.do(func() {
		for _, n := range c.allNodes() {
			if n.ready && n.pool.Name == pool {
				loads = append(loads, c.loadOf(n))
			}
		}
	})
	return loads
}

func (c *Cluster) loadOf(n *node) link.Load {
	capacity := n.obj.Status.Capacity
	load := link.Load{
		Node: n.machine.Name, Start: c.started, Created: n.machine.Created, Requests: map[link.Usage]link.Amount{},
		Capacity: link.Amount{MilliCPU: float64(capacity.Cpu().MilliValue()), Bytes: float64(capacity.Memory().Value())},
	}
	for p := range n.pods {
		if p.running() {
			usage := c.usageOf(p)
			load.Requests[usage] = load.Requests[usage].Plus(p.requested())
		}
	}
	return load
}

// usageOf is the last entry that matches a pod on a node.
func (c *Cluster) usageOf(p *pod) link.Usage {
	workload := key(p.obj.Namespace, p.obj.Name)
	if p.owner != nil {
		workload = p.owner.key
	}
	for _, u := range slices.Backward(c.cfg.Usage) {
		if (u.Pool == "" || strings.EqualFold(u.Pool, p.node.pool.Name)) && (u.Workload == "" || qualified(u.Workload) == workload) {
			return u
		}
	}
	return link.Usage{}
}

func (p *pod) running() bool { return p.obj.Status.Phase == corev1.PodRunning }

// requested counts a pod without requests as a small one, since it still uses something.
func (p *pod) requested() link.Amount {
	a := link.Amount{MilliCPU: 5, Bytes: 16 << 20}
	for _, r := range p.shape.requests {
		switch r.name {
		case corev1.ResourceCPU:
			a.MilliCPU = float64(r.amount)
		case corev1.ResourceMemory:
			a.Bytes = float64(r.amount)
		}
	}
	return a
}
