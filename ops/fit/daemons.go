package fit

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/seq"
)

// daemon is the pod that a DaemonSet makes.
type daemon struct {
	pod     *ops.Pod
	selects func(*corev1.Node) bool
}

type daemons []daemon

// Daemons are the DaemonSets that should run on a node.
func Daemons(k *ops.Kube, n *ops.Node) []ops.WorkloadID {
	return seq.Map(daemonsOf(k).podsOn(n), func(p *ops.Pod) ops.WorkloadID { return p.Owner })
}

func daemonsOf(k *ops.Kube) daemons {
	var all daemons
	for id, w := range k.Workloads {
		if id.Kind == "DaemonSet" && w.Template != nil {
			pod, shape := *w.Template, *w.Template.PodShape
			pod.Namespace, pod.Owner, pod.PodShape = id.Namespace, id, &shape
			all = append(all, daemon{&pod, selectorOf(&shape)})
		}
	}
	slices.SortFunc(all, func(a, b daemon) int { return cmp.Compare(a.pod.Owner.String(), b.pod.Owner.String()) })
	return all
}

// asAdmitted takes the requests from a live pod, as a template lacks what limit ranges and webhooks add.
func (ds daemons) asAdmitted(nodes []*ops.Node) daemons {
	for _, d := range ds {
		for _, n := range nodes {
			if at := slices.IndexFunc(n.Pods, func(p *ops.Pod) bool { return p.Owner == d.pod.Owner }); at >= 0 {
				d.pod.Requests.MilliCPU = max(d.pod.Requests.MilliCPU, n.Pods[at].Requests.MilliCPU)
				d.pod.Requests.Memory = max(d.pod.Requests.Memory, n.Pods[at].Requests.Memory)
				break
			}
		}
	}
	return ds
}

func (ds daemons) podsOn(n *ops.Node) []*ops.Pod {
	// The controller lets its pods tolerate the taints that stand for a node's conditions.
	// https://kubernetes.io/docs/concepts/workloads/controllers/daemonset/#taints-and-tolerations
	taints := slices.DeleteFunc(slices.Clone(n.Taints), func(t corev1.Taint) bool { return strings.HasPrefix(t.Key, "node.kubernetes.io/") })
	api := apiNode(n)
	var pods []*ops.Pod
	for _, d := range ds {
		if _, repelled := Untolerated(d.pod.PodShape, taints); !repelled && d.selects(api) {
			pods = append(pods, d.pod)
		}
	}
	return pods
}
