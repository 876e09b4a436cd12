package facts

import (
	"k8s.io/apimachinery/pkg/runtime"

	"akspool/ops"
)

var (
	// Kubernetes is the cluster's nodes, pods and workloads. It is known only once it is complete.
	Kubernetes = declare(Source[*ops.Kube]{
		Name: "Kubernetes", Phrase: func(string) string { return "Kubernetes" }, Timeout: NoTimeout,
		Lost: "nodes and pods, the workload checks, and draining",
	})
	// Objects are those of one kind that Kubernetes is made from, whole. The key is the kind's resource, such as "pods".
	Objects = declare(Source[[]runtime.Object]{Name: "objects", Phrase: func(kind string) string { return "the " + kind }, Timeout: NoTimeout})
	// MissingDrainRights are the Kubernetes rights that a drain needs and the login lacks.
	MissingDrainRights = declare(Source[[]string]{Name: "login's rights"})
	// MayDeletePods is whether the login may delete pods in the namespace that is the key, as bypassing a budget does.
	MayDeletePods = declare(Source[bool]{Name: "login's right to delete pods"})
	// Admission is how admission control answers a dry run of draining the node that is the key.
	Admission = declare(Source[ops.Admission]{Name: "admission control", Phrase: func(string) string { return "the answer to a dry run" }})
	// Events are those of the scheduler and the cluster autoscaler.
	Events = declare(Source[[]ops.KubeEvent]{Name: "events"})
	// NodeEvents are those about the node that is the key or, with the empty key, about any node.
	NodeEvents = declare(Source[[]ops.KubeEvent]{Name: "node events"})
	// Warnings are all events of that type. They say why a volume cannot be made or mounted.
	Warnings = declare(Source[[]ops.KubeEvent]{Name: "warning events"})
	// NodePools are those of node auto-provisioning.
	NodePools = declare(Source[[]ops.NodePool]{Name: "NodePools"})
	// AutoscalerStatus is the text of the autoscaler's status ConfigMap, and empty if there is none.
	AutoscalerStatus = declare(Source[string]{Name: "autoscaler status"})
	// Lease says who is running the rotation of the pool that is the key.
	Lease = declare(Source[ops.Runner]{Name: "Lease"})
)
