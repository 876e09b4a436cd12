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
	leases     = resource{coordination, "leases"}
	reviews    = resource{authz, "selfsubjectaccessreviews"}
)

const unfinished = "status.phase!=Succeeded,status.phase!=Failed"

// kind is a resource that is watched.
type kind struct {
	resource
	fields string // a selector
	// optional kinds only sharpen a check, so the view is complete without them.
	optional bool
	// keep cuts an object down to what is read, and gives the way to store that. It runs outside the store's lock.
	keep func(*cutter, key, runtime.Object) func(*store)
	drop func(*store, key)
	keys func(*store) sets.Set[key]
}

// kinds start with the nodes, which are listed before the rest.
var kinds = []*kind{
	watched(kind{resource: nodes}, (*cutter).node, func(s *store) *table[*ops.Node] { return &s.nodes }),
	watched(kind{resource: pods, fields: unfinished}, (*cutter).pod, func(s *store) *table[*pod] { return &s.pods }),
	workloads(kind{resource: resource{apps, "deployments"}}, deployment, (*cutter).deployment),
	workloads(kind{resource: resource{apps, "statefulsets"}}, statefulSet, (*cutter).statefulSet),
	workloads(kind{resource: resource{apps, "daemonsets"}}, daemonSet, (*cutter).daemonSet),
	workloads(kind{resource: resource{batch, "cronjobs"}, optional: true}, cronJob, (*cutter).cronJob),
	watched(kind{resource: resource{apps, "replicasets"}}, (*cutter).replicaSet, func(s *store) *table[replicas] { return &s.replicaSets }),
	watched(kind{resource: resource{policy, "poddisruptionbudgets"}}, (*cutter).budget,
		func(s *store) *table[*ops.Budget] { return &s.budgets }),
	watched(kind{resource: resource{core, "persistentvolumeclaims"}, optional: true}, (*cutter).claim,
		func(s *store) *table[string] { return &s.claims }),
	watched(kind{resource: resource{core, "persistentvolumes"}, optional: true}, (*cutter).volume,
		func(s *store) *table[ops.Claim] { return &s.volumes }),
	watched(kind{resource: resource{core, "namespaces"}, optional: true}, (*cutter).namespace,
		func(s *store) *table[map[string]string] { return &s.namespaces }),
	watched(kind{resource: resource{core, "services"}, optional: true}, (*cutter).service,
		func(s *store) *table[*ops.Balancer] { return &s.services }),
}

func watched[O runtime.Object, T any](k kind, cut func(*cutter, O) T, in func(*store) *table[T]) *kind {
	k.keep = func(c *cutter, at key, obj runtime.Object) func(*store) {
		typed, ok := obj.(O)
		if !ok {
			return func(*store) {}
		}
		kept := cut(c, typed)
		return func(s *store) { in(s).put(at, kept) }
	}
	k.drop = func(s *store, at key) { in(s).drop(at) }
	k.keys = func(s *store) sets.Set[key] { return sets.KeySet(in(s).items) }
	return &k
}

func workloads[O runtime.Object](k kind, name string, cut func(*cutter, O) *ops.Workload) *kind {
	return watched(k, cut, func(s *store) *table[*ops.Workload] { return s.workloads[name] })
}
