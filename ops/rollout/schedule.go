package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Turn is what one invocation knows of a member.
type Turn struct {
	Standing
	// Excluded members count for nothing. Those that are Elsewhere are left to another invocation, and hold back later waves.
	Excluded, Elsewhere bool
	// Own is set while this process starts or runs the member.
	Own bool
	// Retry is set from the start for a member that was failed or paused then, until somebody has tried it again.
	Retry bool
	// Worse is the outcome of its run in this process, if that was worse than planned.
	Worse string
	// Delay says why the member cannot start before Delay.Until. Opens is the last opening of its window that was waited for.
	Delay ops.Waiting
	Opens time.Time
}

// InScope reports whether this invocation has yet to finish the member.
func (t Turn) InScope() bool { return !t.Excluded && !t.Elsewhere && t.State != Done }

// Unfinished reports whether this invocation or another has yet to finish the member.
func (t Turn) Unfinished() bool { return !t.Excluded && t.State != Done }

func (t Turn) active() bool { return t.Own || t.State == Running }

// Stopped reports whether the member has failed, or has been paused for a reason.
func (t Turn) Stopped() bool { return t.State == Failed || t.State == Paused && !t.Abandoned }

// Names lists the first few members for a message.
func Names(turns []Turn) string {
	return txt.Enumerate(seq.Map(turns, func(t Turn) string { return t.String() }), 3)
}

// Schedule is all that decides what starts next. It is made again from Azure by each invocation.
type Schedule struct {
	Plan    *Plan
	Options Options
	Turns   []Turn // in the order of the plan's members

	// Reached is when the current wave became the first unfinished one, as far as this invocation knows.
	Reached time.Time
	// Looked is when the last look at the earlier waves began that passed, and ApprovedAt when an operator last approved a wave.
	Looked, ApprovedAt time.Time
	// LookEvery is the time between two looks during a soak.
	LookEvery time.Duration
}

// Decision is what to do now. If it asks for nothing, the rollout waits for a change, or until Wake.
type Decision struct {
	Start []int // indexes of members
	// Look asks for the health gate.
	Look bool
	// Halt is the reason to start nothing more.
	Halt *errs.Error
	Done bool

	Waiting        ops.Waiting
	AwaitsApproval bool
	// Limited means that the wait is for a window or for somebody else's work, to which Options.MaxWait applies.
	Limited bool
	Wake    time.Time
}

// Wave is the first that is unfinished, or else the last.
func (s *Schedule) Wave() int {
	if first, found := seq.Find(s.Turns, Turn.Unfinished); found {
		return first.Wave
	}
	return s.Plan.Waves()
}

// Where gives the indexes of the members that meet a test.
func (s *Schedule) Where(test func(Turn) bool) (found []int) {
	for i, t := range s.Turns {
		if test(t) {
			found = append(found, i)
		}
	}
	return found
}

// ClustersOf are the clusters of the members that meet a test.
func (s *Schedule) ClustersOf(test func(Turn) bool) []ops.ClusterID {
	return slices.CompactFunc(seq.Map(seq.Filter(s.Turns, test), func(t Turn) ops.ClusterID { return t.Cluster }), ops.ClusterID.Is)
}

// Earlier are the clusters that the health gate looks at before the current wave.
func (s *Schedule) Earlier() []ops.ClusterID {
	wave := s.Wave()
	return s.ClustersOf(func(t Turn) bool { return t.Wave < wave && !t.Excluded })
}

