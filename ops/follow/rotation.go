package follow

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func ofRotation(set *facts.Set, r ops.Rotation, earlier Progress) Progress {
	c, lease := set.Cluster, facts.Lease.At(set, r.Pool)
	p := Progress{Rotation: &r, Runner: lease.Value, Activity: activityOf(lease), Account: lease.Value.Describe(set.Now), Measured: true}
	p.ID, p.By, p.Started, p.CanRollBack, p.State = r.ID, r.By, r.Started, r.CanRollBack() && r.Direction != ops.Back, ops.RunPaused
	p.Plan = ops.Plan{Title: title(r), Change: ops.Change{Cluster: c.ID, Pool: r.Pool}, Intent: &r.Intent, Diffs: r.Diffs()}
	if len(p.Plan.Diffs) == 0 && earlier.ID == r.ID {
		p.Plan.Diffs = earlier.Plan.Diffs
	}
	p.From, p.To = rotate.Pools(r, c)
	if p.By == "" { // an older akspool began it
		p.findBeginning(set, earlier, func(log []ops.LoggedOperation) (ops.LoggedOperation, bool) { return claimOf(r, c, log) })
	}
	switch {
	case lease.Loading():
		return p
	case lease.Err != nil:
		p.Err, p.Account = lease.Err, "whether anybody is running it is unknown: "+lease.Err.Summary()
	case p.Activity == Running:
		p.State = ops.RunActive
	}
	if report := p.Runner.Report; report != nil && len(report.Steps) > 0 {
		p.takeReport(*report)
	} else {
		p.derive(set, r)
	}
	if p.Activity != Running {
		p.Waiting, p.Offers = ops.Waiting{}, r.Offers(c.ID)
	}
	return p
}

func activityOf(lease ops.Reading[ops.Runner]) State {
	switch {
	case !lease.Known():
		return Unknown
	case lease.Value.Live():
		return Running
	case lease.Value.Lost != "":
		return Abandoned
	}
	return Paused
}

func title(r ops.Rotation) string {
	if r.Direction == ops.Back {
		return "Rollback of the " + r.Goal.Noun() + " of " + r.Pool
	}
	return "The " + r.Goal.Noun() + " of " + r.Pool
}

// claimOf is the write that stored the intent: the first that succeeded on the pool once the plan had been made.
func claimOf(r ops.Rotation, c ops.Cluster, log []ops.LoggedOperation) (ops.LoggedOperation, bool) {
	writes := on(c.ID.PoolID(r.Pool), log)
	slices.Reverse(writes)
	return seq.Find(writes, func(op ops.LoggedOperation) bool {
		return op.Status != string(ops.Failed) && op.Began.Sub(r.Started).Abs() < time.Minute
	})
}

func (p *Progress) takeReport(report ops.Report) {
	p.Fraction, p.Waiting = report.Fraction, report.Waiting
	p.Steps = seq.Map(report.Steps, func(s ops.ReportedStep) ops.StepProgress {
		if s.State == ops.RunActive && p.State != ops.RunActive {
			s.State, s.Ended = p.State, p.Runner.Renewed
		}
		return ops.StepProgress{Step: ops.Step{Title: s.Title, NoReturn: s.NoReturn}, State: s.State, Started: s.Started, Ended: s.Ended, Detail: s.Detail}
	})
	if p.Current() < 0 && p.Steps[0].State == ops.RunPending { // the first report is written before any step
		p.Steps[0].State = p.State
	}
}

// derive takes the steps that are left from the code that would run them.
func (p *Progress) derive(set *facts.Set, r ops.Rotation) {
	var kube ops.Reading[*ops.Kube]
	if !r.Drain.None {
		kube = facts.Kubernetes.Get(set)
	}
	outline := rotate.Preview(r.Intent, set.Cluster, kube.Value, set.Now)
	if outline.Blocked != nil && len(outline.Steps) == 0 {
		p.Obstacle = outline.Blocked.Message
	}
	var done, all ops.Duration
	for _, step := range stepsTaken(r) {
		p.Steps, done = append(p.Steps, ops.StepProgress{Step: step, State: ops.RunDone}), done+step.Estimate
	}
	all = done
	for i, step := range outline.Steps {
		line := ops.StepProgress{Step: step, State: ops.RunPending}
		if all += step.Estimate; i == 0 {
			line.State, line.Detail = p.State, p.describeNodes(step, kube)
		}
		p.Steps = append(p.Steps, line)
	}
	p.Fraction = float64(done) / float64(max(all, 1))
}

// stepsTaken are those that the pools prove.
func stepsTaken(r ops.Rotation) []ops.Step {
	steps := []ops.Step{{Title: "Save the plan in the tags of " + r.Pool, Estimate: ops.EstimateUpdate}}
	created := func(p *ops.Pool) {
		if p != nil && p.State != "Creating" {
			steps = append(steps, ops.Step{Title: "Create pool " + p.Name, Estimate: p.CreateEstimate()})
		}
	}
	created(r.TemporaryPool)
	if r.OriginalPool == nil && r.Untagged == nil {
		estimate := ops.EstimateBatch*ops.Duration(r.From) + ops.EstimateDelete
		steps = append(steps, ops.Step{Title: "Drain and delete the original pool " + r.Pool, NoReturn: true, Estimate: estimate})
	}
	created(r.FinalPool)
	return steps
}

// describeNodes also notes a budget that will hold up the drain.
func (p *Progress) describeNodes(step ops.Step, kube ops.Reading[*ops.Kube]) string {
	switch {
	case step.Kind != ops.CordonNodes && step.Kind != ops.EvictPods:
		return ""
	case kube.Value == nil:
		return "or a later step, as the nodes have not been read"
	}
	nodes, drained := ops.Running(kube.Value.NodesOf(p.From)), 0
	for _, n := range nodes {
		switch drain := kube.Value.DrainOf(n); {
		case drain.Pod == nil && n.Cordoned:
			drained++
		case drain.Stuck && !drain.Budget.Operated && p.Obstacle == "":
			p.Obstacle = "the drain cannot pass " + drain.String()
		}
	}
	return fmt.Sprintf("%d of %s drained", drained, txt.Plural(len(nodes), "node"))
}
