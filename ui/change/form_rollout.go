package change

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ops/window"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// manyPools is what the form of a rollout has in place of a pool.
type manyPools struct {
	pools    []*ops.Pool
	clusters []ops.ClusterID
	// request is what the rows ask for. The form builds its change.
	request rollout.Request
	preview func(rollout.Request)
}

var rolloutLayouts = map[ops.ChangeKind]func(*form) []*row{
	ops.Scale: scaleManyRows, ops.SetAutoscaler: autoscaleManyRows, ops.Update: updateManyRows, ops.Upgrade: upgradeManyRows, ops.Rotate: rotateManyRows,
}

// OpenRollout shows the form of one change to many pools. No row starts from a pool's value, which would be written to them all.
func OpenRollout(ctx *screen.Context, kind ops.ChangeKind, pools []*ops.Pool, preview func(rollout.Request)) {
	first := ctx.Cluster(pools[0].Cluster) // its region has the sizes that the picker lists
	if first == nil {
		ctx.Toast(theme.Warn, screen.NotRead(pools[0].Cluster))
		return
	}
	many := &manyPools{pools: pools, preview: preview}
	many.request.Pools = seq.Map(pools, func(p *ops.Pool) rollout.Target { return rollout.Target{Cluster: p.Cluster, Pool: p.Name} })
	for _, same := range seq.Group(pools, func(p *ops.Pool) string { return p.Cluster.Key() }) {
		many.clusters = append(many.clusters, same[0].Cluster)
	}
	f := &form{ctx: ctx, op: plan.OperationOf(kind), seed: ops.Change{Kind: kind}, cluster: *first, pool: ops.Pool{Spec: "{}"}, many: many}
	ctx.Push(f)
	f.start(rolloutLayouts[kind](f))
}

// asked is the request, with the change that the rows have built.
func (m *manyPools) asked(change ops.Change) rollout.Request {
	request := m.request
	request.Change, request.Change.Cluster = change, ops.ClusterID{}
	return request
}

func (m *manyPools) subject() widget.Line {
	sizes := seq.Distinct(seq.Map(m.pools, func(p *ops.Pool) string { return strings.TrimPrefix(p.Size, "Standard_") }))
	return widget.Text(theme.Muted, fmt.Sprintf("Now %s · %s · %s", txt.Plural(seq.Sum(m.pools, func(p *ops.Pool) int { return p.Count }), "node"),
		txt.Enumerate(sizes, 3), txt.Enumerate(seq.Map(m.request.Pools, rollout.Target.String), 2)))
}

// unchanged makes a field's row start empty, so that even the field's default is a value to write.
func unchanged(rows ...*row) []*row {
	for _, r := range rows {
		r.base, r.text, r.placeholder = "", "", "unchanged"
		if len(r.choices) > 0 && r.choices[0] != "" {
			r.choices = slices.Concat([]string{""}, r.choices)
		}
	}
	return rows
}

func scaleManyRows(f *form) []*row {
	count := fieldRow(props.Count, "{}").required()
	count.help = "Every pool gets this many nodes. One that has them already is skipped."
	route := func(p ops.Parameter, meaning string) option {
		return option{name: p.Choice, meaning: meaning, set: func(c *ops.Change) { _ = p.Set(c, "true") }} // every switch takes that
	}
	autoscaled := choiceRow(ops.RaiseMinFlag.Row,
		option{name: "keep", meaning: "Some of the pools are autoscaled. Unless you choose another way, or leave them out, they block the rollout."},
		route(ops.RaiseMinFlag, "An autoscaled pool stays autoscaled, and keeps at least this many nodes."),
		route(ops.AutoscalerOffFlag, "An autoscaled pool loses its autoscaler, and stays at exactly this many nodes."))
	some := func(holds func(*ops.Pool) bool) func() bool {
		return func() bool { return slices.ContainsFunc(f.many.pools, holds) }
	}
	shrinks := some(func(p *ops.Pool) bool {
		to, err := strconv.Atoi(strings.TrimSpace(count.text))
		return err == nil && to < p.Count
	})
	autoscaled.onlyIf(some(func(p *ops.Pool) bool { return p.Autoscaler.On }))
	return slices.Concat([]*row{count, autoscaled}, scaleInRows(f, shrinks), f.many.strategyRows())
}

func autoscaleManyRows(f *form) []*row {
	power := f.switchRow(ops.OffFlag,
		option{name: on, meaning: "A bound that you leave empty stays as each pool has it. A pool without an autoscaler needs both."},
		option{name: off, meaning: "Every pool keeps the node count that it has."})
	bounds := unchanged(fieldRow(props.MinCount, "{}").onlyIf(power.is(on)), fieldRow(props.MaxCount, "{}").onlyIf(power.is(on)))
	f.focus = bounds[0]
	return slices.Concat([]*row{power}, bounds, f.many.strategyRows())
}

