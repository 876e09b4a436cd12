package capture

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"akspool/ops"
	"akspool/ops/seq"
)

func (c *copier) copyWorkloads() {
	var standalone []*appsv1.ReplicaSet
	c.real.deployments = map[string]string{}
	for _, r := range all[*appsv1.ReplicaSet](c.set, "replicasets") {
		if ref := metav1.GetControllerOfNoCopy(r); is(ref, appsv1.SchemeGroupVersion, "Deployment") {
			c.real.deployments[r.Namespace+"/"+r.Name] = ref.Name
		} else {
			standalone = append(standalone, r)
		}
	}
	c.observe()
	for _, d := range all[*appsv1.Deployment](c.set, "deployments") {
		meta, template := c.workload("Deployment", &d.ObjectMeta, &d.Spec.Template)
		spec := appsv1.DeploymentSpec{Replicas: d.Spec.Replicas, Selector: optional(d.Spec.Selector, c.selector), Template: template, MinReadySeconds: d.Spec.MinReadySeconds}
		c.addWorkload(appsv1.SchemeGroupVersion, "Deployment", &appsv1.Deployment{ObjectMeta: meta, Spec: spec})
	}
	for _, r := range standalone {
		meta, template := c.workload("ReplicaSet", &r.ObjectMeta, &r.Spec.Template)
		spec := appsv1.ReplicaSetSpec{Replicas: r.Spec.Replicas, Selector: optional(r.Spec.Selector, c.selector), Template: template, MinReadySeconds: r.Spec.MinReadySeconds}
		c.addWorkload(appsv1.SchemeGroupVersion, "ReplicaSet", &appsv1.ReplicaSet{ObjectMeta: meta, Spec: spec})
	}
	for _, s := range all[*appsv1.StatefulSet](c.set, "statefulsets") {
		meta, template := c.workload("StatefulSet", &s.ObjectMeta, &s.Spec.Template)
		c.addWorkload(appsv1.SchemeGroupVersion, "StatefulSet", &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
			Replicas: s.Spec.Replicas, Selector: optional(s.Spec.Selector, c.selector), Template: template,
			PodManagementPolicy: s.Spec.PodManagementPolicy, MinReadySeconds: s.Spec.MinReadySeconds,
			VolumeClaimTemplates: seq.Map(s.Spec.VolumeClaimTemplates, func(claim corev1.PersistentVolumeClaim) corev1.PersistentVolumeClaim { return *c.claim(&claim) }),
		}})
	}
	for _, d := range all[*appsv1.DaemonSet](c.set, "daemonsets") {
		meta, template := c.workload("DaemonSet", &d.ObjectMeta, &d.Spec.Template)
		spec := appsv1.DaemonSetSpec{Selector: optional(d.Spec.Selector, c.selector), Template: template, MinReadySeconds: d.Spec.MinReadySeconds}
		c.addWorkload(appsv1.SchemeGroupVersion, "DaemonSet", &appsv1.DaemonSet{ObjectMeta: meta, Spec: spec})
	}
	for _, j := range all[*batchv1.CronJob](c.set, "cronjobs") {
		meta, template := c.workload("CronJob", &j.ObjectMeta, &j.Spec.JobTemplate.Spec.Template)
		spec := batchv1.CronJobSpec{JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{Template: template}}}
		c.addWorkload(batchv1.SchemeGroupVersion, "CronJob", &batchv1.CronJob{ObjectMeta: meta, Spec: spec})
	}
	c.copyJobs()
	for _, p := range c.real.pods {
		c.add(corev1.SchemeGroupVersion, "Pod", c.pod(p))
	}
	c.copy.Pods = len(c.real.pods)
}

func is(ref *metav1.OwnerReference, version schema.GroupVersion, kind string) bool {
	return ref != nil && ref.Kind == kind && ref.APIVersion == version.String()
}

func (c *copier) addWorkload(version schema.GroupVersion, kind string, obj runtime.Object) {
	c.copy.Workloads++
	c.add(version, kind, obj)
}

func (c *copier) workload(kind string, meta *metav1.ObjectMeta, t *corev1.PodTemplateSpec) (metav1.ObjectMeta, corev1.PodTemplateSpec) {
	kept := c.meta(meta)
	kept.Annotations = c.annotations(meta.Annotations)
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: c.labels(t.Labels), Annotations: c.annotations(t.Annotations)}, Spec: c.podSpec(&t.Spec)}
	c.real.habits[ops.WorkloadID{Kind: kind, Namespace: meta.Namespace, Name: meta.Name}].annotate(template.Annotations)
	return kept, template
}

