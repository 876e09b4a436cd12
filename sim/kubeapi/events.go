package kubeapi

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// eventLifetime is kube-apiserver's default --event-ttl.
const eventLifetime = time.Hour

// emit keeps the newest event for each object and reason.
func (c *Cluster) emit(about object, event *corev1.Event) {
	event.Namespace = cmp.Or(about.GetNamespace(), corev1.NamespaceDefault)
	event.Name = fmt.Sprintf("%s.%08x", about.GetName(), hash(event.Reason))
	event.InvolvedObject = corev1.ObjectReference{
		APIVersion: "v1", Kind: about.GetObjectKind().GroupVersionKind().Kind,
		Namespace: about.GetNamespace(), Name: about.GetName(), UID: about.GetUID(),
	}
	id := keyOf(event)
	old, repeated := c.get(events, id).(*corev1.Event)
	if repeated && event.Count > 0 {
		event.Count, event.FirstTimestamp = old.Count+1, old.FirstTimestamp
	}
	event.CreationTimestamp = metav1.Now()
	c.put(events, event)
	if !repeated {
		c.expireEvent(id)
	}
}

// applyEvent adds an event from a manifest, which may name its node as POOL/INDEX and need not have a time.
func (c *Cluster) applyEvent(event *corev1.Event) {
	if n, _ := c.findNode(event.InvolvedObject.Name); n != nil && event.InvolvedObject.Kind == nodes.Kind {
		event.InvolvedObject.Name = n.machine.Name
	}
	if event.CreationTimestamp.IsZero() {
		event.CreationTimestamp = metav1.Now()
	}
	c.put(events, event)
}

func (c *Cluster) expireEvent(id string) {
	event := c.get(events, id)
	switch {
	case event == nil:
	case c.elapsed(event.GetCreationTimestamp().Time, eventLifetime):
		c.erase(events, id)
	default:
		c.at(event.GetCreationTimestamp().Add(c.cfg.Scale(eventLifetime)), func() { c.expireEvent(id) })
	}
}

func (c *Cluster) autoscalerEvent(about object, eventType, reason, message string) {
	const component = "cluster-autoscaler"
	c.emit(about, &corev1.Event{
		Type: eventType, Reason: reason, Message: message, Count: 1,
		FirstTimestamp: metav1.Now(), LastTimestamp: metav1.Now(),
		Source: corev1.EventSource{Component: component}, ReportingController: component,
	})
}

func hash(text string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(text))
	return h.Sum32()
}
