package rollout

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Kinds are the changes that can be rolled out.
var Kinds = []ops.ChangeKind{ops.Scale, ops.SetAutoscaler, ops.Update, ops.Upgrade, ops.Rotate}

// DefaultParallel stands for a MaxParallel of zero.
const DefaultParallel = 4

// Request is what an operator asks for.
type Request struct {
	// Change has no cluster and no pool.
	Change ops.Change
	// Select is a filter of pools. Pools are named ones instead, such as the marked rows.
	Select string
	Pools  []Target
	// Exclude leaves pools out, each as CLUSTER/POOL or as a whole CLUSTER.
	Exclude []string
	// Consents are for one pool each, beside those of Change, which cover a workload of that name in any cluster.
	Consents map[Target]ops.Consents
	// ToSeries gives each pool the size of this series that has the same vCPUs.
	ToSeries string
	// Waves are patterns of clusters. Those that match none form the last wave.
	Waves    []string
	Strategy Strategy
	// Saving means that the plan is for a file, which somebody else may apply. Read-only mode and this login's rights then block nothing.
	Saving bool
}

// Validate refuses what is wrong whichever pools are selected. Its errors are Invalid.
func (r Request) Validate() error {
	switch selects := strings.TrimSpace(r.Select) != ""; {
	case !slices.Contains(Kinds, r.Change.Kind):
		return errs.Invalidf("Choose from "+strings.Join(seq.Map(Kinds, func(k ops.ChangeKind) string { return string(k) }), ", ")+".", "%.40q cannot be rolled out", r.Change.Kind)
	case !selects && len(r.Pools) == 0:
		return errs.Invalidf("Give --select a filter, as for `akspool pools --filter`.", "no pool is selected")
	case selects && len(r.Pools) > 0:
		return errs.Invalidf("Leave one of them out.", "pools are selected both by a filter and by name")
	case r.ToSeries != "" && r.Change.Kind != ops.Rotate:
		return errs.Invalidf("Use `akspool rollout rotate`.", "only a rotation changes the VM size, so %s does not take --to-series", r.Change.Kind)
	case r.ToSeries != "" && r.Change.Edits.Has(props.VMSize):
		return errs.Invalidf("Leave one of them out.", "--to-series cannot be used with --%s", props.VMSize.Flag)
	case r.Change.NoWait:
		return errs.Invalidf("Leave out --no-wait.", "a rollout has to see each change end before it starts the next")
	case r.Strategy.MaxParallel < 0:
		return errs.Invalidf("Give at least 1.", "--max-parallel cannot be %d", r.Strategy.MaxParallel)
	case r.Strategy.Soak < 0:
		return errs.Invalidf("", "--wave-soak cannot be negative")
	}
	for _, pattern := range r.Waves {
		if _, err := path.Match(pattern, ""); err != nil || strings.TrimSpace(pattern) == "" {
			return errs.Invalidf("Write a name or GROUP/NAME, with * for any text.", "--wave %.60q is not a pattern", pattern)
		}
	}
	return plan.ValidateAlone(r.Change)
}

// title is the start of a single change's title, with the number of pools and the size that they move to.
func (r Request) title(p Plan) string {
	title := plan.OperationOf(r.Change.Kind).Title
	if len(p.Members) == 0 {
		return title + " no pool"
	}
	title += " " + txt.Plural(len(p.Members), "pool") + " in " + txt.Plural(len(p.Clusters()), "cluster")
	if to := cmp.Or(r.ToSeries, r.Change.Edits.Spec().Text(props.VMSize)); to != "" && r.Change.Kind == ops.Rotate {
		title += " to " + txt.Clean(to)
	}
	return title
}

// Command is the command line of the request, quoted for a POSIX shell. The subscriptions are those that the search is limited to.
// It lacks the consents for single pools, because --accept would give them for every pool. Its plan then asks for them.
func (r Request) Command(subscriptions []string) string {
	args := []string{"akspool", "rollout", string(r.Change.Kind)}
	add := func(flag string, values ...string) {
		for _, value := range seq.Filter(values, func(v string) bool { return v != "" }) {
			args = append(args, "--"+flag, value)
		}
	}
	if add("select", r.Select); len(r.Pools) > 0 {
		add("select", "pool:"+strings.Join(seq.Distinct(seq.Map(r.Pools, func(t Target) string { return t.Cluster.Key() + "/" + t.Pool })), ","))
	}
	add("subscription", subscriptions...)
	add("exclude", r.Exclude...)
	add("to-series", r.ToSeries)
	args = append(args, r.Change.Flags()...)
	add("wave", r.Waves...)
	s := r.Strategy
	if cmp.Or(s.MaxParallel, DefaultParallel) != DefaultParallel {
		add("max-parallel", strconv.Itoa(s.MaxParallel))
	}
	if s.Soak > 0 {
		add("wave-soak", s.Soak.Short())
	}
	if s.Approve {
		args = append(args, "--approve-waves")
	}
	if add("window", s.Window); s.Maintenance != "" {
		args = append(args, "--maintenance-window="+s.Maintenance)
	}
	return shellescape.QuoteCommand(args)
}