// Next decides from what is known, with no I/O, so that going on after a kill is the same code as starting.
func (s *Schedule) Next(now time.Time) Decision {
	// It also stops an invocation that has done its own part, so that a pipeline does not go on to the next.
	if t, found := seq.Find(s.Turns, func(t Turn) bool { return t.Worse != "" }); found && slices.ContainsFunc(s.Turns, func(t Turn) bool { return t.Unfinished() && !t.active() }) {
		return Decision{Halt: errs.Errorf(errs.Paused, "the change of pool %s was %s", t.Target, t.Worse).WithFix("Check the workloads, and apply the plan again to go on.")}
	}
	if !slices.ContainsFunc(s.Turns, func(t Turn) bool { return t.Own || t.InScope() }) {
		return Decision{Done: true}
	}
	wave := s.Wave()
	members := seq.Filter(s.Turns, func(t Turn) bool { return t.Wave == wave && !t.Excluded })
	if halt := s.reasonToHalt(members); halt != nil {
		return Decision{Halt: halt}
	}
	heads := s.heads(wave)
	ready := seq.Filter(heads, func(i int) bool { return !now.Before(s.Turns[i].Delay.Until) })
	// Work that was cut off goes on as it would have, whatever holds new work back.
	if cutOff := s.fitting(seq.Filter(ready, func(i int) bool { return s.Turns[i].Abandoned })); len(cutOff) > 0 {
		return Decision{Start: cutOff}
	}
	if len(heads) == 0 {
		return s.wait(nil)
	}
	released, held := s.betweenWaves(wave, members, now)
	if held != nil {
		return *held
	}
	start := s.fitting(ready)
	if len(start) == 0 {
		return s.wait(seq.Filter(heads, func(i int) bool { return now.Before(s.Turns[i].Delay.Until) }))
	}
	if len(s.Earlier()) > 0 && (s.Looked.Before(released) || slices.ContainsFunc(start, func(i int) bool { return s.Looked.Before(s.Turns[i].Opens) })) {
		return *lookFirst(now)
	}
	return Decision{Start: start}
}

// Upcoming are the members whose plans can be checked now, in the order in which they start.
func (s *Schedule) Upcoming() (members []int) {
	// Work that has begun holds quota and addresses, which those that start after it will have.
	if slices.ContainsFunc(s.Turns, func(t Turn) bool { return t.State == Running || t.State == Paused }) {
		return s.fitting(seq.Filter(s.heads(s.Wave()), func(i int) bool { return !s.Turns[i].Held }))
	}
	for _, wave := range seq.Distinct(seq.Map(s.Turns, func(t Turn) int { return t.Wave })) {
		members = append(members, s.heads(wave)...)
	}
	return members
}

// heads are the members whose turn it is in each cluster of a wave that has no work running. The cluster with the most work
// comes first, which shortens the wave. Every invocation has the same order, so two of them follow each other's work.
// While any is to be retried, none is new.
func (s *Schedule) heads(wave int) []int {
	type lane struct {
		head int
		work ops.Duration
	}
	var lanes []lane
	retrying := slices.ContainsFunc(s.Turns, func(t Turn) bool { return t.Wave == wave && t.Retry && t.InScope() })
	for _, all := range seq.Group(s.Where(func(t Turn) bool { return t.Wave == wave }), func(i int) string { return s.Turns[i].Cluster.Key() }) {
		left := seq.Filter(all, func(i int) bool { return s.Turns[i].InScope() })
		if len(left) == 0 || slices.ContainsFunc(all, func(i int) bool { return s.Turns[i].active() }) {
			continue
		}
		begun, found := seq.Find(left, func(i int) bool { return s.Turns[i].State != Waiting })
		if !found && retrying {
			continue
		} else if !found {
			begun = left[0]
		}
		// Finished pools count too, so that a cluster keeps its place until its last pool is done.
		lanes = append(lanes, lane{begun, seq.Sum(all, func(i int) ops.Duration { return s.Plan.Members[i].Shown.Estimate() })})
	}
	slices.SortStableFunc(lanes, func(a, b lane) int { return cmp.Compare(b.work, a.work) })
	return seq.Map(lanes, func(l lane) int { return l.head })
}

func (s *Schedule) strategy() Strategy { return *cmp.Or(s.Plan.Strategy, &Strategy{}) }

// fitting are the first members for which there is a slot. A cluster that somebody else is changing takes one too.
func (s *Schedule) fitting(members []int) []int {
	free := max(1, s.strategy().MaxParallel) - len(s.ClustersOf(Turn.active))
	return members[:min(len(members), max(0, free))]
}

func lookFirst(now time.Time) *Decision {
	return &Decision{Look: true, Waiting: ops.Waiting{For: "the health gate", Since: now}}
}