// copyJobs makes each Job from its pods, because nothing else in akspool needs the right to list Jobs.
func (c *copier) copyJobs() {
	running := seq.Filter(c.real.pods, func(p *corev1.Pod) bool {
		return p.DeletionTimestamp == nil && is(metav1.GetControllerOfNoCopy(p), batchv1.SchemeGroupVersion, "Job")
	})
	for _, pods := range seq.Group(running, c.workloadOf) {
		id, first := c.workloadOf(pods[0]), pods[0]
		meta, template := c.workload(id.Kind, &metav1.ObjectMeta{Namespace: id.Namespace, Name: id.Name}, &corev1.PodTemplateSpec{ObjectMeta: first.ObjectMeta, Spec: first.Spec})
		template.Spec.NodeName = ""
		c.addWorkload(batchv1.SchemeGroupVersion, "Job", &batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{Parallelism: new(int32(len(pods))), Template: template}})
	}
}

// controllerOf skips the ReplicaSet of a Deployment, since the simulator makes its own. It is nil for a bare pod.
func (c *copier) controllerOf(p *corev1.Pod) *metav1.OwnerReference {
	ref := metav1.GetControllerOf(p)
	if is(ref, appsv1.SchemeGroupVersion, "ReplicaSet") {
		if name := c.real.deployments[p.Namespace+"/"+ref.Name]; name != "" {
			ref.Kind, ref.Name = "Deployment", name
		}
	}
	return ref
}

func (c *copier) workloadOf(p *corev1.Pod) ops.WorkloadID {
	if ref := c.controllerOf(p); ref != nil {
		return ops.WorkloadID{Kind: ref.Kind, Namespace: p.Namespace, Name: ref.Name}
	}
	return ops.WorkloadID{Kind: "Pod", Namespace: p.Namespace, Name: p.Name}
}

func (c *copier) pod(p *corev1.Pod) *corev1.Pod {
	owner := c.workloadOf(p)
	switch {
	case owner.Kind == "StatefulSet":
		c.keepNumber(p.Name)
	case owner.Kind == "Job" && ops.ScheduledRun.MatchString(owner.Name):
		c.keepNumber(owner.Name)
	}
	kept := &corev1.Pod{ObjectMeta: c.meta(&p.ObjectMeta), Spec: c.podSpec(&p.Spec), Status: c.podStatus(p)}
	kept.UID, kept.DeletionTimestamp = types.UID(c.uuid(string(p.UID))), p.DeletionTimestamp
	kept.Labels, kept.Annotations = c.labels(p.Labels), c.annotations(p.Annotations)
	if ref := c.controllerOf(p); ref != nil {
		kept.OwnerReferences = []metav1.OwnerReference{c.owner(*ref)}
	}
	if end := p.DeletionTimestamp; end != nil && c.set.Now.Sub(end.Time) > time.Minute {
		kept.Finalizers = []string{simulated + "stuck"} // whatever holds it past its grace period
	}
	habits := c.real.habits[owner]
	habits.annotate(kept.Annotations)
	switch {
	case isReady(p):
	case habits.isStarting(p, c.set.Now):
		kept.Annotations[starting] = "true"
	case p.Spec.NodeName == "" && len(p.Status.Conditions) == 0 && ageOf(p, c.set.Now) > time.Second:
		kept.Annotations[waits] = "NoScheduler"
	}
	return kept
}

// podStatus has no message. Those of the scheduler and the kubelet quote images, secrets' names and a container's last words.
func (r *renamer) podStatus(p *corev1.Pod) corev1.PodStatus {
	kept := corev1.PodStatus{Phase: p.Status.Phase}
	for _, c := range p.Status.Conditions {
		if slices.Contains([]corev1.PodConditionType{corev1.PodScheduled, corev1.PodReady}, c.Type) {
			condition := corev1.PodCondition{Type: c.Type, Status: c.Status, Reason: keptIdentifier(c.Reason), LastTransitionTime: c.LastTransitionTime}
			if c.Reason == corev1.PodReasonUnschedulable {
				condition.Message = "no node could take the pod when the snapshot was taken"
			}
			kept.Conditions = append(kept.Conditions, condition)
		}
	}
	if !isReady(p) {
		kept.InitContainerStatuses, kept.ContainerStatuses = seq.Map(p.Status.InitContainerStatuses, r.containerStatus), seq.Map(p.Status.ContainerStatuses, r.containerStatus)
	}
	return kept
}

func (r *renamer) containerStatus(s corev1.ContainerStatus) corev1.ContainerStatus {
	kept := corev1.ContainerStatus{Name: r.name(s.Name), Ready: s.Ready, RestartCount: s.RestartCount}
	if s.State.Running != nil {
		kept.State.Running = &corev1.ContainerStateRunning{StartedAt: s.State.Running.StartedAt}
	}
	if s.State.Waiting != nil {
		kept.State.Waiting = &corev1.ContainerStateWaiting{Reason: keptIdentifier(s.State.Waiting.Reason)}
	}
	return kept
}
