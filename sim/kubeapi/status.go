package kubeapi

import (
	"reflect"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (w *workload) minReady() time.Duration {
	var seconds int32
	switch o := w.obj.(type) {
	case *appsv1.Deployment:
		seconds = o.Spec.MinReadySeconds
	case *appsv1.ReplicaSet:
		seconds = o.Spec.MinReadySeconds
	case *appsv1.StatefulSet:
		seconds = o.Spec.MinReadySeconds
	case *appsv1.DaemonSet:
		seconds = o.Spec.MinReadySeconds
	}
	return time.Duration(seconds) * time.Second
}

// readinessChanged keeps a pod that has turned Ready from counting as available until its minReadySeconds have passed.
func (c *Cluster) readinessChanged(w *workload, p *pod) {
	delete(w.proving, p)
	if !p.ready() || c.booting || w.minReady() <= 0 {
		return
	}
	spell := c.next()
	w.proving[p] = spell
	c.after(w.minReady(), func() {
		if w.proving[p] == spell {
			delete(w.proving, p)
			c.changedWorkloads.add(w)
		}
	})
}

// publishStatus stores a workload's counts, if they have moved.
func (c *Cluster) publishStatus(w *workload) {
	total, updated := int32(len(w.current)+len(w.outdated)), int32(len(w.current))
	ready, wanted, seen := int32(w.ready), int32(w.wanted()), w.obj.GetGeneration()
	available := ready - int32(len(w.proving))
	replicaSet := appsv1.ReplicaSetStatus{ObservedGeneration: seen, Replicas: total, ReadyReplicas: ready, AvailableReplicas: available}
	var next object
	switch o := w.obj.(type) {
	case *appsv1.Deployment:
		next = &appsv1.Deployment{TypeMeta: o.TypeMeta, ObjectMeta: o.ObjectMeta, Spec: o.Spec, Status: appsv1.DeploymentStatus{
			ObservedGeneration: seen, Replicas: total, UpdatedReplicas: updated,
			ReadyReplicas: ready, AvailableReplicas: available, UnavailableReplicas: max(0, wanted-available),
		}}
	case *appsv1.ReplicaSet:
		next = &appsv1.ReplicaSet{TypeMeta: o.TypeMeta, ObjectMeta: o.ObjectMeta, Spec: o.Spec, Status: replicaSet}
	case *appsv1.StatefulSet:
		next = &appsv1.StatefulSet{TypeMeta: o.TypeMeta, ObjectMeta: o.ObjectMeta, Spec: o.Spec, Status: appsv1.StatefulSetStatus{
			ObservedGeneration: seen, Replicas: int32(len(w.pods)), CurrentReplicas: total, UpdatedReplicas: updated,
			ReadyReplicas: ready, AvailableReplicas: available,
		}}
	case *appsv1.DaemonSet:
		next = &appsv1.DaemonSet{TypeMeta: o.TypeMeta, ObjectMeta: o.ObjectMeta, Spec: o.Spec, Status: appsv1.DaemonSetStatus{
			ObservedGeneration: seen, DesiredNumberScheduled: wanted, CurrentNumberScheduled: total, UpdatedNumberScheduled: updated,
			NumberReady: ready, NumberAvailable: available, NumberUnavailable: wanted - available,
		}}
	case *batchv1.Job:
		status := batchv1.JobStatus{Active: total, Ready: &ready, Succeeded: int32(w.succeeded)}
		if w.failed {
			status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: corev1.ConditionTrue}}
		} else if wanted == 0 && w.succeeded > 0 {
			status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: corev1.ConditionTrue}}
		}
		next = &batchv1.Job{TypeMeta: o.TypeMeta, ObjectMeta: o.ObjectMeta, Spec: o.Spec, Status: status}
	}
	if reflect.DeepEqual(next, w.obj) {
		return
	}
	c.put(w.kind, next)
	w.obj = next
	if w.kind == deployments {
		c.putReplicaSet(w, replicaSet)
	}
	for _, b := range c.budgetsOf(w.shape) {
		c.staleBudgets.add(b)
	}
}

// putReplicaSet stores the ReplicaSet through which a Deployment owns its pods.
func (c *Cluster) putReplicaSet(w *workload, status appsv1.ReplicaSetStatus) object {
	d := w.obj.(*appsv1.Deployment)
	rs := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: d.Namespace, Name: d.Name + "-" + w.revision, Labels: w.template.Labels, Generation: d.Generation,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(d, deployments.GroupVersionKind)},
		},
		Spec:   appsv1.ReplicaSetSpec{Replicas: d.Spec.Replicas, Selector: &metav1.LabelSelector{MatchLabels: w.template.Labels}, Template: *w.template},
		Status: status,
	}
	c.put(replicaSets, rs)
	return rs
}

func (c *Cluster) retireReplicaSet(w *workload) {
	if rs, ok := c.get(replicaSets, w.key+"-"+w.revision).(*appsv1.ReplicaSet); ok {
		rs = rs.DeepCopy()
		rs.Spec.Replicas, rs.Status = new(int32(0)), appsv1.ReplicaSetStatus{}
		c.put(replicaSets, rs)
	}
}
