package controlplane

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

const parallel = 16

var clusterScoped = []string{
	"Namespace", "Node", "PersistentVolume", "StorageClass", "CSINode", "CSIDriver", "PriorityClass", "ClusterRole", "ClusterRoleBinding",
	"ValidatingWebhookConfiguration",
}

// Apply creates or updates the objects of multi-document YAML, such as package manifest writes, and their namespaces.
func (p *Plane) Apply(text string) {
	p.t.Helper()
	p.must(p.apply(text))
}

func (p *Plane) apply(text string) error {
	var group errgroup.Group
	group.SetLimit(parallel)
	made := map[string]bool{"": true}
	for documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		obj := &unstructured.Unstructured{}
		if err := documents.Decode(&obj.Object); errors.Is(err, io.EOF) {
			return group.Wait()
		} else if err != nil {
			return errors.Join(err, group.Wait())
		}
		if len(obj.Object) == 0 {
			continue
		}
		if obj.GetNamespace() == "" && !slices.Contains(clusterScoped, obj.GetKind()) {
			obj.SetNamespace(corev1.NamespaceDefault)
		}
		if namespace := obj.GetNamespace(); !made[namespace] {
			made[namespace] = true
			_, err := p.Core.Namespaces().Create(p.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{})
			if err != nil && !apierrors.IsAlreadyExists(err) {
				return errors.Join(err, group.Wait())
			}
		}
		group.Go(func() error {
			resource, _ := meta.UnsafeGuessKindToResource(obj.GroupVersionKind())
			_, err := p.dynamic.Resource(resource).Namespace(obj.GetNamespace()).Apply(p.ctx, obj.GetName(), obj, metav1.ApplyOptions{FieldManager: "test", Force: true})
			if err != nil {
				return fmt.Errorf("%s %s: %w", obj.GetKind(), obj.GetName(), err)
			}
			return nil
		})
	}
}

// Settle waits until every Deployment, StatefulSet and DaemonSet has all its pods available.
func (p *Plane) Settle() {
	p.t.Helper()
	short := func(meta metav1.ObjectMeta, observed int64, available, wanted int32) error {
		if observed < meta.Generation || available != wanted {
			return fmt.Errorf("%s/%s has %d of %d pods available", meta.Namespace, meta.Name, available, wanted)
		}
		return nil
	}
	p.Await("the workloads", func() error {
		deployments, err1 := p.Apps.Deployments("").List(p.ctx, metav1.ListOptions{})
		statefulSets, err2 := p.Apps.StatefulSets("").List(p.ctx, metav1.ListOptions{})
		daemonSets, err3 := p.Apps.DaemonSets("").List(p.ctx, metav1.ListOptions{})
		complaints := []error{err1, err2, err3}
		for _, w := range deployments.Items {
			complaints = append(complaints, short(w.ObjectMeta, w.Status.ObservedGeneration, w.Status.AvailableReplicas, *w.Spec.Replicas))
		}
		for _, w := range statefulSets.Items {
			complaints = append(complaints, short(w.ObjectMeta, w.Status.ObservedGeneration, w.Status.AvailableReplicas, *w.Spec.Replicas))
		}
		for _, w := range daemonSets.Items {
			complaints = append(complaints, short(w.ObjectMeta, w.Status.ObservedGeneration, w.Status.NumberAvailable, w.Status.DesiredNumberScheduled))
		}
		return errors.Join(complaints...)
	})
}
