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

// NewSchedule applies an invocation's options to a plan. Its members are Unknown until they have been read.
func NewSchedule(p *Plan, o Options) (*Schedule, error) {
	if err := p.Refusal(); err != nil {
		return nil, err
	}
	for _, consent := range o.Accept {
		if check, _ := consent.Parts(); check != ops.CheckHealthGate {
			return nil, errs.Errorf(errs.Invalid, "--accept %s cannot be added to a plan that has been made", consent).
				WithFix("Only %s can. Give any other consent when you make the plan.", ops.CheckHealthGate.For("NAMESPACE/NAME"))
		}
	}
	excluded, err := p.Targets().Excluded(o.Exclude)
	var only ops.ClusterID
	if err == nil && o.Only != "" {
		only, err = p.Targets().Only(o.Only)
	}
	if err != nil {
		return nil, err
	}
	return &Schedule{Plan: p, Options: o, Turns: seq.Map(p.Members, func(m Member) Turn {
		target := m.Target()
		return Turn{
			Standing:  m.Stands(Unknown, ""),
			Excluded:  excluded.Has(target),
			Elsewhere: o.Only != "" && !target.Cluster.Is(only),
		}
	})}, nil
}

func (p Plan) excludeFlags(targets ...Target) string {
	return strings.Join(seq.Map(targets, func(t Target) string { return "--exclude " + shellescape.Quote(p.Targets().Name(t)) }), " ")
}

// PastTheHold is for a member with --hold-before-delete, which applying again does not end.
const PastTheHold = "First resume the pool, because no apply goes past its hold."

// HowToGoOn is the fix for a rollout that has stopped at a member.
func (p Plan) HowToGoOn(t Target, held bool) string {
	fix := "Apply the plan again to go on."
	if len(p.Members) != 1 {
		fix = "Apply the plan again to go on, with " + p.excludeFlags(t) + " to leave this pool out."
	}
	if held {
		return PastTheHold + " " + fix
	}
	return fix
}

func (p Plan) staleError(stale []Turn) *errs.Error {
	differences := seq.Map(stale[:min(len(stale), mostNamed)], func(t Turn) string { return "pool " + t.String() + " is " + t.described() })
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
		behind := seq.Map(seq.Filter(s.Turns, func(t Turn) bool { return t.Wave == wave && t.Unfinished() }), func(t Turn) string {
			return t.String() + " is " + string(t.State)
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
