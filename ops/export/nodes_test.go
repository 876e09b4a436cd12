package export_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/export"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/props"
)

// plannedOnNodes plans a change to a pool of the two empty nodes a and b.
func plannedOnNodes(t *testing.T, change ops.Change, autoscaler ops.Autoscaler) ops.Plan {
	t.Helper()
	now := time.Now()
	pool := ops.NewPool(shop, "apps", `{"count":2,"type":"VirtualMachineScaleSets","vmSize":"Standard_D4s_v5","provisioningState":"Succeeded"}`).With(autoscaler.Edits()...)
	kube := &ops.Kube{Complete: true, Nodes: []*ops.Node{{Name: "a", Pool: "apps", Ready: true}, {Name: "b", Pool: "apps", Ready: true}}}
	change.Pool = "apps"
	set := &facts.Set{Now: now, Cluster: ops.Cluster{ID: shop, State: ops.Succeeded, Pools: []ops.Pool{pool}}}
	facts.Kubernetes.Put(set, "", ops.ReadingOf(kube, nil))
	facts.Machines.Put(set, "apps", ops.ReadingOf([]ops.Machine{{Name: "a"}, {Name: "b"}}, nil))
	p, err := plan.Make(change, set)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// gist is the calls of a script without what they all repeat.
func gist(t *testing.T, p ops.Plan) (lines []string) {
	t.Helper()
	for _, call := range calls(t, export.Az(p))[1:] {
		if at := slices.Index(call, "--name"); at >= 0 {
			call = slices.Concat(call[2:3], call[at+2:])
		}
		lines = append(lines, strings.Join(slices.DeleteFunc(call, func(word string) bool { return strings.HasPrefix(word, "--timeout") }), " "))
	}
	return lines
}

func TestExportsOfChosenNodes(t *testing.T) {
	scale := ops.Change{Kind: ops.Scale, Edits: props.Edits{props.Set(props.Count, 1)}, DrainFirst: true}
	off := scale
	off.Route = ops.AutoscalerOff
	replace := ops.Change{Kind: ops.RemoveNodes, Nodes: []string{"a"}, Replace: true}
	const (
		cordon, drain, remove = "cordon a", "drain a --ignore-daemonsets", "delete-machines --machine-names a"
		wait, bounds          = "wait --for=condition=Ready node/c", "update --update-cluster-autoscaler --min-count %d --max-count 5"
	)
	fixed, scaled := ops.Autoscaler{}, ops.Autoscaler{On: true, Min: 1, Max: 5}
	for _, c := range []struct {
		change     ops.Change
		autoscaler ops.Autoscaler
		az         []string
		terraform  string
	}{
		{scale, fixed, []string{cordon, drain, remove}, "node_count = 1"},
		{off, scaled, []string{"update --disable-cluster-autoscaler", cordon, drain, remove}, "auto_scaling_enabled = false"},
		{replace, fixed, []string{cordon, "scale --node-count 3", wait, drain, remove}, "does not manage"},
		{replace, scaled, []string{cordon, fmt.Sprintf(bounds, 3), wait, fmt.Sprintf(bounds, 1), drain, remove}, "does not manage"},
	} {
		p := plannedOnNodes(t, c.change, c.autoscaler)
		if got := gist(t, p); !slices.Equal(got, c.az) {
			t.Errorf("%s runs %q, want %q", c.change.Command(), got, c.az)
		}
		if text := export.Terraform(p); parse(t, text) == nil || !strings.Contains(text, c.terraform) {
			t.Errorf("%s lacks %q:\n%s", c.change.Command(), c.terraform, text)
		}
	}
}

func TestAHoldDeletesNothingUntilThePoolIsNamed(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	for _, change := range []ops.Change{{Kind: ops.Rotate, Edits: larger}, {Kind: ops.Delete}} {
		change.Pool, change.Drain.Hold = "batch", true
		for answer, deletes := range map[string]bool{"": false, "\n": false, "apps\n": false, "batch\n": true} {
			shell := exec.Command("sh", "-c", `az() { echo "$3"; }; kubectl() { echo "$1"; }`+"\n"+export.Az(planned(t, change)))
			shell.Stdin = strings.NewReader(answer)
			out, err := shell.Output()
			if verbs := strings.Fields(string(out)); !slices.Contains(verbs, "drain") || slices.Contains(verbs, "delete") != deletes || (err == nil) != deletes {
				t.Errorf("%s with the answer %q runs %v, and ends with %v", change.Kind, answer, verbs, err)
			}
		}
	}
}
