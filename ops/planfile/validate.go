package planfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ops/window"
)

// fault is something that akspool would not have written. Anybody can compute the checksum, so it does not rule one out.
type fault struct {
	at    string // a gjson path
	cause string
}

func faultAt(path, format string, args ...any) *fault {
	return &fault{path, fmt.Sprintf(format, args...)}
}

const maxWave = 10_000

func validate(p rollout.Plan) *fault {
	pools, clusters := map[string]bool{}, map[string]bool{}
	var before rollout.Member
	for i, m := range p.Members {
		target := m.Target()
		cluster, sameCluster := target.Cluster.Key(), target.Cluster.Is(before.Target().Cluster)
		pool := cluster + "/" + strings.ToLower(target.Pool)
		f := validMember(m)
		switch change := m.Shown.Change; {
		case f != nil:
		case m.Wave < 1 || m.Wave > maxWave || p.Strategy == nil && m.Wave != 1:
			f = faultAt("wave", "there can be no wave %d", m.Wave)
		case m.Wave < before.Wave:
			f = faultAt("wave", "wave %d comes after wave %d", m.Wave, before.Wave)
		case pools[pool]:
			f = faultAt("plan.request.pool", "pool %s is listed twice", target)
		case clusters[cluster] && (!sameCluster || m.Wave != before.Wave):
			f = faultAt("wave", "the pools of cluster %s are not together in one wave", target.Cluster.Name)
		case p.Strategy != nil && (!slices.Contains(rollout.Kinds, change.Kind) || change.NoWait || change.Kind != p.Members[0].Shown.Change.Kind):
			f = faultAt("plan.request.kind", "this %s cannot be a part of the rollout", change.Kind)
		}
		if f != nil {
			return faultAt(fmt.Sprintf("pools.%d.%s", i, f.at), "%s", f.cause)
		}
		before, pools[pool], clusters[cluster] = m, true, true
	}
	for i, skipped := range p.Skipped {
		if pools[skipped.Cluster.Key()+"/"+strings.ToLower(skipped.Pool)] {
			return faultAt(fmt.Sprint("skipped.", i), "pool %s is both changed and skipped", skipped.Target)
		}
	}
	if p.Strategy == nil {
		return cmp.Or(validSingle(p), validFindings("findings", p.Findings))
	}
	return cmp.Or(validStrategy(*p.Strategy), validFindings("findings", p.Findings))
}

func validSingle(p rollout.Plan) *fault {
	if len(p.Members) != 1 {
		return faultAt("pools", "a plan without a strategy has one pool, and this has %d", len(p.Members))
	}
	asked := txt.Clean(p.Members[0].Shown.Change.Command())
	// The keys of a JSON value are in the command as they were typed, and sorted in the request.
	if head, _, hasJSON := strings.Cut(asked, "'{"); p.Command != asked && (!hasJSON || !strings.HasPrefix(p.Command, head)) {
		return faultAt("command", "this command contradicts the request, which is: %s", asked)
	}
	return nil
}

func validStrategy(s rollout.Strategy) *fault {
	if s.MaxParallel < 1 || s.Soak < 0 {
		return faultAt("strategy", "maxParallel must be at least 1, and waveSoak cannot be negative")
	}
	if _, err := window.Parse(s.Window); s.Window != "" && err != nil {
		return faultAt("strategy.window", "%s", errs.From(err).Message)
	}
	if s.Maintenance != "" && !isSegment(s.Maintenance) {
		return faultAt("strategy.maintenanceWindow", "%.60q is not a name", s.Maintenance)
	}
	return nil
}

func validFindings(at string, findings []ops.Finding) *fault {
	for i, f := range findings {
		if f.Severity != ops.Warning && f.Severity != ops.Unknown {
			return faultAt(fmt.Sprint(at, ".", i), "a finding has the severity %.20q, and a blocked plan is never saved", f.Severity)
		}
	}
	return nil
}

// isSegment reports whether a name can be one part of a resource ID.
var isSegment = regexp.MustCompile(`^[^/\\?#%\s]*[^/\\?#%\s.]$`).MatchString

