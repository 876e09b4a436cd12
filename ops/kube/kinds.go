package kube

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"akspool/ops"
)

type resource struct {
	group schema.GroupVersion
	name  string
}

var (
	nodes      = resource{core, "nodes"}
	pods       = resource{core, "pods"}
	events     = resource{core, "events"}
	configMaps = resource{core, "configmaps"}
	budgets    = resource{policy, "poddisruptionbudgets"}
	leases     = resource{coordination, "leases"}
	nodePools  = resource{karpenter, "nodepools"}
	reviews    = resource{authz, "selfsubjectaccessreviews"}

	nodeMetrics = resource{metrics, "nodes"}
	podMetrics  = resource{metrics, "pods"}
)

const unfinished = "status.phase!=Succeeded,status.phase!=Failed"

// kind is a resource that is watched.
type kind struct {
	resource
	fields string // a selector
	// An optional kind only makes a check more exact, so the view is complete without it.
	optional bool
	// convert converts an object and returns the function that stores it. It runs outside the store's lock.
	convert func(*converter, key, runtime.Object) func(*store)
	drop    func(*store, key)
	keys    func(*store) sets.Set[key]
}

// kinds start with the nodes, which are listed before the rest.
var kinds = []*kind{
	watched(kind{resource: nodes}, (*converter).node, func(s *store) *table[*ops.Node] { return &s.nodes }),
	watched(kind{resource: pods, fields: unfinished}, (*converter).pod, func(s *store) *table[*pod] { return &s.pods }),
	workloads(kind{resource: resource{apps, "deployments"}}, deployment, (*converter).deployment),
	workloads(kind{resource: resource{apps, "statefulsets"}}, statefulSet, (*converter).statefulSet),
	workloads(kind{resource: resource{apps, "daemonsets"}}, daemonSet, (*converter).daemonSet),
	workloads(kind{resource: resource{batch, "cronjobs"}, optional: true}, cronJob, (*converter).cronJob),
	watched(kind{resource: resource{apps, "replicasets"}}, (*converter).replicaSet, func(s *store) *table[replicas] { return &s.replicaSets }),
	watched(kind{resource: budgets}, (*converter).budget,
		func(s *store) *table[*ops.Budget] { return &s.budgets }),
	watched(kind{resource: resource{core, "persistentvolumeclaims"}, optional: true}, (*converter).claim,
		func(s *store) *table[claim] { return &s.claims }),
	watched(kind{resource: resource{core, "persistentvolumes"}, optional: true}, (*converter).volume,
		func(s *store) *table[ops.Claim] { return &s.volumes }),
	watched(kind{resource: resource{core, "namespaces"}, optional: true}, (*converter).namespace,
		func(s *store) *table[map[string]string] { return &s.namespaces }),
	watched(kind{resource: resource{core, "services"}, optional: true}, (*converter).service,
		func(s *store) *table[*ops.Balancer] { return &s.services }),
}

func watched[O runtime.Object, T any](k kind, convert func(*converter, O) T, in func(*store) *table[T]) *kind {
	k.convert = func(c *converter, at key, obj runtime.Object) func(*store) {
		typed, ok := obj.(O)
		if !ok {
			return func(*store) {}
		}
		kept := convert(c, typed)
		return func(s *store) { in(s).put(at, kept) }
	}
	k.drop = func(s *store, at key) { in(s).drop(at) }
	k.keys = func(s *store) sets.Set[key] { return sets.KeySet(in(s).items) }
	return &k
}

func workloads[O runtime.Object](k kind, name string, convert func(*converter, O) *ops.Workload) *kind {
	return watched(k, convert, func(s *store) *table[*ops.Workload] { return s.workloads[name] })
}
