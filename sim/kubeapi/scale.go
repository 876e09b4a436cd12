package kubeapi

import (
	"net/http"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (k *kind) scalable() bool { return k == deployments || k == statefulSets || k == replicaSets }

func (w *workload) scaled(replicas int32) object {
	next := w.obj.DeepCopyObject().(object)
	*replicasOf(next) = &replicas
	return next
}

func scaleOf(w *workload) *autoscalingv1.Scale {
	return &autoscalingv1.Scale{
		TypeMeta: metav1.TypeMeta{APIVersion: autoscalingv1.SchemeGroupVersion.String(), Kind: "Scale"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: w.obj.GetNamespace(), Name: w.obj.GetName(), UID: w.obj.GetUID(), ResourceVersion: w.obj.GetResourceVersion(),
		},
		Spec:   autoscalingv1.ScaleSpec{Replicas: int32(w.wanted())},
		Status: autoscalingv1.ScaleStatus{Replicas: int32(len(w.pods))},
	}
}

// serveScale serves what kubectl scale uses: https://kubernetes.io/docs/reference/kubectl/generated/kubectl_scale/
func (c *Cluster) serveScale(out http.ResponseWriter, r call) error {
	body, err := readBody(r.Request)
	if err != nil {
		return err
	}
	scale := &autoscalingv1.Scale{}
	err = c.try(func() error {
		w := c.workloads[workloadID{r.kind, r.key()}]
		switch {
		case w == nil:
			return apierrors.NewNotFound(r.kind.resource(), r.name)
		case r.verb == "get":
			scale = scaleOf(w)
			return nil
		case r.verb != "update" && r.verb != "patch":
			return apierrors.NewMethodNotSupported(r.kind.resource(), r.Method)
		}
		if err := readUpdate(r, scaleOf(w), body, scale); err != nil {
			return err
		}
		next := w.scaled(scale.Spec.Replicas)
		_, err := c.commit(r, next)
		scale = scaleOf(w)
		scale.Spec.Replicas = **replicasOf(next)
		return err
	})
	if err == nil {
		reply(out, http.StatusOK, scale)
	}
	return err
}
