package kube

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

// nodePatch is a JSON merge patch, in which null removes.
type nodePatch struct {
	Metadata struct {
		ResourceVersion string             `json:"resourceVersion,omitempty"`
		Labels          map[string]*string `json:"labels,omitempty"`
		Annotations     map[string]*string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		Unschedulable bool           `json:"unschedulable"`
		Taints        []corev1.Taint `json:"taints,omitzero"` // a merge patch replaces the whole list
	} `json:"spec"`
}

func patchFor(change ops.NodeChange) ([]byte, error) {
	var patch nodePatch
	patch.Metadata.ResourceVersion, patch.Spec.Unschedulable = change.Node.ResourceVersion, change.Cordoned
	switch {
	case !change.Excluded && change.Node.Excluded():
		patch.Metadata.Labels = map[string]*string{ops.ExcludeLabel: nil}
	case change.Excluded && !change.Node.Excluded():
		patch.Metadata.Labels = map[string]*string{ops.ExcludeLabel: new("true")}
	}
	if change.Avoided != change.Node.Avoided() {
		patch.Spec.Taints = slices.DeleteFunc(append([]corev1.Taint{}, change.Node.Taints...), func(t corev1.Taint) bool { return t.Key == ops.AvoidTaint.Key })
		if change.Avoided {
			patch.Spec.Taints = append(patch.Spec.Taints, ops.AvoidTaint)
		}
	}
	patch.Metadata.Annotations = map[string]*string{ops.DrainAnnotationKey: nil}
	if change.DrainAnnotation != nil {
		mark, err := json.Marshal(change.DrainAnnotation)
		if err != nil {
			return nil, err
		}
		patch.Metadata.Annotations[ops.DrainAnnotationKey] = new(string(mark))
	}
	return json.Marshal(patch)
}

// ChangeNode cordons, labels and annotates a node in one write. It fails with Conflict if the node has changed since
// it was read. Either way it waits for the view to show the newer node, on which the next decision can rest.
func (c *Conn) ChangeNode(ctx context.Context, change ops.NodeChange) error {
	read := change.Node
	patch, err := patchFor(change)
	if err != nil {
		return errs.From(err)
	}
	var written corev1.Node
	err = c.api.call(ctx, "change node "+read.Name, func(ctx context.Context, s *session) error {
		return explainAdmission("change node "+read.Name, patchOf(s, read.Name, patch).Do(ctx).Into(&written))
	})
	if err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) || written.ResourceVersion == read.ResourceVersion {
		return err
	}
	c.views.await(ctx, func(k *ops.Kube) bool {
		now := nodeIn(k, read.Name)
		return now == nil || now.ResourceVersion != read.ResourceVersion
	})
	return unlessGone(err)
}

func patchOf(s *session, node string, patch []byte) *rest.Request {
	return s.request(http.MethodPatch, nodes).SetHeader("Content-Type", string(types.MergePatchType)).Name(node).Body(patch)
}

func nodeIn(k *ops.Kube, name string) *ops.Node {
	if at, ok := findNode(k.Nodes, name); ok {
		return k.Nodes[at]
	}
	return nil
}

// sameUID keeps a write from reaching a later pod of the same name, which a StatefulSet would create.
func sameUID(p *ops.Pod) *metav1.DeleteOptions {
	return &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(p.UID)}
}

func evictionOf(s *session, p *ops.Pod) *rest.Request {
	eviction := &policyv1.Eviction{
		TypeMeta:   metav1.TypeMeta{APIVersion: policy.String(), Kind: "Eviction"},
		ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: p.Name}, DeleteOptions: sameUID(p),
	}
	return s.request(http.MethodPost, pods).Namespace(p.Namespace).Name(p.Name).SubResource("eviction").Body(eviction)
}

// Evict asks once. It fails with BudgetDenied if a disruption budget or an admission webhook stands in the way.
func (c *Conn) Evict(ctx context.Context, p *ops.Pod) error {
	return c.removePod(ctx, p, "evict", func(ctx context.Context, s *session) error {
		err := evictionOf(s, p).Do(ctx).Error()
		if reason := refusalReason(err); reason != "" {
			return errs.Errorf(errs.BudgetDenied, "pod %s may not be evicted: %s", p, txt.Clean(reason))
		}
		return explainAdmission("evict pod "+p.String(), err)
	})
}

// refusalReason is empty unless a budget or a webhook caused the error. A 429 without such a cause is plain throttling.
// https://kubernetes.io/docs/concepts/scheduling-eviction/api-eviction/
func refusalReason(err error) string {
	if cause, ok := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); ok {
		return cause.Message
	}
	if apierrors.IsInternalError(err) && strings.Contains(err.Error(), "more than one PodDisruptionBudget") {
		return err.Error()
	}
	// A webhook chooses its own status, so only the API server's words tell its denial from a fault.
	if err != nil && strings.Contains(err.Error(), "admission webhook") && strings.Contains(err.Error(), "denied the request") {
		return err.Error()
	}
	return ""
}

// DeletePod deletes a pod with its own grace period, whatever its budget says.
func (c *Conn) DeletePod(ctx context.Context, p *ops.Pod) error {
	return c.removePod(ctx, p, "delete", func(ctx context.Context, s *session) error {
		return s.request(http.MethodDelete, pods).Namespace(p.Namespace).Name(p.Name).Body(sameUID(p)).Do(ctx).Error()
	})
}

func (c *Conn) removePod(ctx context.Context, p *ops.Pod, verb string, send func(context.Context, *session) error) error {
	err := unlessGone(c.api.call(ctx, verb+" pod "+p.String(), send))
	// A conflict may mean that the pod was replaced, and a terminating namespace refuses evictions. Both remove the
	// pod.
	going := apierrors.IsConflict(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
	if err != nil && !going {
		return err
	}
	gone := c.views.await(ctx, func(k *ops.Kube) bool {
		beside := k.Unbound
		if n := nodeIn(k, p.Node); n != nil {
			beside = n.Pods
		}
		return !slices.ContainsFunc(beside, func(q *ops.Pod) bool { return q.UID == p.UID && !q.Terminating })
	})
	if gone || err == nil {
		return nil
	}
	return &errs.Error{Kind: errs.Conflict, Message: errs.From(err).Message, Cause: err}
}

// unlessGone ignores a 404 from Kubernetes, but not one from Azure for the credential.
func unlessGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
