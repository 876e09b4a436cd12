package kubeapi

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

type object interface {
	metav1.Object
	runtime.Object
}

// kind is a resource that the API serves.
type kind struct {
	schema.GroupVersionKind
	plural     string
	namespaced bool
}

func (k *kind) resource() schema.GroupResource {
	return schema.GroupResource{Group: k.Group, Resource: k.plural}
}

var (
	namespaces   = &kind{corev1.SchemeGroupVersion.WithKind("Namespace"), "namespaces", false}
	nodes        = &kind{corev1.SchemeGroupVersion.WithKind("Node"), "nodes", false}
	volumes      = &kind{corev1.SchemeGroupVersion.WithKind("PersistentVolume"), "persistentvolumes", false}
	claims       = &kind{corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"), "persistentvolumeclaims", true}
	configMaps   = &kind{corev1.SchemeGroupVersion.WithKind("ConfigMap"), "configmaps", true}
	events       = &kind{corev1.SchemeGroupVersion.WithKind("Event"), "events", true}
	services     = &kind{corev1.SchemeGroupVersion.WithKind("Service"), "services", true}
	pods         = &kind{corev1.SchemeGroupVersion.WithKind("Pod"), "pods", true}
	daemonSets   = &kind{appsv1.SchemeGroupVersion.WithKind("DaemonSet"), "daemonsets", true}
	statefulSets = &kind{appsv1.SchemeGroupVersion.WithKind("StatefulSet"), "statefulsets", true}
	deployments  = &kind{appsv1.SchemeGroupVersion.WithKind("Deployment"), "deployments", true}
	replicaSets  = &kind{appsv1.SchemeGroupVersion.WithKind("ReplicaSet"), "replicasets", true}
	jobs         = &kind{batchv1.SchemeGroupVersion.WithKind("Job"), "jobs", true}
	cronJobs     = &kind{batchv1.SchemeGroupVersion.WithKind("CronJob"), "cronjobs", true}
	budgets      = &kind{policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), "poddisruptionbudgets", true}
	leases       = &kind{coordinationv1.SchemeGroupVersion.WithKind("Lease"), "leases", true}
	nodePools    = &kind{schema.GroupVersionKind{Group: "karpenter.sh", Version: "v1", Kind: "NodePool"}, "nodepools", false}

	// kinds is in the order of loading: each refers only to kinds before it.
	kinds = []*kind{namespaces, nodePools, nodes, claims, volumes, configMaps, events, leases, services, budgets,
		daemonSets, statefulSets, deployments, replicaSets, cronJobs, jobs, pods}
)

func kindNamed(name string) *kind {
	for _, k := range kinds {
		if k.Kind == name {
			return k
		}
	}
	return nil
}

// A watch that lags further behind than historyLimit changes of a kind, or than historyAge, may be told to list again:
// https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
const (
	historyLimit = 4096
	historyAge   = 5 * time.Minute
	historyFloor = 128 // changes that are kept however old they are
)

type change struct {
	version  uint64
	at       time.Time
	action   watch.EventType
	obj, old object
}

type table struct {
	objects   map[string]object
	history   []change
	forgotten uint64        // the newest version that history no longer covers
	changed   chan struct{} // closed at the next change; nil while nobody waits
}

type store struct {
	tables      map[*kind]*table
	version     uint64
	listings    map[uint64][]object // what paged lists have yet to send
	lastListing uint64
}

func newStore() store {
	s := store{tables: map[*kind]*table{}, listings: map[uint64][]object{}}
	for _, k := range kinds {
		s.tables[k] = &table{objects: map[string]object{}}
	}
	return s
}

func key(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "/" + name
}

func keyOf(obj metav1.Object) string { return key(obj.GetNamespace(), obj.GetName()) }

func (s *store) get(k *kind, key string) object { return s.tables[k].objects[key] }

// put stores an object, which nobody may modify afterwards.
func (c *Cluster) put(k *kind, obj object) {
	old, action := c.get(k, keyOf(obj)), watch.Modified
	if old == nil {
		action = watch.Added
		c.initMetadata(obj)
	} else {
		obj.SetUID(old.GetUID())
		if created := obj.GetCreationTimestamp(); created.IsZero() {
			obj.SetCreationTimestamp(old.GetCreationTimestamp())
		}
	}
	obj.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind)
	c.tables[k].objects[keyOf(obj)] = obj
	c.record(k, change{action: action, obj: obj, old: old})
}

// startingAge is the age of what exists at the start, unless the scenario says otherwise.
const startingAge = 76 * time.Hour

func (c *Cluster) initMetadata(obj object) {
	if obj.GetUID() == "" {
		obj.SetUID(types.UID(fmt.Sprintf("%08x-0000-4000-8000-%012x", hash(c.cfg.Name), c.next())))
	}
	if created := obj.GetCreationTimestamp(); created.IsZero() {
		obj.SetCreationTimestamp(c.stamp(startingAge))
	}
}

// stamp is now or, at the start, a moment in the past.
func (c *Cluster) stamp(ageAtStart time.Duration) metav1.Time {
	if c.booting {
		return metav1.NewTime(time.Now().Add(-ageAtStart))
	}
	return metav1.Now()
}

func (c *Cluster) erase(k *kind, key string) {
	if old := c.get(k, key); old != nil {
		delete(c.tables[k].objects, key)
		c.record(k, change{action: watch.Deleted, obj: old.DeepCopyObject().(object), old: old})
	}
}

func (c *Cluster) record(k *kind, ch change) {
	c.version++
	ch.version, ch.at = c.version, time.Now()
	ch.obj.SetResourceVersion(strconv.FormatUint(c.version, 10))
	t := c.tables[k]
	if c.booting {
		t.forgotten = c.version
		return
	}
	t.history = append(t.history, ch)
	if half := len(t.history) / 2; half >= historyLimit || half >= historyFloor && time.Since(t.history[half].at) > historyAge {
		t.forgotten = t.history[half-1].version
		t.history = slices.Clone(t.history[half:])
	}
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

func (c *Cluster) ensureNamespace(name string) {
	if name != "" && c.get(namespaces, name) == nil {
		c.put(namespaces, &corev1.Namespace{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelMetadataName: name}},
			Status:     corev1.NamespaceStatus{Phase: corev1.NamespaceActive},
		})
	}
}
