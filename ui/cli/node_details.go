package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

type conditionRow struct {
	ops.Condition
	Problem bool  `json:"problem"`
	Seconds int64 `json:"seconds,omitempty"` // for which it has held
}

func newConditionRow(c ops.Condition) conditionRow {
	row := conditionRow{Condition: c, Problem: c.Bad()}
	if !c.Since.IsZero() {
		row.Seconds = int64(max(time.Since(c.Since), 0) / time.Second)
	}
	return row
}

type eventRow struct {
	At      time.Time `json:"at"`
	Warning bool      `json:"warning"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
}

func (e eventRow) String() string {
	return fmt.Sprintf("%s ago, %s: %s", txt.Brief(time.Since(e.At)), e.Reason, e.Message)
}

// nodeDetails are what only --node shows.
type nodeDetails struct {
	Machine  *ops.MachineState `json:"machine,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`
	Taints   []string          `json:"taints,omitempty"`
	PodNames []string          `json:"podNames,omitempty"`
}

// addEvents reads the events of the rows' nodes in one request.
func (a *app) addEvents(ctx context.Context, e *engine.Engine, cluster ops.Cluster, rows []*nodeRow) {
	if len(rows) == 0 {
		return
	}
	var only string
	if len(rows) == 1 {
		only = rows[0].Name
	}
	events, err := engine.Read(ctx, e, facts.NodeEvents, cluster, only).Result()
	if err != nil {
		a.warn("the nodes' events could not be read: " + fullStop(err.Error()))
	}
	for _, row := range rows {
		if err != nil {
			row.Unread = append(row.Unread, "events")
			continue
		}
		own := seq.Filter(events, func(e ops.KubeEvent) bool { return e.Name == row.Name })
		row.Events = array(seq.Map(own, func(e ops.KubeEvent) eventRow { return eventRow{e.At, e.Warning, e.Reason, e.Message} }))
	}
}

// sickNodes follow the table on standard error, so that the table stays alone for the scripts that read it.
func (a *app) sickNodes(rows []*nodeRow) {
	const mostNodes, mostEvents = 10, 3
	_ = a.out.flush() // Run reports the error
	for _, row := range rows[:min(len(rows), mostNodes)] {
		a.err.write("\n", a.err.paint(caution, row.Name), "\n")
		a.err.fact("Conditions", conditionTexts(seq.Filter(row.Conditions, func(c conditionRow) bool { return c.Problem }))...)
		a.err.fact("Events", seq.Map(row.Events[:min(len(row.Events), mostEvents)], eventRow.String)...)
	}
	if more := len(rows) - mostNodes; more > 0 {
		a.err.line("%d more have a problem. Use --node NAME for one, or -o json for all.", more)
	}
	_ = a.err.flush() // the details are optional
}

func conditionTexts(conditions []conditionRow) []string {
	return seq.Map(conditions, func(c conditionRow) string {
		if c.Problem && c.Message != "" {
			return c.Describe(time.Now()) + ": " + c.Message
		}
		return c.Describe(time.Now())
	})
}

func (a *app) showNode(ctx context.Context, e *engine.Engine, cluster ops.Cluster, kube *ops.Kube, among []*ops.Node, name string) error {
	n, found := seq.Find(among, func(n *ops.Node) bool { return strings.EqualFold(n.Name, name) })
	if !found {
		return errs.Errorf(errs.Invalid, "there is no node %q among those listed", name).WithFix("%s", txt.Suggest(name, ops.NodeNames(among)))
	}
	row := &a.nodeRows(cluster, kube, []*ops.Node{n})[0]
	a.addEvents(ctx, e, cluster, []*nodeRow{row})
	row.Labels, row.PodNames = n.Labels, seq.Map(n.Pods, (*ops.Pod).String)
	row.Taints = seq.Map(n.Taints, func(t corev1.Taint) string { return t.ToString() })
	machine := []string{"unknown"}
	if state, err := engine.Read(ctx, e, facts.MachineState, cluster, n.ProviderID).Result(); err != nil {
		a.warn("the machine's state could not be read: " + fullStop(err.Error()))
		row.Unread = append(row.Unread, "machine")
	} else {
		row.Machine, machine = &state, append([]string{state.String()}, state.Problems...)
	}
	if list(a, []nodeRow{*row}, "", nodeColumns); a.json() {
		return nil
	}
	a.out.line("")
	a.out.fact("Conditions", conditionTexts(row.Conditions)...)
	a.out.fact("Machine", machine...)
	a.out.fact("Events", seq.Map(row.Events, eventRow.String)...)
	a.out.fact("Pods", row.PodNames...)
	a.out.fact("Taints", row.Taints...)
	a.out.fact("Labels", seq.Map(slices.Sorted(maps.Keys(n.Labels)), func(key string) string { return key + "=" + n.Labels[key] })...)
	return nil
}
