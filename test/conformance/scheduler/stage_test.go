//go:build conformance

package scheduler_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	storageclient "k8s.io/client-go/kubernetes/typed/storage/v1"
	"k8s.io/client-go/tools/cache"

	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/test/controlplane"
)

// stage is the real control plane, set up afresh for each scenario.
type stage struct {
	*controlplane.Plane
	t          *testing.T
	csiNodes   storageclient.CSINodeInterface
	pods       cache.Store
	nodes      []*corev1.Node
	serial     int
	daemonSets []appsv1.DaemonSet
	changed    chan struct{} // some pod has
}

func newStage(t *testing.T) *stage {
	t.Setenv("GOGC", "400") // for the servers: it trades memory for time
	s := &stage{Plane: controlplane.StartScheduler(t), t: t, changed: make(chan struct{}, 1)}
	config := *s.Config
	config.ContentType = runtime.ContentTypeProtobuf
	s.Core = coreclient.NewForConfigOrDie(&config)
	s.csiNodes = storageclient.NewForConfigOrDie(&config).CSINodes()
	notify := func(any) {
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
	var informer cache.Controller
	s.pods, informer = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(s.Core.RESTClient(), "pods", "", fields.Everything()), ObjectType: &corev1.Pod{},
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: notify, UpdateFunc: func(_, pod any) { notify(pod) }, DeleteFunc: notify},
	})
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(t.Context()) })
	t.Cleanup(running.Wait)
	s.Apply(fixtures())
	sets, err := s.Apps.DaemonSets("").List(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	s.daemonSets = sets.Items
	return s
}

func asJSON(object any) string {
	text, _ := json.Marshal(object) // API types always encode.
	return string(text)
}

func each[T any](s *stage, items []T, do func(T) error) {
	s.t.Helper()
	var group errgroup.Group
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	if err := group.Wait(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) until(what string, done func() bool) {
	s.t.Helper()
	for began := time.Now(); !done(); {
		select {
		case <-s.changed:
		case <-time.After(10 * time.Millisecond):
		}
		if time.Since(began) > 3*time.Minute {
			s.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (s *stage) livePods(keep func(*corev1.Pod) bool) []*corev1.Pod {
	var pods []*corev1.Pod
	for _, obj := range s.pods.List() {
		if p := obj.(*corev1.Pod); keep(p) {
			pods = append(pods, p)
		}
	}
	return pods
}

func isDaemon(p *corev1.Pod) bool { return p.Namespace == metav1.NamespaceSystem }

// addPool returns when the nodes have their DaemonSets, as a rotation waits for them too.
func (s *stage) addPool(p pool, d dice) []*corev1.Node {
	s.serial++
	nodes := p.nodes(d, fmt.Sprint(s.serial))
	each(s, nodes, func(n *corev1.Node) error {
		driver := storagev1.CSINodeDriver{Name: manifest.DiskDriver, NodeID: n.Name, Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(p.size.MaxDataDisks))}}
		csiNode := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: n.Name}, Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{driver}}}
		if _, err := s.csiNodes.Create(s.t.Context(), csiNode, metav1.CreateOptions{}); err != nil {
			return err
		}
		if _, err := s.Core.Nodes().Create(s.t.Context(), n, metav1.CreateOptions{}); err != nil {
			return err
		}
		return errors.Join(s.patch(n, false), s.startDaemons(n))
	})
	s.nodes = append(s.nodes, nodes...)
	return nodes
}