func validMember(m rollout.Member) *fault {
	change, id := m.Shown.Change, m.Shown.Change.Cluster
	op := plan.OperationOf(change.Kind)
	sameStep := func(key approval.Step, step ops.Step) bool { return key.Disrupts == step.Disrupts }
	switch {
	case m.Version != approval.Version:
		return faultAt("version", "a pool's version must be %d", approval.Version)
	case op == nil:
		return faultAt("plan.request.kind", "%.40q is not a change that akspool knows", change.Kind)
	case !isSegment(id.Subscription) || !isSegment(id.Group) || !isSegment(id.Name):
		return faultAt("plan.request.cluster", "%.200q is not a cluster's resource ID", id)
	case !isSegment(change.Pool) && (change.Pool != "" || op.Target != plan.Nodes && op.Target != plan.Snapshot):
		return faultAt("plan.request.pool", "%.60q is not a pool's name", change.Pool)
	case m.TypedName != "":
		return faultAt("typedName", "a file cannot confirm a protected cluster: whoever applies it does")
	case len(m.Unchecked) > 0:
		return faultAt("unchecked", "the checks had not finished")
	case !slices.EqualFunc(m.Steps, m.Shown.Steps, sameStep):
		return faultAt("steps", "the steps that are approved are not those that are shown")
	}
	err := cmp.Or(m.CheckConsents(), plan.ValidateAlone(change))
	if err == nil {
		err = parseAgain(change)
	}
	if err != nil {
		return faultAt("plan.request", "%s", errs.From(err).Message)
	}
	return cmp.Or(validFindings("plan.findings", m.Shown.Findings), agrees(m, op))
}

// parseAgain applies the command line's rules to the values that planning computes with. Azure judges the others, which an
// undo takes from a pool and not from the operator.
func parseAgain(change ops.Change) (err error) {
	asked := change.Edits.Spec()
	for _, f := range []*props.Field{props.Count, props.MinCount, props.MaxCount} {
		_, invalid := f.Parse(asked.At(f.Path).Raw)
		err = cmp.Or(err, invalid)
	}
	for _, a := range seq.Filter(change.Amendments, func(a props.Amendment) bool { return len(a.Add) > 0 }) {
		_, invalid := props.Amendments{}.With(props.FieldAt(a.Path), props.JoinItems(a.Add), false)
		err = cmp.Or(err, invalid)
	}
	return err
}

// agrees compares the changes that a reviewer reads with the request that is applied, and with the pool as it was. What it
// leaves out, apply finds by planning again.
func agrees(m rollout.Member, op *plan.Operation) *fault {
	change, basis := m.Shown.Change, m.Basis.Pool
	if op.Target != plan.ExistingPool && op.Target != plan.NewPool || len(m.Steps) == 0 {
		return nil
	}
	if !slices.ContainsFunc(m.Shown.Steps, func(s ops.Step) bool { return s.Pool == change.Pool }) {
		return faultAt("plan.request.pool", "the request is for pool %s, and none of the steps is", change.Pool)
	}
	edits := append(seq.Map(change.Amendments, func(a props.Amendment) props.Edit { edit, _ := a.Edit(basis); return edit }), change.Edits...)
	after := ops.NewPool(change.Cluster, change.Pool, basis).With(edits...)
	for _, f := range seq.Filter(props.Fields, func(f *props.Field) bool { return f.Effect != props.ReadOnly }) {
		asked, at := f.Diff(basis, after.Spec).Redacted(), "plan.changes"
		shown := f.Diff(basis, basis)
		if i := slices.IndexFunc(m.Shown.Diffs, func(d props.Diff) bool { return d.Field == f.Path }); i >= 0 {
			shown, at = m.Shown.Diffs[i], fmt.Sprint(at, ".", i)
		} else if f.Same(basis, after.Spec) {
			continue
		}
		same := func(a, b string) bool {
			return strings.EqualFold(a, b) || props.Diff{Field: f.Path, To: a}.Same(props.Diff{Field: f.Path, To: b})
		}
		if op.Target == plan.ExistingPool && !same(shown.From, asked.From) {
			return faultAt(at, "the changes say that %s was %.80q, and the basis says %.80q", f.Path, shown.From, asked.From)
		}
		if props.Edits(edits).Has(f) && !adjusted(f, m, after) && !same(shown.To, asked.To) {
			return faultAt(at, "the request sets %s to %.80q, and the changes show %.80q", f.Path, asked.To, shown.To)
		}
	}
	return nil
}

// adjusted reports whether a plan may rightly end with another value than its request gives.
func adjusted(f *props.Field, m rollout.Member, after ops.Pool) bool {
	change := m.Shown.Change
	spot := after.Spot || change.Edits.Has(props.Priority) || change.Like != ""
	byProfiles := after.Type == ops.VirtualMachines || change.Edits.HasAny(props.VMScale, props.VMAutoscale) || change.Like != ""
	switch f {
	case props.Version: // a minor version stands for a patch, and a snapshot has its own
		asked := after.Spec.Text(f)
		return asked == ops.Minor(asked) || change.Edits.Has(props.SourceSnapshot)
	case props.Labels, props.Taints:
		return spot
	case props.Count, props.VMSize, props.Autoscale, props.MinCount, props.MaxCount, props.VMScale, props.VMAutoscale:
		return byProfiles || change.Route == ops.RaiseMinimum
	}
	return !after.Spec.Has(f)
}