// reasonToHalt finds a member of the wave that this invocation must not go past.
func (s *Schedule) reasonToHalt(members []Turn) *errs.Error {
	// Somebody else's failure holds back new work, but not the retry of this invocation's own.
	startsNew := slices.ContainsFunc(members, func(t Turn) bool { return t.InScope() && t.State == Waiting && !t.Own }) &&
		!slices.ContainsFunc(members, func(t Turn) bool { return t.InScope() && (t.Retry || t.Abandoned || t.Own) })
	for _, t := range members {
		switch {
		case t.Own:
		case t.Elsewhere && t.Stopped() && startsNew:
			return errs.Errorf(errs.Refused, "pool %s of the same wave is %s", t.Target, t.described()).
				WithFix("Apply the plan to cluster %s first, or leave the pool out with %s.", t.Cluster.Name, s.Plan.excludeFlags(t.Target))
		case t.Elsewhere:
		case t.State == Stale:
			return s.Plan.staleError([]Turn{t})
		case t.Stopped() && !t.Retry:
			kind := errs.Paused
			if t.State == Failed {
				kind = errs.Remote
			}
			return errs.Errorf(kind, "pool %s is %s", t.Target, t.described()).WithFix("%s", s.Plan.HowToGoOn(t.Target, t.Held))
		}
	}
	return nil
}

func (t Turn) described() string {
	if t.Detail == "" {
		return string(t.State)
	}
	return string(t.State) + ": " + t.Detail
}

// betweenWaves holds a wave for the health gate, the soak and its approval. Otherwise it says when the last of them ended.
func (s *Schedule) betweenWaves(wave int, members []Turn, now time.Time) (released time.Time, held *Decision) {
	strategy, gated := s.strategy(), len(s.Earlier()) > 0
	begun := slices.ContainsFunc(members, func(t Turn) bool { return slices.Contains([]State{Running, Paused, Failed, Done}, t.State) })
	unapproved := strategy.Approve && wave > max(1, s.Options.Approved) && !begun
	soak := time.Duration(strategy.Soak)
	soaked := s.Reached.Add(soak)
	// Nothing records when a wave ended. A pool that somebody has changed by hand must not cut the soaks short.
	if !gated || begun && !now.Before(s.Plan.MadeAt.Add(soak*time.Duration(wave-1))) {
		soaked = s.Reached
	}
	switch nextLook := s.Looked.Add(s.LookEvery); {
	case gated && s.Looked.Before(s.Reached):
		held = lookFirst(now)
	case unapproved && !s.Options.Attended: // before the soak, which the next invocation would have to repeat
		held = &Decision{Halt: errs.Errorf(errs.Paused, "wave %d waits for approval", wave).WithFix("Apply the plan again with --approve %d.", wave)}
	case now.Before(soaked):
		waiting := ops.Waiting{For: fmt.Sprintf("the soak before wave %d to end", wave), Since: s.Reached, Until: soaked}
		held = &Decision{Look: !now.Before(nextLook), Waiting: waiting, Wake: slices.MinFunc([]time.Time{soaked, nextLook}, time.Time.Compare)}
	case gated && s.Looked.Before(soaked):
		held = lookFirst(now)
	case unapproved:
		held = &Decision{Waiting: ops.Waiting{For: fmt.Sprintf("the approval of wave %d", wave), Since: soaked}, AwaitsApproval: true}
	}
	return s.ApprovedAt, held
}

// wait says why nothing starts. held are the members whose turn it is, and that cannot start yet.
func (s *Schedule) wait(held []int) (d Decision) {
	if len(held) > 0 {
		first := s.Turns[slices.MinFunc(held, func(a, b int) int { return s.Turns[a].Delay.Until.Compare(s.Turns[b].Delay.Until) })]
		d.Wake, d.Waiting.For = first.Delay.Until, first.Delay.For
		if first.Opens.Equal(first.Delay.Until) {
			d.Waiting.Until = first.Opens
		}
	}
	if slices.ContainsFunc(s.Turns, func(t Turn) bool { return t.Own }) {
		return Decision{Wake: d.Wake}
	}
	// Members that are left to others matter only while they take the slots.
	others := seq.Filter(s.Turns, func(t Turn) bool { return t.State == Running && (t.InScope() || len(held) == 0) })
	if d.Limited = true; len(others) > 0 {
		d.Waiting = ops.Waiting{For: "somebody else's work on " + Names(others)}
	}
	return d
}
