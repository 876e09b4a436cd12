package manifest

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Annotations of a pod whose controller is a custom resource.
const (
	Operator = "sim.akspool/operator" // a Conduct
	Roles    = "sim.akspool/roles"    // what a switchover swaps, as LABEL=PRIMARY,REPLICA
)

// RoleLabel is what a switchover swaps by default, between primary and replica.
const RoleLabel = "cnpg.io/instanceRole"

// Conduct is how an operator treats its pods. Each but Absent and Never makes a pod again as soon as it is gone.
type Conduct string

const (
	Absent       Conduct = "" // makes a pod again only if no client has done so for some minutes
	Never        Conduct = "never"
	Recreate     Conduct = "recreate"
	Switchover   Conduct = "switchover"    // promotes a replica when the primary's node is cordoned
	OnEviction   Conduct = "on-eviction"   // restarts a pod that somebody has asked to evict
	DenyEviction Conduct = "deny-eviction" // the same, and its webhook refuses the request
)

const operatedKind = "Database"

// OwnedBy gives a Pod a custom resource for its controller, which never makes it again.
func OwnedBy(kind, name string) Option {
	return func(t *corev1.PodTemplateSpec) {
		t.OwnerReferences = ownedBy(kind, name)
		Annotated(Operator, string(Never))(t)
	}
}

func ownedBy(kind, name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion: "operator.example/v1", Kind: kind, Name: name, UID: types.UID(kind + "-" + name), Controller: new(true),
	}}
}

// Operated is the pods NAME-0, NAME-1 and so on of the custom resource NAME, one for each node given. An empty node
// leaves the choice to the scheduler. The first pod's RoleLabel is primary, and that of the others replica.
func Operated(name string, conduct Conduct, nodes []string, options ...Option) (text string) {
	app, role := meta(name).Name, "primary"
	for i, node := range nodes {
		own := []Option{OwnedBy(operatedKind, app), Annotated(Operator, string(conduct)), Labelled("app", app), Labelled(RoleLabel, role), OnNode(node)}
		text += Pod(fmt.Sprintf("%s-%d", name, i), append(own, options...)...)
		role = "replica"
	}
	return text
}

// OperatorBudget is a budget that the custom resource of Operated owns, for all its pods.
func OperatorBudget(name string, minAvailable int) string {
	return operatorBudget(name, name, selector(name), minAvailable)
}

// RoleBudgets are CloudNativePG's two budgets for the pods of Operated: NAME-primary never opens, and NAME lets one
// replica go.
func RoleBudgets(name string, pods int) string {
	primary, replicas := selector(name), selector(name)
	primary.MatchLabels[RoleLabel], replicas.MatchLabels[RoleLabel] = "primary", "replica"
	return operatorBudget(name+"-primary", name, primary, 1) + operatorBudget(name, name, replicas, max(0, pods-2))
}

func operatorBudget(name, owner string, covered *metav1.LabelSelector, minAvailable int) string {
	b := &policyv1.PodDisruptionBudget{ObjectMeta: meta(name), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: covered, MinAvailable: new(intstr.FromInt(minAvailable)),
	}}
	b.OwnerReferences = ownedBy(operatedKind, meta(owner).Name)
	return document(policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), b)
}
