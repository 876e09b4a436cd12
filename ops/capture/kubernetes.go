package capture

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

// kinds are the resources that are read besides the nodes. Secrets and ConfigMaps are not among them.
var kinds = strings.Fields(`namespaces pods deployments replicasets statefulsets daemonsets cronjobs poddisruptionbudgets
	persistentvolumeclaims persistentvolumes services`)

// objects are the real ones that several parts of the copy need.
type objects struct {
	nodes []*corev1.Node
	pods  []*corev1.Pod
	// deployments are the names of those that own the ReplicaSets, by namespace/name.
	deployments map[string]string
	habits      map[ops.WorkloadID]*habits
}

func all[O runtime.Object](set *facts.Set, kind string) (typed []O) {
	for _, obj := range facts.Objects.PeekAt(set, kind).Value {
		if one, ok := obj.(O); ok && facts.Objects.PeekAt(set, kind).Known() {
			typed = append(typed, one)
		}
	}
	return typed
}

func (c *copier) add(version schema.GroupVersion, kind string, obj runtime.Object) {
	obj.GetObjectKind().SetGroupVersionKind(version.WithKind(kind))
	c.objects = append(c.objects, obj)
}

func (c *copier) copyKubernetes() {
	const unknown = "the copy refuses to list them too"
	c.copy.LacksWorkloads = !facts.Objects.At(c.set, "nodes").Known()
	switch err := facts.Objects.At(c.set, "nodes").Err; {
	case err != nil && err.Kind != errs.Forbidden:
		c.copy.Gaps = append(c.copy.Gaps, Gap{"everything in Kubernetes", reasonOf(err), "the copy's Kubernetes API does not answer either", err.Summary()})
		c.scenario.Unreachable = []string{c.copy.Cluster.Name}
		return
	case c.missed(err, "everything in Kubernetes", "the copy's Kubernetes API refuses every request too", fault{API: "kube"}):
		return
	}
	for _, kind := range kinds {
		missed := c.missed(facts.Objects.At(c.set, kind).Err, "the "+kind, unknown, fault{API: "kube", Method: "GET", PathEnd: "/v1/" + kind})
		if missed && !slices.Contains([]string{"namespaces", "cronjobs", "services"}, kind) {
			c.copy.LacksWorkloads = true
		}
	}
	c.real = objects{nodes: all[*corev1.Node](c.set, "nodes"), pods: all[*corev1.Pod](c.set, "pods")}
	for _, n := range all[*corev1.Namespace](c.set, "namespaces") {
		c.add(corev1.SchemeGroupVersion, "Namespace", &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.namespace(n.Name), Labels: c.labels(n.Labels)}})
	}
	c.copyNodes()
	c.copyWorkloads()
	c.copyStorage()
	for _, b := range all[*policyv1.PodDisruptionBudget](c.set, "poddisruptionbudgets") {
		c.add(policyv1.SchemeGroupVersion, "PodDisruptionBudget", c.budget(b))
	}
	for _, s := range all[*corev1.Service](c.set, "services") {
		if s.Spec.Type == corev1.ServiceTypeLoadBalancer {
			spec := corev1.ServiceSpec{Type: s.Spec.Type, Selector: c.labels(s.Spec.Selector), ExternalTrafficPolicy: s.Spec.ExternalTrafficPolicy}
			c.add(corev1.SchemeGroupVersion, "Service", &corev1.Service{ObjectMeta: c.meta(&s.ObjectMeta), Spec: spec})
		}
	}
	if pools := facts.NodePools.Peek(c.set); !c.missed(pools.Err, "the NodePools", unknown, fault{API: "kube", PathEnd: "/v1/nodepools"}) {
		c.objects = append(c.objects, seq.Map(pools.Value, c.nodePool)...)
	}
	c.copyLeases()
	if c.opts.Rehearsed == nil {
		c.copyKubernetesRights()
	}
}

// copyLeases has who holds the Lease of each rotation. Nobody renews it on the copy.
func (c *copier) copyLeases() {
	for _, r := range seq.Filter(c.cluster.Rotations(), ops.Rotation.UsesLease) {
		runner, name := facts.Lease.At(c.set, r.Pool), ops.LeaseName(c.pool(r.Pool))
		holder := cmp.Or(runner.Value.Holder, runner.Value.Lost)
		if c.missed(runner.Err, "the Lease "+name, "who runs that rotation is unknown on the copy", fault{API: "kube", Method: "GET", PathEnd: "/leases/" + name}) || holder == "" {
			continue
		}
		c.add(coordinationv1.SchemeGroupVersion, "Lease", &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: c.cluster.LeaseNamespace(), Name: name},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new(c.whole(holder)), RenewTime: new(metav1.NewMicroTime(runner.Value.Renewed))},
		})
	}
}

