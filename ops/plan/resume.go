package plan

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

var resume = onRotation("", Operation{
	Kind: ops.Resume, Title: "Resume",
	Command: Command{
		Short:  "Continue an unfinished rotation",
		Detail: "It also continues after the pause of --hold-before-delete. Earlier consents still apply, and --accept adds to them.",
		Examples: []string{
			"shop-prod-weu apps",
			"shop-prod-weu apps --node-count 6 --drain-timeout 1h",
			"shop-prod-weu apps --batch auto --accept local-data=shop/carts",
		},
	},
	Key:     Key{Key: "R", Label: "resume", Help: "Continue the unfinished rotation."},
	Effects: check.Effects{SetsCount: true}, requires: []precondition{readableTags},
})

var rollback = onRotation(ops.Back, Operation{
	Kind: ops.Rollback, Title: "Roll back",
	Command:  Command{Short: "Return to the original pool, while it exists", Examples: []string{"shop-prod-weu apps"}},
	Key:      Key{Key: "b", Label: "roll back", Help: "Undo the unfinished rotation."},
	requires: []precondition{readableTags, hasOriginalPool},
})

var keep = onRotation(ops.KeepTemp, Operation{
	Kind: ops.Keep, Title: "Keep the new pool of",
	Command:  Command{Short: "End a rotation on its temporary pool", Examples: []string{"shop-prod-weu apps"}},
	Key:      Key{Key: "K", Help: "End the unfinished rotation on its temporary pool."},
	requires: []precondition{readableTags, hasTemporaryPool},
})

// onRotation completes an operation that continues an unfinished rotation. An empty direction keeps the current one.
func onRotation(direction ops.Direction, op Operation) *Operation {
	op.Target, op.Needs, op.validate = UnfinishedRotation, podsAndSizes, validResize
	// An undo takes the record of the run that began the rotation instead, or rebuilds it. This is for when it cannot.
	op.reverse = never("Undo it on the computer that began it, or give `akspool rotate` the old settings.",
		"the run continued work that began elsewhere, and the pool's earlier settings are not in this history")
	op.Parameters = []ops.Parameter{
		ops.FieldParameter(props.Count).WithHelp("resize the pool that receives the pods"),
		ops.BatchFlag.WithHelp("from now on drain `N` nodes at a time, a percentage such as 25%, or auto"), ops.TimeoutFlag,
	}
	op.needless = func(p targetPool) string {
		_, found := p.cluster.RotationOf(p.name)
		return reason(!found, "pool %s has no unfinished rotation", p.name)
	}
	op.build = func(d *draft) { d.continueRotation(direction) }
	return &op
}

func hasOriginalPool(p targetPool) *errs.Error {
	// If a pool has lost its tags, only its nodes show whether it is the original.
	if r, found := p.cluster.RotationOf(p.name); found && !r.CanRollBack() && r.Untagged == nil {
		return refused("Resume, or keep the new pool.", "the original pool %s is gone, so there is nothing to roll back to", r.Pool)
	}
	return nil
}

func hasTemporaryPool(p targetPool) *errs.Error {
	if r, found := p.cluster.RotationOf(p.name); found && r.Direction != ops.KeepTemp && !r.CanKeep() {
		return refused("Resume or roll back.", "there is no temporary pool of %s to keep", r.Pool)
	}
	return nil
}

func validResize(change ops.Change, _ ops.Pool, cluster ops.Cluster) *errs.Error {
	if r, found := cluster.RotationOf(strings.ToLower(change.Pool)); found && change.Edits.Has(props.Count) {
		return systemCount(cmp.Or(r.OriginalPool, r.TemporaryPool, r.FinalPool).With(change.Edits...), cluster)
	}
	return nil
}

// reportRunner says whether somebody is running the pool's rotation. It only warns, because a runner that has just been
// killed looks alive, and the run itself waits for the Lease.
func (d *draft) reportRunner() {
	r, found := d.Cluster.RotationOf(d.Change.Pool)
	if !found || !r.UsesLease() {
		return
	}
	var lease ops.Reading[ops.Runner]
	d.Facts.Track(func() { lease = facts.Lease.At(d.Facts, r.Pool) })
	switch subject := "the " + r.Goal.Noun() + " of " + r.Pool; {
	case lease.Value.Live():
		for i := range d.Plan.Findings {
			d.Plan.Findings[i].Offers = slices.DeleteFunc(d.Plan.Findings[i].Offers, func(o ops.Offer) bool { return o.Change.Kind == ops.Resume })
		}
		d.Plan.RunElsewhere = subject + " is not paused: " + lease.Value.Describe(d.Facts.Now)
		d.Report(ops.Finding{
			Check: check.State, Severity: ops.Warning, Message: d.Plan.RunElsewhere,
			Fix: "This change is refused while that run goes on. Wait for it to end, or pause it where it is running.",
		})
	case lease.Known():
		d.Note("Nobody is running %s: %s.", subject, lease.Value.Describe(d.Facts.Now))
		d.countLeaseWait(lease.Value)
	case lease.Err != nil:
		d.Note("Whether anybody is running %s is unknown: %s.", subject, lease.Err.Summary())
	}
}

func (d *draft) countLeaseWait(runner ops.Runner) {
	if runner.Lost != "" && !runner.LostHere && len(d.Plan.Steps) > 0 {
		d.Plan.LeaseWait = ops.Duration(ops.LeaseDuration)
		d.Note("The run first waits %s to see that the Lease is not renewed, because that runner's clock may differ from this one.", txt.Brief(ops.LeaseDuration))
	}
}

func (d *draft) continueRotation(direction ops.Direction) {
	r, _ := d.Cluster.RotationOf(d.Change.Pool)
	in := rotate.Amend(r, direction, d.Change)
	d.Change.Pool, d.Plan.Change.Pool = in.Pool, in.Pool
	d.Change.Accept, d.Change.Drain = in.Accept, in.Drain
	d.WithoutKube = in.Drain.None
	if direction != ops.KeepTemp {
		d.Plan.Title = d.op.Title + " the " + in.Goal.Noun() + " of " + in.Pool
	}
	d.From, d.To = cmp.Or(r.OriginalPool, r.TemporaryPool, r.FinalPool), nil
	d.planIntent(in)
	d.reportRunner()
	if end, stays := (ops.Cluster{Pools: d.States[len(d.States)-1]}).Pool(rotate.Survivor(in)); stays {
		d.To = new(withSpotLabelAndTaint(end))
		if end.Name != d.From.Name {
			d.Plan.Diffs = append(d.Plan.Diffs, nameDiff(d.From.Name, end.Name))
		}
		untagged := func(p *ops.Pool) props.Spec { return p.Spec.With(props.Set(props.Tags, p.OwnTags())) }
		d.Plan.Diffs = append(d.Plan.Diffs, props.Diffs(untagged(d.From), untagged(d.To))...)
	}
}
