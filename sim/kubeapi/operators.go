package kubeapi

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"akspool/sim/kubeapi/manifest"
)

// operatorDelay is how long an operator takes to answer a cordon or an eviction request.
const operatorDelay = 10 * time.Second

// clientGracePeriod is how long a client that plays the operator has to replace a pod, before the simulator does.
const clientGracePeriod = 3 * time.Minute

// restartMark is what the Drain Cleaner puts on a pod: https://github.com/strimzi/drain-cleaner#how-does-it-work
const restartMark = "strimzi.io/manual-rolling-update"

// operator is how a pod's controller behaves, as its annotations say.
type operator struct {
	conduct                manifest.Conduct
	role, primary, replica string // a label and its two values
}

func (o operator) simulated() bool {
	return o.conduct != manifest.Absent && o.conduct != manifest.Never
}

func readOperator(annotations map[string]string) (operator, error) {
	o := operator{conduct: manifest.Conduct(annotations[manifest.Operator])}
	switch o.conduct {
	case manifest.Absent, manifest.Never, manifest.Recreate, manifest.Switchover, manifest.OnEviction, manifest.DenyEviction:
	default:
		return o, fmt.Errorf("annotation %s is %q; write recreate, switchover, on-eviction, deny-eviction or never", manifest.Operator, o.conduct)
	}
	var values string
	o.role, values, _ = strings.Cut(cmp.Or(annotations[manifest.Roles], manifest.RoleLabel+"=primary,replica"), "=")
	if o.primary, o.replica, _ = strings.Cut(strings.ReplaceAll(values, " ", ""), ","); o.role == "" || o.primary == "" || o.replica == "" {
		return o, fmt.Errorf("annotation %s is %q; write it like \"spilo-role=master,replica\"", manifest.Roles, annotations[manifest.Roles])
	}
	return o, nil
}

var errNotOperated = fmt.Errorf("annotation %s belongs on a pod whose controller is a custom resource", manifest.Operator)

type podGroupID struct{ kind, key string }

// podGroup is the pods of a controller that the cluster does not hold, such as an operator's custom resource.
type podGroup struct {
	podGroupID
	pods          set[*pod]
	size          int    // the most pods that it has had
	missing       []*pod // gone, and to be made again
	busy          bool   // the operator is about to act
	clientManaged bool   // a client has made one of its pods
	availability
}

func (c *Cluster) joinPodGroup(p *pod) {
	ref := metav1.GetControllerOfNoCopy(p.obj)
	if ref == nil || p.owner != nil || p.daemon() {
		return
	}
	id := podGroupID{ref.Kind, key(p.obj.Namespace, ref.Name)}
	if c.podGroups[id] == nil {
		c.podGroups[id] = &podGroup{podGroupID: id, pods: set[*pod]{}}
	}
	p.podGroup = c.podGroups[id]
	p.podGroup.pods[p] = struct{}{}
	p.podGroup.size = max(p.podGroup.size, len(p.podGroup.pods))
}

func (p *pod) operated() bool { return p.shape.operator.simulated() }

func (c *Cluster) leavePodGroup(p *pod) {
	delete(p.podGroup.pods, p)
	switch {
	case p.finished():
	case p.operated():
		p.podGroup.missing = append(p.podGroup.missing, p)
	case p.shape.operator.conduct == manifest.Absent && !p.runsOnce():
		c.after(clientGracePeriod, func() {
			if !p.podGroup.clientManaged {
				c.recreate(p)
			}
		})
	}
}

// wakeOperators tells them of a change to a node of their pods.
func (c *Cluster) wakeOperators(n *node) {
	for _, p := range inOrder(n.pods) {
		if p.operated() {
			c.changedGroups.add(p.podGroup)
		}
	}
}

// operate makes missing pods at once. All else takes a while, and happens only if it is still called for then.
func (c *Cluster) operate(f *podGroup) {
	for _, old := range f.missing {
		c.recreate(old)
	}
	f.missing = nil
	if f.busy || c.nextAct(f) == nil {
		return
	}
	f.busy = true
	c.after(operatorDelay, func() {
		f.busy = false
		if act := c.nextAct(f); act != nil {
			act()
		}
	})
}

func (c *Cluster) recreate(old *pod) {
	if c.pods[keyOf(old.obj)] != nil {
		return
	}
	was := old.obj
	p := &pod{shape: old.shape, obj: &corev1.Pod{Spec: was.Spec, ObjectMeta: metav1.ObjectMeta{
		Name: was.Name, Namespace: was.Namespace, Labels: was.Labels, Annotations: maps.Clone(was.Annotations), OwnerReferences: was.OwnerReferences,
	}}}
	delete(p.obj.Annotations, restartMark)
	p.obj.Spec.NodeName = ""
	if old.stopped != 0 {
		p.replaces = old
	}
	c.addPod(p)
}

func (c *Cluster) nextAct(f *podGroup) func() {
	members := inOrder(f.pods)
	for _, p := range members {
		o := p.shape.operator
		switch {
		case !p.active():
		// https://github.com/cloudnative-pg/cloudnative-pg/blob/main/docs/src/kubernetes_upgrade.md
		case o.conduct == manifest.Switchover && p.obj.Labels[o.role] == o.primary && p.node != nil && p.node.obj.Spec.Unschedulable:
			i := slices.IndexFunc(members, func(heir *pod) bool {
				return heir.obj.Labels[o.role] == o.replica && heir.ready() && !heir.node.obj.Spec.Unschedulable
			})
			if i >= 0 {
				return func() {
					c.setLabel(members[i], o.role, o.primary)
					c.setLabel(p, o.role, o.replica)
				}
			}
		case p.watched() && p.marked() && !slices.ContainsFunc(members, func(other *pod) bool { return other != p && !other.ready() }):
			return func() {
				p.stopped = evicted // The restart does no harm, but the request is to blame if no node has room.
				c.terminate(p)
			}
		}
	}
	return nil
}

func (c *Cluster) setLabel(p *pod, name, value string) {
	s := p.shape.relabelled(labels.Merge(p.obj.Labels, map[string]string{name: value}))
	c.reshape(p, s, p.obj.Annotations)
}

// watched reports whether a webhook sees the requests to evict the pod.
func (p *pod) watched() bool {
	return p.shape.operator.conduct == manifest.OnEviction || p.shape.operator.conduct == manifest.DenyEviction
}

func (p *pod) marked() bool { return p.obj.Annotations[restartMark] == "true" }

// admitEviction is the Drain Cleaner's webhook. The API server asks it before it looks at a budget or a precondition:
// https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/#response
func (c *Cluster) admitEviction(p *pod, dryRun bool) error {
	if p.watched() && !p.marked() && !dryRun {
		c.editPod(p, func(obj *corev1.Pod) {
			obj.Annotations = labels.Merge(obj.Annotations, map[string]string{restartMark: "true"})
		})
	}
	if p.shape.operator.conduct != manifest.DenyEviction {
		return nil
	}
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusInternalServerError,
		Message: `admission webhook "strimzi-drain-cleaner.strimzi.io" denied the request: The pod will be rolled by the Strimzi Cluster Operator`,
	}}
}