func (c *copier) copyKubernetesRights() {
	drain, deletes, exact := facts.MissingDrainRights.Get(c.set), facts.MayDeletePods.Get(c.set), &c.scenario.Exact[0]
	if c.missed(drain.Err, "the login's rights in Kubernetes", "they are unknown on the copy", fault{API: "kube", PathEnd: "/selfsubjectaccessreviews"}) {
		return
	}
	if exact.Denied = slices.Clone(drain.Value); deletes.Known() && !deletes.Value {
		exact.Denied = append(exact.Denied, "delete pods")
	}
}

// meta has no labels and no annotations.
func (r *renamer) meta(m *metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.namespace(m.Namespace), Name: r.name(m.Name), CreationTimestamp: m.CreationTimestamp}
}

func (r *renamer) owner(ref metav1.OwnerReference) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: r.apiVersion(ref.APIVersion), Kind: r.kind(ref.Kind), Name: r.name(ref.Name), Controller: ref.Controller}
}

func (c *copier) copyNodes() {
	for _, n := range c.real.nodes {
		kept := &corev1.Node{
			ObjectMeta: c.meta(&n.ObjectMeta), Spec: corev1.NodeSpec{Unschedulable: n.Spec.Unschedulable, Taints: seq.Map(n.Spec.Taints, c.taint)},
			Status: corev1.NodeStatus{
				Capacity: c.resources(n.Status.Capacity), Allocatable: c.resources(n.Status.Allocatable), Conditions: seq.Map(n.Status.Conditions, c.condition),
				NodeInfo: corev1.NodeSystemInfo{KubeletVersion: n.Status.NodeInfo.KubeletVersion},
			},
		}
		kept.Labels, kept.Annotations = c.labels(n.Labels), c.annotations(n.Annotations)
		c.add(corev1.SchemeGroupVersion, "Node", kept)
	}
	c.copy.Nodes = len(c.real.nodes)
}

// budget keeps, of its labels and its name, what says that AKS or an operator manages it.
func (r *renamer) budget(b *policyv1.PodDisruptionBudget) *policyv1.PodDisruptionBudget {
	kept := &policyv1.PodDisruptionBudget{
		ObjectMeta: r.meta(&b.ObjectMeta),
		Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable: b.Spec.MinAvailable, MaxUnavailable: b.Spec.MaxUnavailable,
			Selector: optional(b.Spec.Selector, r.selector), UnhealthyPodEvictionPolicy: b.Spec.UnhealthyPodEvictionPolicy,
		},
		Status: policyv1.PodDisruptionBudgetStatus{
			DisruptionsAllowed: b.Status.DisruptionsAllowed, CurrentHealthy: b.Status.CurrentHealthy,
			DesiredHealthy: b.Status.DesiredHealthy, ExpectedPods: b.Status.ExpectedPods,
		},
	}
	// A controller that fails to count the pods says so in a condition, and observes no generation.
	if b.Status.ObservedGeneration >= b.Generation || len(b.Status.Conditions) > 0 && b.Status.ObservedGeneration == 0 {
		kept.Status.ObservedGeneration = 1
	}
	if ops.IsAddOnBudget(b.Namespace, b.Name) {
		kept.Name = b.Name
	}
	kept.OwnerReferences, kept.Labels = seq.Map(b.OwnerReferences, r.owner), maps.Clone(b.Labels)
	maps.DeleteFunc(kept.Labels, func(key, value string) bool {
		return !slices.Contains([]string{
			"application=spilo", aksDomain + "managedby=aks", "addonmanager.kubernetes.io/mode=Reconcile", "addonmanager.kubernetes.io/mode=EnsureExists",
		}, key+"="+value)
	})
	return kept
}

func (r *renamer) nodePool(p ops.NodePool) runtime.Object {
	type object = map[string]any
	requirements := seq.Map(p.Requirements, func(key string) object { return object{"key": r.key(key), "operator": corev1.NodeSelectorOpExists} })
	return &unstructured.Unstructured{Object: object{
		"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": object{"name": r.name(p.Name)}, "status": object{"resources": r.resources(p.Used)},
		"spec": object{"limits": r.resources(p.Limits), "template": object{
			"metadata": object{"labels": r.labels(p.Labels)}, "spec": object{"taints": seq.Map(p.Taints, r.taint), "requirements": requirements},
		}},
	}}
}
