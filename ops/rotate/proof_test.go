package rotate_test

import (
	"slices"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/rotate"
)

// decideDeletion decides on a pool whose only node, n0, is drained, while Azure lists the given machines.
func decideDeletion(accept ops.Consents, machines ...ops.Machine) rotate.Decision {
	in := ops.Intent{ID: "5e1f0a9c27b4", Goal: ops.DeleteGoal, Role: ops.Original, Direction: ops.Forward, Pool: "apps", From: 1, Accept: accept}
	pool := ops.NewPool(ops.ClusterID{}, "apps", `{"count":1,"provisioningState":"Succeeded"}`)
	nodes := []*ops.Node{{
		Name: "n0", Pool: "apps", ProviderID: "azure:///ours/0", Ready: true, Cordoned: true,
		DrainAnnotation: &ops.DrainAnnotation{Owner: in.ID, Began: began, Excluded: true},
	}}
	return rotate.Next(in, rotate.Observed{
		Cluster: ops.Cluster{State: ops.Succeeded, Pools: []ops.Pool{pool.With(in.TagEdit(pool))}},
		Kube:    &ops.Kube{Nodes: nodes},
		Proof:   &rotate.Proof{Machines: machines, Nodes: nodes},
	})
}

func deletesPool(d rotate.Decision) bool {
	return d.Verb == rotate.Write && d.Step.Kind == ops.DeletePool
}

var machineOfNode = ops.Machine{Name: "n0", ResourceID: "/ours/0"}

func TestAPoolIsNotDeletedWhileAMachineHasNoNode(t *testing.T) {
	unjoined, consent := ops.Machine{Name: "n1", ResourceID: "/ours/1"}, ops.Consents{ops.CheckUnjoined.For("n1")}
	if d := decideDeletion(nil, machineOfNode, unjoined); d.Verb != rotate.Wait || !slices.Equal(d.Needs, consent) {
		t.Errorf("without consent: got %+v, want a wait that asks for %v", d, consent)
	}
	if d := decideDeletion(ops.Consents{ops.CheckUnjoined.For("n2")}, machineOfNode, unjoined); d.Verb != rotate.Wait {
		t.Errorf("with consent for another machine: got %+v, want a wait", d)
	}
	if d := decideDeletion(consent, machineOfNode, unjoined); !deletesPool(d) {
		t.Errorf("with consent: got %+v, want the deletion", d)
	}
}

func TestAPoolIsNotDeletedWhileAReadyNodeHasNoMachine(t *testing.T) {
	anyMachine := ops.Consents{ops.CheckUnjoined.ForAll()}
	for name, machines := range map[string][]ops.Machine{
		"no machine":                             nil,
		"another cluster's machine of that name": {{Name: "n0", ResourceID: "/theirs/0"}},
	} {
		if d := decideDeletion(anyMachine, machines...); d.Verb != rotate.Wait || !strings.Contains(d.Reason, "no such machine") {
			t.Errorf("%s: got %+v, want a wait for the node", name, d)
		}
	}
	if d := decideDeletion(nil, machineOfNode); !deletesPool(d) {
		t.Errorf("with its machine: got %+v, want the deletion", d)
	}
}
