package kubeapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"

	"akspool/sim/kubeapi/manifest"
)

type workloadID struct {
	kind *kind
	key  string
}

// workload is a Deployment, ReplicaSet, StatefulSet, DaemonSet or Job.
type workload struct {
	workloadID
	obj      object
	template *corev1.PodTemplateSpec // as its pods get it
	revision string
	shape    *shape
	owners   []metav1.OwnerReference // of its pods
	pinned   *node                   // that its template names
	deleted  bool
	given    givenPods

	pods              set[*pod]
	current, outdated set[*pod] // the active ones, by whether they are of this revision
	prunedAt          int64     // the generation at which a StatefulSet had no pod to remove
	onNode            map[*node]int
	daemons           map[*node]*pod
	proving           map[*pod]uint64 // Ready, but not yet available. The number tells one such spell from the next
	lost              []*pod          // evicted or killed, and not yet replaced
	succeeded         int
	ended             map[corev1.PodPhase]int // of the pods in a dump
	failed            bool
	availability
}

func (w *workload) classify(p *pod) {
	delete(w.current, p)
	delete(w.outdated, p)
	switch {
	case p.finished():
		w.prunedAt = 0
	case !p.active():
	case p.revision == w.revision:
		w.current[p] = struct{}{}
	default:
		w.outdated[p] = struct{}{}
	}
}

func templateOf(obj object) *corev1.PodTemplateSpec {
	switch o := obj.(type) {
	case *appsv1.Deployment:
		return &o.Spec.Template
	case *appsv1.ReplicaSet:
		return &o.Spec.Template
	case *appsv1.StatefulSet:
		return &o.Spec.Template
	case *appsv1.DaemonSet:
		return &o.Spec.Template
	default:
		return &obj.(*batchv1.Job).Spec.Template
	}
}

// replicasOf points at the field that holds the number of pods. A DaemonSet has none.
func replicasOf(obj object) **int32 {
	switch o := obj.(type) {
	case *appsv1.Deployment:
		return &o.Spec.Replicas
	case *appsv1.ReplicaSet:
		return &o.Spec.Replicas
	case *appsv1.StatefulSet:
		return &o.Spec.Replicas
	case *batchv1.Job:
		return &o.Spec.Parallelism
	}
	return nil
}

// maxReplicas is the most pods that a cluster supports: https://kubernetes.io/docs/setup/best-practices/cluster-large/
const maxReplicas = 150_000

func (w *workload) wanted() int {
	switch {
	case w.deleted:
		return 0
	case w.kind == daemonSets:
		return len(w.daemons)
	}
	want := int(**replicasOf(w.obj))
	if job, ok := w.obj.(*batchv1.Job); ok {
		if w.failed || ptr.Deref(job.Spec.Suspend, false) || job.Spec.Completions == nil && w.succeeded > 0 {
			return 0
		}
		return max(0, min(want, int(ptr.Deref(job.Spec.Completions, maxReplicas))-w.succeeded))
	}
	return want
}

// countEnded takes in a dumped pod, which the Job's status may have counted already.
func (w *workload) countEnded(phase corev1.PodPhase) {
	const defaultBackoffLimit = 6
	if job, ok := w.obj.(*batchv1.Job); ok {
		w.ended[phase]++
		w.succeeded = max(w.succeeded, w.ended[corev1.PodSucceeded])
		w.failed = w.failed || w.ended[corev1.PodFailed] > int(ptr.Deref(job.Spec.BackoffLimit, defaultBackoffLimit))
	}
}

// pin finds the node that a template names, and gives the template its real name. A dump's node that
// does not exist here leaves the pods free, but one that has gone since does not.
func (c *Cluster) pin(k *kind, obj object) *node {
	spec := &templateOf(obj).Spec
	if w := c.workloads[workloadID{k, keyOf(obj)}]; w != nil && w.pinned != nil && w.pinned.machine.Name == spec.NodeName {
		return w.pinned
	}
	n, _ := c.findNode(spec.NodeName)
	if n != nil {
		spec.NodeName = n.machine.Name
	}
	return n
}

func (c *Cluster) applyWorkload(k *kind, obj object) error {
	if ref := metav1.GetControllerOfNoCopy(obj); ref != nil && c.workloads[workloadID{kindNamed(ref.Kind), key(obj.GetNamespace(), ref.Name)}] != nil {
		return nil // A dump's ReplicaSet: its Deployment makes its own.
	}
	if replicas := replicasOf(obj); replicas != nil {
		*replicas = cmp.Or(*replicas, new(int32(1)))
		if n := **replicas; n < 0 || n > maxReplicas {
			return fmt.Errorf("%d replicas are asked for; give 0 to %d", n, maxReplicas)
		}
	}
	pinned := c.pin(k, obj)
	template, revision := podTemplate(k, obj)
	shape, shapeErr := c.newShape(template.ObjectMeta, &template.Spec)
	cycle, cycleErr := readLoad(obj)
	if err := errors.Join(shapeErr, cycleErr); err != nil {
		return err
	}
	if shape.operator.simulated() {
		return errNotOperated
	}
	w := c.workloadFor(k, obj)
	c.advanceGeneration(k, obj)
	c.put(k, obj)
	if k == deployments && w.revision != revision {
		c.retireReplicaSet(w)
	}
	w.obj, w.template, w.revision, w.shape, w.pinned = obj, template, revision, shape, pinned
	for p := range w.pods {
		w.classify(p)
	}
	w.owners = []metav1.OwnerReference{*metav1.NewControllerRef(obj, k.GroupVersionKind)}
	switch k {
	case deployments:
		w.owners[0] = *metav1.NewControllerRef(c.putReplicaSet(w, appsv1.ReplicaSetStatus{}), replicaSets.GroupVersionKind)
	case daemonSets:
		for _, n := range c.allNodes() {
			c.changedNodes.add(n)
		}
	}
	c.changedWorkloads.add(w)
	c.followLoad(w, cycle, 0)
	return nil
}

