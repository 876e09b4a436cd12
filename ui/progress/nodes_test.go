package progress

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"akspool/ops"
	"akspool/ui/widget"
)

func assertShows(t *testing.T, lines []widget.Line, wanted ...string) {
	t.Helper()
	var rows []string
	for _, line := range lines {
		rows = append(rows, strings.Join(strings.Fields(line.String()), " "))
	}
	for _, want := range wanted {
		if text := strings.Join(rows, "\n"); !strings.Contains(text, want) {
			t.Errorf("%q does not show:\n%s", want, text)
		}
	}
}

func TestALargePoolShowsItsHeldAndDrainingNodesAndCountsTheRest(t *testing.T) {
	kube := &ops.Kube{Budgets: []*ops.Budget{
		{Namespace: "db", Name: "primary", Selector: labels.Everything()},
		{Namespace: "api", Name: "front", Selector: labels.Everything(), Expected: 10, Required: 9, Healthy: 9},
	}}
	for i := range 100 {
		n := &ops.Node{Name: fmt.Sprintf("node%02d", i), Pool: "apps", Ready: true, Cordoned: true}
		if i >= 40 {
			n.Pods = []*ops.Pod{{Namespace: "shop", Ready: true}}
		}
		if i >= 70 {
			n.DrainAnnotation = &ops.DrainAnnotation{Began: time.Unix(1, 0)}
		}
		if i >= 70 && i < 80 {
			n.Pods[0].Namespace = "api"
		}
		if i >= 98 {
			n.Pods[0].Namespace, n.Pods[0].Terminating = "db", i == 98
		}
		kube.Nodes = append(kube.Nodes, n)
	}
	assertShows(t, nodeLines(ops.Run{From: "apps", Kube: kube}, 78, 6),
		"node80 ▪ draining", "node99 ▪ held by db/primary", "+ 17 draining, 10 queued, 30 cordoned, 40 empty")
	assertShows(t, nodeLines(ops.Run{From: "apps", Kube: kube}, 78, 30), "node70 ▪ queued for api/front")
}

func TestAPausedRunLeadsWithUnplannedHarm(t *testing.T) {
	run := ops.Run{State: ops.RunPaused, Outcome: "paused at step 5"}
	for i := range 9 {
		run.Impact = append(run.Impact, ops.ObservedImpact{Impact: ops.Impact{Workload: fmt.Sprint("shop/web", i), Effect: ops.Down}, Worse: "was down"})
	}
	assertShows(t, Outcome(run, strings.Clone, 78), "▲ Worse than planned: shop/web0 was down, and 8 more\n■ paused at step 5")
}

func TestTheShortLogKeepsOnlyTheWaitsThatLasted(t *testing.T) {
	at := func(second int64, kind ops.EventKind, message string) ops.Event {
		return ops.Event{Time: time.Unix(second, 0), Kind: kind, Message: message}
	}
	events := []ops.Event{
		at(0, ops.EventWaiting, "brief"), at(1, ops.EventProgress, "evicted"), at(1, ops.EventWaiting, "long"),
		at(60, ops.EventStepDone, "done"), at(60, ops.EventWaiting, "present"),
	}
	if got, want := notable(events), []ops.Event{events[1], events[2], events[4]}; !reflect.DeepEqual(got, want) {
		t.Errorf("the log has %v, want %v", got, want)
	}
}

func TestALongStepLosesWholeParts(t *testing.T) {
	const title = "Drain aks-apps-1-vmss000000, aks-apps-1-vmss000001, 1 node at a time, waiting for workloads to recover"
	for width, want := range map[int]string{
		110: title,
		90:  "Drain vmss000000, vmss000001, 1 node at a time, waiting for workloads to recover",
		50:  "Drain vmss000000, vmss000001, 1 node at a time",
	} {
		if got := shortTitle(title, width); got != want {
			t.Errorf("in %d columns the title is %q, want %q", width, got, want)
		}
	}
}