// updateManyRows add and remove labels, taints and tags, so that each pool keeps its others.
func updateManyRows(f *form) []*row {
	var common, rare []*row
	for _, p := range seq.Filter(f.op.Parameters, func(p ops.Parameter) bool { return p.Amends != nil && p.Amends.Common }) {
		verb, _, _ := strings.Cut(p.Flag, "-")
		what := strings.ToLower(p.Row)
		help := "The keys of the " + what + " to remove. Each pool keeps its others."
		if p.Row = "Remove " + what; verb == "add" {
			form, _, _ := strings.Cut(p.Amends.Help, ";")
			p.Row, help = "Add "+what, screen.Sentence(form)+" Each pool keeps its others."
		}
		common = append(common, f.valueRow(p, "none", help))
	}
	for _, r := range unchanged(updateRows(f)...) {
		if r.section = ""; r.field == props.OSSKU {
			common = append(common, r)
		} else if !r.field.Amendable || !r.field.Common {
			rare = append(rare, r)
		}
	}
	return f.withMore(append(common, f.many.strategyRows()...), rare)
}

func upgradeManyRows(f *form) []*row {
	version := fieldRow(props.Version, "{}")
	version.placeholder = ops.ImageOnlyFlag.Choice
	version.help = "Such as 1.33 for its newest patch, or 1.33.5. Leave this empty for the latest node image, on each pool's own version."
	settings := f.settable("{}", nil, func(field *props.Field) bool { return slices.Contains(plan.UpgradeSettings, field) })
	return f.withMore(append([]*row{version}, f.many.strategyRows()...), unchanged(settings...))
}

func rotateManyRows(f *form) []*row {
	series := &row{label: "VM series", placeholder: "unchanged",
		help: "Each pool gets the size of this series that has its vCPUs: with Dsv5, a D8s_v3 becomes a D8s_v5."}
	size := f.sizeRow("{}", func() string { return "" }).onlyIf(func() bool { return !series.edited() })
	size.help = "One size for every pool, in place of a series. Type to search. The quota and the prices are those of " + f.cluster.Location + "."
	f.compareRegions()
	series.set = func(_ *ops.Change, text string) error {
		if f.many.request.ToSeries = text; text == "" && !slices.ContainsFunc(f.rows, func(r *row) bool { return r.field != nil && r.edited() }) {
			return missing("Enter a series, choose a size, or change another setting of the nodes.")
		}
		return nil
	}
	f.outcome = func() *ops.Pool { return f.many.pools[0] } // by its OS the picker prices the sizes
	nodes := inSection("New nodes", append([]*row{series}, unchanged(size)...)...)
	drain := parameterRows(f, ops.NoDrainFlag, ops.SurgeFlag, ops.BatchFlag, ops.SoakFlag, ops.TimeoutFlag)
	fields := unchanged(f.settable("{}", nodes, func(*props.Field) bool { return true })...)
	return f.withMore(append(nodes, f.many.strategyRows()...), append(drain, fields...))
}

// strategyRows say when each pool starts.
func (m *manyPools) strategyRows() []*row {
	strategy, byDefault := &m.request.Strategy, strconv.Itoa(rollout.DefaultParallel)
	text := func(label, placeholder, help string, set func(string) error) *row {
		return &row{label: label, placeholder: placeholder, help: help, set: func(_ *ops.Change, text string) error {
			if err := set(text); err != nil {
				return fmt.Errorf("%s: %w", label, err)
			}
			return nil
		}}
	}
	waves := text("Waves", "all in one", "A pattern of clusters for each wave, with spaces between, such as *-dev *-staging. The clusters that match none go last.",
		func(text string) error { m.request.Waves = strings.Fields(text); return nil })
	waves.aside = m.waveSizes
	parallel := text("Parallel clusters", byDefault, "How many clusters of a wave change at the same time. One cluster's pools take turns.",
		func(text string) (err error) {
			strategy.MaxParallel, err = props.ParseCount(cmp.Or(text, byDefault), 1, 1000)
			return err
		})
	parallel.number = true
	soak := text("Wave soak", "none", "How long to wait after each wave, such as 30m. Its workloads must be healthy before the next starts.",
		func(text string) (err error) {
			strategy.Soak, err = ops.DurationFrom(0)(cmp.Or(text, "0s"))
			return err
		})
	approval := choiceRow("Next wave",
		option{name: "starts by itself", set: func(*ops.Change) { strategy.Approve = false }, meaning: "A wave starts once the one before it is done and healthy."},
		option{name: "waits for approval", set: func(*ops.Change) { strategy.Approve = true }, meaning: "Each wave after the first waits until you approve it on the board."})
	hours := text("Window", "any time", "The weekly hours in which a pool's change may start, such as "+window.Example+".",
		func(text string) (err error) {
			if strategy.Window = text; text != "" {
				_, err = window.Parse(text)
			}
			return err
		})
	maintenance := text("Maintenance window", "ignored", "Start only within each cluster's own maintenance configuration of this name. auto takes the one that it has.",
		func(text string) error { strategy.Maintenance = text; return nil })
	maintenance.choices = slices.Concat([]string{"", window.Auto}, window.Names)
	return inSection("Rollout", waves, parallel, soak, approval, hours, maintenance)
}

// waveSizes counts the clusters of each wave.
func (m *manyPools) waveSizes() string {
	if len(m.request.Waves) == 0 {
		return ""
	}
	var sizes []string
	left := m.clusters
	for _, pattern := range m.request.Waves {
		rest := seq.Filter(left, func(id ops.ClusterID) bool { return !id.Matches([]string{pattern}) })
		sizes, left = append(sizes, strconv.Itoa(len(left)-len(rest))), rest
	}
	if len(left) > 0 {
		sizes = append(sizes, strconv.Itoa(len(left)))
	}
	return "clusters: " + strings.Join(sizes, " → ")
}