func (c *Cluster) workloadFor(k *kind, obj object) *workload {
	id := workloadID{k, keyOf(obj)}
	if w := c.workloads[id]; w != nil {
		return w
	}
	w := &workload{workloadID: id, pods: set[*pod]{}, current: set[*pod]{}, outdated: set[*pod]{}, onNode: map[*node]int{}, daemons: map[*node]*pod{}, proving: map[*pod]uint64{}}
	if job, ok := obj.(*batchv1.Job); ok {
		w.succeeded, w.ended = int(job.Status.Succeeded), map[corev1.PodPhase]int{}
		w.failed = slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
			return c.Type == batchv1.JobFailed && c.Status == corev1.ConditionTrue
		})
	}
	if k == daemonSets {
		c.daemonSets = append(c.daemonSets, w)
	}
	c.workloads[id] = w
	return w
}

// podTemplate adds what each controller adds to its pods.
func podTemplate(k *kind, obj object) (template *corev1.PodTemplateSpec, revision string) {
	template = templateOf(obj).DeepCopy()
	revision = rand.SafeEncodeString(fmt.Sprint(hash(fingerprint(*template))))
	template.Namespace = obj.GetNamespace()
	added := map[string]string{}
	switch k {
	case deployments:
		added[appsv1.DefaultDeploymentUniqueLabelKey] = revision
	case statefulSets:
		added[appsv1.ControllerRevisionHashLabelKey] = obj.GetName() + "-" + revision
	case jobs:
		added[batchv1.JobNameLabel] = obj.GetName()
	case daemonSets:
		added[appsv1.ControllerRevisionHashLabelKey] = revision
		template.Spec.Tolerations = append(template.Spec.Tolerations, daemonTolerations...)
	}
	template.Labels = labels.Merge(template.Labels, added)
	return template, revision
}

func (c *Cluster) removeWorkload(w *workload) {
	w.deleted = true
	delete(c.workloads, w.workloadID)
	c.daemonSets = slices.DeleteFunc(c.daemonSets, func(d *workload) bool { return d == w })
	if w.kind == deployments {
		c.erase(replicaSets, w.key+"-"+w.revision)
	}
	for _, p := range inOrder(w.pods) {
		c.terminate(p)
	}
}

// adopt gives a pod from a manifest to the workload that it names.
func (c *Cluster) adopt(p *pod) {
	ref := metav1.GetControllerOfNoCopy(p.obj)
	if ref == nil {
		return
	}
	owner := key(p.obj.Namespace, ref.Name)
	p.owner = c.workloads[workloadID{kindNamed(ref.Kind), owner}]
	if end := strings.LastIndex(owner, "-"); p.owner == nil && ref.Kind == replicaSets.Kind && end > 0 {
		p.owner = c.workloads[workloadID{deployments, owner[:end]}]
	}
	if w := p.owner; w != nil {
		w.prunedAt = 0
		p.revision, p.obj.OwnerReferences, p.obj.Labels = w.revision, w.owners, labels.Merge(p.obj.Labels, w.template.Labels)
	}
}

// load is a replica count that moves, as it does under a horizontal autoscaler.
type load struct {
	counts []int32
	step   time.Duration
}

func readLoad(obj object) (load, error) {
	text, ok := obj.GetAnnotations()[manifest.Load]
	if !ok {
		return load{}, nil
	}
	counts, every, _ := strings.Cut(text, " every ")
	step, err := time.ParseDuration(every)
	cycle, valid := load{step: step}, err == nil && step >= time.Second && replicasOf(obj) != nil
	for count := range strings.SplitSeq(counts, ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(count), 10, 16)
		cycle.counts, valid = append(cycle.counts, int32(n)), valid && err == nil
	}
	if !valid {
		return load{}, fmt.Errorf("annotation %s is %q; write it like \"4,8,6 every 10m\", on a workload with replicas", manifest.Load, text)
	}
	return cycle, nil
}

func (c *Cluster) followLoad(w *workload, cycle load, step int) {
	if len(cycle.counts) == 0 {
		return
	}
	generation := w.obj.GetGeneration()
	c.after(cycle.step, func() {
		if w.deleted || w.obj.GetGeneration() != generation {
			return
		}
		next := w.scaled(cycle.counts[step%len(cycle.counts)])
		c.advanceGeneration(w.kind, next)
		c.put(w.kind, next)
		w.obj = next
		c.changedWorkloads.add(w)
		c.followLoad(w, cycle, step+1)
	})
}
