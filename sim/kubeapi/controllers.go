package kubeapi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// reconcile makes a workload's pods match its specification.
func (c *Cluster) reconcile(w *workload) {
	if w.deleted {
		return
	}
	switch w.kind {
	case daemonSets: // placeDaemons does its work, node by node.
	case statefulSets:
		c.reconcileOrdinals(w)
	default:
		c.reconcileReplicas(w)
	}
	c.publishStatus(w)
}

// reconcileReplicas replaces a pod as soon as it is terminating. After a change of template, it
// starts all new pods at once and retires old ones as those turn Ready.
func (c *Cluster) reconcileReplicas(w *workload) {
	for range w.kept() - len(w.current) {
		p := c.newPod(w, "")
		if len(w.lost) > 0 {
			p.replaces, w.lost = w.lost[0], w.lost[1:]
			p.resemble(p.replaces)
		}
		c.addPod(p)
	}
	w.lost = nil
	if surplus := len(w.current) - w.kept(); surplus > 0 {
		for _, p := range scaleDownOrder(w.current)[:surplus] {
			c.terminate(p)
		}
	}
	for _, p := range scaleDownOrder(w.outdated) {
		if !p.ready() || w.ready > w.wanted() {
			c.terminate(p)
		}
	}
}

// scaleDownOrder follows https://kubernetes.io/docs/concepts/workloads/controllers/replicaset/#scaling-a-replicaset
func scaleDownOrder(pods set[*pod]) []*pod {
	worth := func(p *pod) int {
		switch {
		case p.node == nil:
			return 0
		case !p.ready():
			return 1
		}
		return 2
	}
	sorted := inOrder(pods)
	slices.Reverse(sorted)
	slices.SortStableFunc(sorted, func(a, b *pod) int { return cmp.Compare(worth(a), worth(b)) })
	return sorted
}

// newPod makes a pod from the template, with a generated name unless one is given.
func (c *Cluster) newPod(w *workload, name string) *pod {
	for name == "" || c.pods[key(w.template.Namespace, name)] != nil {
		name = w.owners[0].Name + "-" + suffix(c.next())
	}
	obj := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, GenerateName: w.owners[0].Name + "-", Namespace: w.template.Namespace,
			Labels: w.template.Labels, Annotations: w.template.Annotations, OwnerReferences: w.owners,
		},
		Spec: w.template.Spec,
	}
	obj.Spec.NodeName = ""
	p := &pod{obj: obj, shape: w.shape, owner: w, revision: w.revision}
	if w.pinned != nil {
		p.pinned = cmp.Or(c.nodes[w.pinned.machine.Name], w.pinned)
	}
	return p
}

// suffix looks like the API server's random suffixes, but is repeatable.
func suffix(n uint64) string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	n *= 2654435761
	var letters [5]byte
	for i := range letters {
		letters[i], n = alphabet[n%uint64(len(alphabet))], n/uint64(len(alphabet))
	}
	return string(letters[:])
}

// reconcileOrdinals replaces a pod only once it is gone and, by default, those before it are Ready:
// https://kubernetes.io/docs/concepts/workloads/controllers/statefulset/#deployment-and-scaling-guarantees
func (c *Cluster) reconcileOrdinals(w *workload) {
	sts := w.obj.(*appsv1.StatefulSet)
	if w.prunedAt != sts.Generation && !w.asGiven() {
		c.pruneOrdinals(w, sts)
	} else if len(w.pods) == w.kept() {
		return
	}
	ordered := sts.Spec.PodManagementPolicy != appsv1.ParallelPodManagement && !c.booting
	for ordinal := range w.kept() {
		name := sts.Name + "-" + strconv.Itoa(ordinal)
		if w.asGiven() {
			name = w.given.names[ordinal]
		}
		p := c.pods[key(sts.Namespace, name)]
		if p == nil {
			p = c.newStatefulPod(w, sts, name)
			c.addPod(p)
		}
		if ordered && !p.ready() {
			return
		}
	}
}

func (c *Cluster) pruneOrdinals(w *workload, sts *appsv1.StatefulSet) {
	w.prunedAt = sts.Generation
	for _, p := range inOrder(w.pods) {
		ordinal, _ := strconv.Atoi(strings.TrimPrefix(p.obj.Name, sts.Name+"-"))
		unwanted, outdated := ordinal >= w.wanted() || p.finished(), p.revision != w.revision
		if unwanted || outdated {
			w.prunedAt = 0
		}
		if unwanted || outdated && (!p.ready() || w.ready >= w.wanted()) {
			c.terminate(p)
		}
	}
}

func (c *Cluster) newStatefulPod(w *workload, sts *appsv1.StatefulSet, name string) *pod {
	p := c.newPod(w, name)
	p.obj.Labels = labels.Merge(p.obj.Labels, map[string]string{appsv1.StatefulSetPodNameLabel: name})
	p.obj.Spec.Volumes = slices.Clone(p.obj.Spec.Volumes)
	for _, template := range sts.Spec.VolumeClaimTemplates {
		claim := template.DeepCopy()
		claim.Namespace, claim.Name = sts.Namespace, template.Name+"-"+name
		if c.get(claims, keyOf(claim)) == nil {
			c.applyClaim(claim)
		}
		p.obj.Spec.Volumes = append(p.obj.Spec.Volumes, corev1.Volume{Name: template.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
		}})
	}
	p.shape = w.shape.relabelled(p.obj.Labels)
	p.shape.claims = claimsOf(sts.Namespace, &p.obj.Spec)
	if i := slices.IndexFunc(w.lost, func(old *pod) bool { return old.obj.Name == name }); i >= 0 {
		p.replaces = w.lost[i]
		p.resemble(p.replaces)
		w.lost = slices.Delete(w.lost, i, i+1)
	}
	return p
}

// daemonTolerations are from https://kubernetes.io/docs/concepts/workloads/controllers/daemonset/#taints-and-tolerations
var daemonTolerations = []corev1.Toleration{
	{Key: corev1.TaintNodeNotReady, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
	{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
	{Key: corev1.TaintNodeUnschedulable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeDiskPressure, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeMemoryPressure, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodePIDPressure, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
}

// placeDaemons gives a node one pod of each DaemonSet that wants it.
func (c *Cluster) placeDaemons(n *node) {
	for _, w := range c.daemonSets {
		p := w.daemons[n]
		if c.restoring() && p == nil && n.obj != nil && w.shape.class.refusal(n.obj) == "" {
			w.given.without[n] = struct{}{}
		}
		if _, lacks := w.given.without[n]; lacks && w.asGiven() {
			continue
		}
		if p != nil && (n.obj == nil || p.revision != w.revision || !w.shape.class.selects(n.obj)) {
			c.terminate(p)
		}
		if p != nil && p.gone {
			delete(w.daemons, n)
			c.changedWorkloads.add(w)
		}
		if w.daemons[n] == nil && n.obj != nil && w.shape.class.refusal(n.obj) == "" {
			p = c.newPod(w, "")
			p.pinned, p.obj.Spec.Affinity = n, affinityTo(n)
			w.daemons[n] = p
			c.addPod(p)
		}
	}
}

func affinityTo(n *node) *corev1.Affinity {
	named := corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{n.obj.Name}}
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{named}}},
	}}}
}
