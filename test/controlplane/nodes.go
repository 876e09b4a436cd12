package controlplane

import (
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// RemoveNodes deletes nodes, and at once whatever ran on them.
func (p *Plane) RemoveNodes(names ...string) {
	p.t.Helper()
	p.must(inParallel(names, p.unregister))
}

func inParallel[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

// register creates a node, or reports the status of one that exists.
func (p *Plane) register(n *corev1.Node) error {
	_, err := p.Core.Nodes().Create(p.ctx, n, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		patch, _ := json.Marshal(corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: n.Labels}, Status: n.Status}) // API types always encode.
		_, err = p.Core.Nodes().Patch(p.ctx, n.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	}
	return err
}

// unregister does not leave the pods to the garbage collector, which takes a minute.
func (p *Plane) unregister(name string) error {
	if err := p.Core.Nodes().Delete(p.ctx, name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	pods, err := p.Core.Pods("").List(p.ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + name})
	if err != nil {
		return err
	}
	return inParallel(pods.Items, func(pod corev1.Pod) error { return p.erase(&pod) })
}

func (p *Plane) erase(pod *corev1.Pod) error {
	err := p.Core.Pods(pod.Namespace).Delete(p.ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
	})
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func (p *Plane) nodesOpen() error {
	nodes, err := p.Core.Nodes().List(p.ctx, metav1.ListOptions{})
	for _, n := range nodes.Items {
		if nodeReady(&n) && slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeNotReady }) {
			return fmt.Errorf("node %s still has it", n.Name)
		}
	}
	return err
}

func nodeReady(n *corev1.Node) bool {
	return slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func PodReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