// patch sets the taints as the node controller would, which takes off the one that every new node gets.
func (s *stage) patch(n *corev1.Node, cordoned bool) error {
	taints := slices.Clone(n.Spec.Taints)
	if cordoned {
		taints = append(taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	patch := fmt.Sprintf(`{"spec":{"unschedulable":%t,"taints":%s}}`, cordoned, asJSON(taints))
	_, err := s.Core.Nodes().Patch(s.t.Context(), n.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	return err
}

// remove takes the pods too, as no garbage collector runs.
func (s *stage) remove(nodes []*corev1.Node) {
	among := func(name string) bool {
		return slices.ContainsFunc(nodes, func(n *corev1.Node) bool { return n.Name == name })
	}
	s.delete(s.livePods(func(p *corev1.Pod) bool { return among(p.Spec.NodeName) }))
	each(s, nodes, func(n *corev1.Node) error {
		return errors.Join(s.Core.Nodes().Delete(s.t.Context(), n.Name, metav1.DeleteOptions{}), s.csiNodes.Delete(s.t.Context(), n.Name, metav1.DeleteOptions{}))
	})
	s.nodes = slices.DeleteFunc(slices.Clone(s.nodes), func(n *corev1.Node) bool { return among(n.Name) })
}

func (s *stage) startDaemons(n *corev1.Node) error {
	for _, set := range s.daemonSets {
		pod := &corev1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec}
		pod.Name, pod.Spec.NodeName = set.Name+"-"+n.Name, n.Name
		pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(&set, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
		if labels.SelectorFromSet(pod.Spec.NodeSelector).Matches(labels.Set(n.Labels)) {
			if _, err := s.Core.Pods(set.Namespace).Create(s.t.Context(), pod, metav1.CreateOptions{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// catchUp returns once the scheduler has seen every change to nodes so far: it has then seen a later one.
func (s *stage) catchUp() {
	s.serial++
	system := s.nodes[slices.IndexFunc(s.nodes, func(n *corev1.Node) bool { return n.Labels[link.ModeLabel] == "system" })]
	const label = "kubernetes.azure.com/probe"
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:"%d"}}}`, label, s.serial)
	if _, err := s.Core.Nodes().Patch(s.t.Context(), system.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
		s.t.Fatal(err)
	}
	probe := []*corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "probe"}, Spec: corev1.PodSpec{
		NodeSelector: map[string]string{label: fmt.Sprint(s.serial)}, Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		Containers: []corev1.Container{{Name: "probe", Image: "registry.example/probe:1"}},
	}}}
	s.until("the scheduler to catch up", func() bool { return len(s.schedule(probe)) == 0 })
	s.delete(s.madeFrom(probe))
}

func (s *stage) delete(pods []*corev1.Pod) {
	each(s, pods, func(p *corev1.Pod) error {
		err := s.Core.Pods(p.Namespace).Delete(s.t.Context(), p.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
		if apierrors.IsNotFound(err) {
			return nil // the informer lagged
		}
		return err
	})
}

// Each making of a pod has a name of its own. The scheduler reports a failed binding by name, so that its word on a
// deleted pod would land on a namesake.
const makingMark = "-making"

// modelOf names the scenario's pod from which a live one was made.
func modelOf(live *corev1.Pod) string {
	name, _, _ := strings.Cut(live.Name, makingMark)
	return name
}

// madeFrom returns the live pods of these models.
func (s *stage) madeFrom(models []*corev1.Pod) []*corev1.Pod {
	return s.livePods(func(live *corev1.Pod) bool {
		return slices.ContainsFunc(models, func(m *corev1.Pod) bool { return m.Name == modelOf(live) })
	})
}

// schedule creates pods, and returns those that stay Pending, which it deletes again. It does not sit out the
// scheduler's backoff: it makes the Pending pods afresh until a round places none of them.
func (s *stage) schedule(models []*corev1.Pod) []*corev1.Pod {
	for len(models) > 0 {
		s.serial++
		made := make([]*corev1.Pod, len(models))
		for i, m := range models {
			made[i] = m.DeepCopy()
			made[i].Name += fmt.Sprint(makingMark, s.serial)
		}
		each(s, made, func(p *corev1.Pod) error {
			_, err := s.Core.Pods(p.Namespace).Create(s.t.Context(), p, metav1.CreateOptions{})
			return err
		})
		var pending []*corev1.Pod
		for i, p := range made {
			if !s.isPlaced(p) {
				pending = append(pending, models[i])
			}
		}
		s.delete(s.madeFrom(pending))
		if len(pending) == len(models) {
			return pending
		}
		if models = pending; len(models) > 0 {
			// The scheduler may just have retried a deleted pod, and counts it on a node until that binding fails.
			s.catchUp()
		}
	}
	return nil
}

// isPlaced waits for the scheduler to bind the pod or to call it unschedulable.
func (s *stage) isPlaced(p *corev1.Pod) (placed bool) {
	s.until("the scheduler's decision on "+p.Name, func() bool {
		obj, seen, _ := s.pods.Get(p)
		if !seen {
			return false
		}
		live := obj.(*corev1.Pod)
		placed = live.Spec.NodeName != ""
		return placed || slices.ContainsFunc(live.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
	})
	return placed
}
