package rollout

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// mostNamed is how many pools or clusters an error describes one by one.
const mostNamed = 10

// NewSchedule applies an invocation's options to a plan. Its members count as waiting until they have been read.
func NewSchedule(p *Plan, o Options) (*Schedule, error) {
	if err := p.checkBlockers(); err != nil {
		return nil, err
	}
	for _, consent := range o.Accept {
		if check, _ := consent.Parts(); check != ops.CheckHealthGate {
			return nil, errs.Errorf(errs.Invalid, "--accept %s cannot be added to a plan that has been made", consent).
				WithFix("Only %s can. Give any other consent when you make the plan.", ops.CheckHealthGate.For("NAMESPACE/NAME"))
		}
	}
	var only ops.ClusterID
	var excluded []Target
	if o.Only != "" {
		var err error
		if only, err = p.findCluster("--only", o.Only); err != nil {
			return nil, err
		}
	}
	for _, name := range o.Exclude {
		target, err := p.findPool(name)
		if err != nil {
			return nil, err
		}
		excluded = append(excluded, target)
	}
	return &Schedule{Plan: p, Options: o, Turns: seq.Map(p.Members, func(m Member) Turn {
		target := m.Target()
		return Turn{
			Standing:  Standing{Target: target, Wave: m.Wave, State: Waiting},
			Excluded:  slices.Contains(excluded, target),
			Elsewhere: o.Only != "" && !target.Cluster.Is(only),
		}
	})}, nil
}

func (p Plan) checkBlockers() error {
	for _, m := range p.Members {
		if blockers := m.Shown.Blockers(); len(blockers) > 0 {
			return errs.Errorf(errs.Refused, "the plan is blocked at pool %s: %s", m.Target(), blockers[0].Message).WithFix("%s", blockers[0].Fix)
		}
	}
	if f, blocked := seq.Find(p.Findings, func(f ops.Finding) bool { return f.Severity == ops.Blocker }); blocked {
		return errs.Errorf(errs.Refused, "the plan is blocked: %s", f.Message).WithFix("%s", f.Fix)
	}
	return nil
}

// targets include the skipped pools, which a CI matrix may name although nothing is left to do there.
func (p Plan) targets() []Target {
	return append(seq.Map(p.Members, Member.Target), seq.Map(p.Skipped, func(s Skipped) Target { return s.Target })...)
}

func spellings(id ops.ClusterID) []string { return []string{id.Name, id.Short(), id.String()} }

func (p Plan) clustersNamed(name string) []ops.ClusterID {
	named := seq.Filter(p.targets(), func(t Target) bool {
		return slices.ContainsFunc(spellings(t.Cluster), func(spelling string) bool { return strings.EqualFold(spelling, name) })
	})
	return seq.Map(seq.Group(named, func(t Target) string { return t.Cluster.Key() }), func(same []Target) ops.ClusterID { return same[0].Cluster })
}

func (p Plan) findCluster(flag, name string) (ops.ClusterID, error) {
	switch found := p.clustersNamed(name); len(found) {
	case 0:
		names := seq.Distinct(seq.Map(p.targets(), func(t Target) string { return t.Cluster.Name }))
		return ops.ClusterID{}, errs.Errorf(errs.Invalid, "%s: the plan has no cluster %q", flag, name).WithFix("%s", txt.Suggest(name, names))
	case 1:
		return found[0], nil
	default:
		return ops.ClusterID{}, errs.Errorf(errs.Invalid, "%s: the plan has %d clusters named %q", flag, len(found), name).
			WithFix("Name one of %s.", txt.Enumerate(seq.Map(found, p.nameOf), mostNamed))
	}
}

func (p Plan) findPool(name string) (Target, error) {
	at := strings.LastIndex(name, "/")
	if at < 0 {
		return Target{}, errs.Errorf(errs.Invalid, "--exclude: %q is not a pool's name", name).WithFix("Write it as CLUSTER/POOL.")
	}
	cluster, err := p.findCluster("--exclude", name[:at])
	if err != nil {
		return Target{}, err
	}
	pools := seq.Filter(p.targets(), func(t Target) bool { return t.Cluster.Is(cluster) })
	target, found := seq.Find(pools, func(t Target) bool { return strings.EqualFold(t.Pool, name[at+1:]) })
	if !found {
		return Target{}, errs.Errorf(errs.Invalid, "--exclude: the plan has no pool %q", name).WithFix("%s", txt.Suggest(name, seq.Map(pools, Target.String)))
	}
	return target, nil
}

// nameOf is the shortest name that only this cluster of the plan has.
func (p Plan) nameOf(id ops.ClusterID) string {
	name, _ := seq.Find(spellings(id), func(spelling string) bool { return len(p.clustersNamed(spelling)) == 1 })
	return name
}

func (p Plan) excludeFlags(targets ...Target) string {
	return strings.Join(seq.Map(targets, func(t Target) string { return "--exclude " + shellescape.Quote(p.nameOf(t.Cluster)+"/"+t.Pool) }), " ")
}

// HowToGoOn is the fix for a rollout that has stopped at a member.
func (p Plan) HowToGoOn(t Target) string {
	if len(p.Members) == 1 {
		return "Apply the plan again to go on."
	}
	return "Apply the plan again to go on, with " + p.excludeFlags(t) + " to leave this pool out."
}

func (p Plan) staleError(stale []Turn) *errs.Error {
	differences := seq.Map(stale[:min(len(stale), mostNamed)], func(t Turn) string { return "pool " + t.Target.String() + " is " + t.described() })
	if more := len(stale) - mostNamed; more > 0 {
		differences = append(differences, "`akspool status` shows the other "+txt.Plural(more, "stale pool"))
	}
	err := errs.Errorf(errs.Refused, "%s", strings.Join(differences, "; "))
	if len(p.Members) == 1 {
		return err.WithFix("Plan it again: %s", p.Command)
	}
	return err.WithFix("Go on without what has changed by adding %s, or plan again: %s", p.excludeFlags(seq.Map(stale, func(t Turn) Target { return t.Target })...), p.Command)
}

// CheckStart refuses an invocation that has a stale member in scope, or that would run ahead of a wave that it leaves to others.
func (s *Schedule) CheckStart() error {
	own := seq.Filter(s.Turns, Turn.InScope)
	if stale := seq.Filter(own, func(t Turn) bool { return t.State == Stale }); len(stale) > 0 {
		return s.Plan.staleError(stale)
	}
	if wave := s.Wave(); len(own) > 0 && own[0].Wave > wave {
		behind := seq.Map(seq.Filter(s.Turns, func(t Turn) bool { return t.Wave == wave && t.unfinished() }), func(t Turn) string {
			return t.Target.String() + " is " + string(t.State)
		})
		return errs.Errorf(errs.Refused, "cluster %s is in wave %d, and wave %d is unfinished: %s", own[0].Cluster.Name, own[0].Wave, wave, txt.Enumerate(behind, mostNamed)).
			WithFix("Apply the plan to the clusters of wave %d first.", wave)
	}
	return nil
}

// Confirms reports whether the operator has typed a cluster's name, alone or as CLUSTER/POOL.
func (o Options) Confirms(id ops.ClusterID) bool {
	return slices.ContainsFunc(strings.Split(strings.Join(o.Confirmed, ","), ","), func(typed string) bool {
		cluster, _, _ := strings.Cut(strings.TrimSpace(typed), "/")
		return strings.EqualFold(cluster, id.Name)
	})
}
