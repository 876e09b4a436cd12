package plan_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/sim/estate"
)

func clusterAtHand() ops.Cluster {
	c := ops.Cluster{ID: mainID, Version: "1.33.5", State: ops.Succeeded}
	for _, p := range []estate.Props{
		estate.Pool("system", "D4s_v5", 3, estate.System, estate.InSubnet("nodes")), estate.MixedPool("mixed"),
		threeApps.With(estate.Props{"orchestratorVersion": "1.32.4"}), estate.Pool("spot", "D4s_v5", 1, estate.Spot),
		estate.Pool("odd", "D4s_v5", 1, estate.Labelled("agentpool", "odd"), estate.Windows),
	} {
		c.Pools = append(c.Pools, ops.NewPool(mainID, p["name"].(string), props.Spec(p.JSON())))
	}
	return c
}

func TestAnInvalidChangeIsRefusedWithItsRule(t *testing.T) {
	surging := ask(ops.Rotate, "apps", "no-drain")
	surging.Drain.Surge = 1
	for want, change := range map[string]ops.Change{
		"not an operation":                   ask("grow", "apps"),
		"Did you mean apps?":                 ask(ops.Scale, "aps", "node-count=1"),
		"Did you mean system?":               ask(ops.Add, "new", "like=sistem"),
		"Did you mean quota=":                ask(ops.Scale, "apps", "node-count=1", "accept=qouta"),
		"a node count is needed":             ask(ops.Scale, "apps"),
		"scale does not take --labels":       ask(ops.Scale, "apps", "node-count=1", "labels=a=b"),
		"several sizes":                      ask(ops.Scale, "mixed", "node-count=1"),
		"`akspool rotate` changes":           ask(ops.Scale, "apps", "node-count=1", "node-vm-size=D8s_v5"),
		"needs at least 1 node":              ask(ops.Scale, "system", "node-count=0"),
		"Only a User pool can scale to zero": ask(ops.SetAutoscaler, "system", "min-count=0", "max-count=3"),
		"both a minimum and a maximum":       ask(ops.SetAutoscaler, "apps", "max-count=3"),
		"above the maximum":                  ask(ops.SetAutoscaler, "apps", "min-count=4", "max-count=3"),
		"has no minimum or maximum":          ask(ops.SetAutoscaler, "apps", "enable-cluster-autoscaler=false", "max-count=3"),
		"outside the autoscaler's range":     ask(ops.Add, "new", "node-count=9", "min-count=1", "max-count=3"),
		"already has a pool apps":            ask(ops.Add, "apps"),
		"lower-case letter":                  ask(ops.Add, "New-1"),
		"Linux pool is 12":                   ask(ops.Add, "abcdefghijklm"),
		"Windows pool is 6":                  ask(ops.Rotate, "apps", "os-type=Windows", "temp-name=appstmp"),
		"no Windows profile":                 ask(ops.Add, "win", "os-type=Windows"),
		"is not compatible with Linux":       ask(ops.Add, "new", "os-sku=Windows2022"),
		"cannot be a spot pool":              ask(ops.Add, "new", "priority=Spot", "mode=System"),
		"cannot have a max surge":            ask(ops.Update, "spot", "max-surge=1"),
		"only a spot pool":                   ask(ops.Add, "new", "spot-max-price=0.5"),
		"cannot have the taint":              ask(ops.Update, "system", "node-taints=a=b:NoSchedule"),
		"last System pool":                   ask(ops.Rotate, "system", "mode=User"),
		"room for 30 pods":                   ask(ops.Add, "new", "mode=System", "max-pods=10", "node-count=2"),
		"cannot be deallocated":              ask(ops.Add, "new", "node-osdisk-type=Ephemeral", "scale-down-mode=Deallocate"),
		"one virtual network":                ask(ops.Add, "new", "vnet-subnet-id="+strings.Replace(estate.SubnetID("a"), "vnet-main", "other", 1)),
		"is reserved for AKS":                ask(ops.Update, "apps", "labels=node-role.kubernetes.io/web=true"),
		"reserved prefix":                    ask(ops.Update, "apps", "tags=Akspool-Rotation-1=x"),
		"Use `akspool scale`":                ask(ops.Update, "apps", "node-count=9"),
		"does not downgrade":                 ask(ops.Upgrade, "apps", "kubernetes-version=1.31"),
		"cannot have the same name":          ask(ops.Rotate, "apps", "new-name=apps"),
		"has no temporary pool":              ask(ops.Rotate, "apps", "new-name=a", "temp-name=b"),
		"cannot be used with --no-drain":     surging,
		"no node is named":                   ask(ops.Cordon, ""),
	} {
		if err := plan.Validate(change, clusterAtHand()); !errs.Is(err, errs.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", change.Command(), err, want)
		}
	}
}

func TestARuleThatAPoolAlreadyBreaksStopsNoOtherChange(t *testing.T) {
	change := ask(ops.Update, "odd", "labels=agentpool=odd,node.kubernetes.io/a=b")
	if err := plan.Validate(change, clusterAtHand()); err != nil {
		t.Error(err)
	}
}

func TestChecksWaitForTheirData(t *testing.T) {
	p, err := plan.Make(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"), &facts.Set{Now: time.Now(), Cluster: clusterAtHand()})
	if err != nil || len(p.Steps) == 0 {
		t.Fatalf("%v, %+v", err, p)
	}
	for _, check := range []ops.Check{"kubernetes", "quota", "size", "subnet", ops.CheckPodFit, ops.CheckBudget} {
		if !slices.Contains(p.Pending, check) || slices.Contains(p.Passed, check) {
			t.Errorf("%s is not pending: %v", check, p.Pending)
		}
	}
}

func TestAQuotaShortfallDoesNotDependOnKubernetes(t *testing.T) {
	for state, reading := range map[string]ops.Reading[*ops.Kube]{"loading": {}, "unreadable": {Err: errs.Errorf(errs.Forbidden, "no")}} {
		change, set := shortOfQuota(20)
		facts.Quotas.Put(set, "", ops.ReadingOf(append(facts.Quotas.Get(set).Value, ops.Quota{Name: "cores", Limit: 1000}), nil))
		facts.Kubernetes.Put(set, "", reading)
		p, err := plan.Make(change, set)
		if err != nil {
			t.Fatal(err)
		}
		found := slices.DeleteFunc(p.Findings, func(f ops.Finding) bool { return f.Check != "quota" })
		if len(found) != 1 || len(found[0].Offers) != 1 || found[0].Offers[0].Change.Drain.Surge != 2 {
			t.Errorf("while Kubernetes is %s, the quota check found %+v, want one shortfall that offers a surge of 2", state, found)
		}
	}
}
