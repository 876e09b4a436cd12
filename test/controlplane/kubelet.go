package controlplane

import (
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

// kubelet stands in for those of all nodes. On a Ready node it makes pods Ready, and finishes their deletion.
// It follows package manifest's annotations for start-up, shutdown and crashes.
type kubelet struct {
	*Plane
	pods, nodes cache.Store
	due         workqueue.TypedDelayingInterface[string]
	clock       atomic.Pointer[link.Cluster] // without one, pods start and stop at once
}

func startKubelet(p *Plane) *kubelet {
	k := &kubelet{Plane: p, due: workqueue.NewTypedDelayingQueue[string]()}
	k.nodes = p.Follow("nodes", &corev1.Node{}, fields.Everything(), cache.ResourceEventHandlerFuncs{})
	k.pods = p.Follow("pods", &corev1.Pod{}, fields.OneTermNotEqualSelector("spec.nodeName", ""), cache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { k.enqueue(obj.(*corev1.Pod)) },
		UpdateFunc: func(_, obj any) { k.enqueue(obj.(*corev1.Pod)) },
	})
	var workers sync.WaitGroup
	for range parallel {
		workers.Go(k.work)
	}
	p.t.Cleanup(func() {
		k.due.ShutDown()
		workers.Wait()
	})
	return k
}

// Follow runs an informer on a core resource until the test ends.
func (p *Plane) Follow(resource string, kind runtime.Object, selector fields.Selector, handler cache.ResourceEventHandler) cache.Store {
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(p.Core.RESTClient(), resource, "", selector), ObjectType: kind, Handler: handler,
	})
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(p.ctx) })
	p.t.Cleanup(running.Wait)
	cache.WaitForCacheSync(p.ctx.Done(), informer.HasSynced)
	return store
}

func (k *kubelet) enqueue(pod *corev1.Pod) {
	annotation, delay := manifest.Startup, 10*time.Second
	if pod.DeletionTimestamp != nil {
		annotation, delay = manifest.Shutdown, 5*time.Second
	} else if PodReady(pod) {
		return
	}
	if given, err := time.ParseDuration(pod.Annotations[annotation]); err == nil {
		delay = given
	}
	if clock := k.clock.Load(); clock != nil {
		k.due.AddAfter(cache.MetaObjectToName(pod).String(), clock.Scale(delay))
	} else {
		k.due.Add(cache.MetaObjectToName(pod).String())
	}
}

func (k *kubelet) work() {
	for {
		key, over := k.due.Get()
		if over {
			return
		}
		if obj, exists, _ := k.pods.GetByKey(key); exists && !k.syncPod(obj.(*corev1.Pod)) {
			k.due.AddAfter(key, 200*time.Millisecond)
		}
		k.due.Done(key)
	}
}

func (k *kubelet) syncPod(pod *corev1.Pod) (done bool) {
	obj, exists, _ := k.nodes.GetByKey(pod.Spec.NodeName)
	node, _ := obj.(*corev1.Node)
	switch {
	case pod.DeletionTimestamp != nil && (!exists || nodeReady(node)):
		return k.erase(pod) == nil
	case !exists || !nodeReady(node):
		return false
	}
	ready := corev1.ConditionTrue
	if where, crashes := pod.Annotations[manifest.Crashes]; crashes {
		if selector, err := labels.Parse(where); err == nil && selector.Matches(labels.Set(node.Labels)) {
			ready = corev1.ConditionFalse
		}
	}
	if pod.Status.Phase != corev1.PodPending && PodReady(pod) == (ready == corev1.ConditionTrue) {
		return true
	}
	patch, _ := json.Marshal(map[string]any{ // API types always encode.
		"metadata": metav1.ObjectMeta{UID: pod.UID},
		"status": corev1.PodStatus{
			Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.Now()}},
		},
	})
	_, err := k.Core.Pods(pod.Namespace).Patch(k.ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	return err == nil
}
