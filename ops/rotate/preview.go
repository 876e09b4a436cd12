package rotate

import (
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
)

// Outline is the predicted course of an intent.
type Outline struct {
	Steps []ops.Step
	// States are the cluster's pools now and after each write: the peak is among them, and the last is the end.
	States [][]ops.Pool
	Moves  []Move
	// Blocked is set if the course stops short, with the reason and the remedy.
	Blocked *errs.Error
	Needs   ops.Consents // would lift the block
}

// Move is the pods of one pool going to another, at its full size. To is nil for a deletion.
type Move struct{ From, To *ops.Pool }

// placeholderID is as long as a real ID, so that the predicted tags are as many as the real ones.
const placeholderID = "000000000000"

// maxDecisions is far above the longest course: 1,000 nodes, one by one, twice.
const maxDecisions = 50_000

// Preview runs an intent, new or amended, over a predicted state. kube may be nil.
func Preview(in ops.Intent, cluster ops.Cluster, kube *ops.Kube, now time.Time) Outline {
	phase := Amending
	if in.ID == "" {
		in.ID, phase = placeholderID, Unclaimed
	}
	world := newForecast(in, cluster, kube, now)
	world.Phase = phase
	outline := Outline{States: [][]ops.Pool{cluster.Pools}}
	for range maxDecisions {
		world.Phase = world.Phase.Advance(in, world.Cluster)
		d := Next(in, world.Observed)
		switch d.Verb {
		case Done:
			return outline
		case Blocked:
			outline.Blocked, outline.Needs = errs.Errorf(errs.Refused, "%s", d.Reason).WithFix("%s", d.Remedy), d.Needs
			return outline
		case Write:
			if d.Step.Kind == ops.DeletePool {
				outline.addMove(world.Cluster, d)
			}
		}
		if d.Verb != Verify {
			outline.addStep(d.Step)
		}
		world.apply(d)
		if d.Verb == Write {
			outline.States = append(outline.States, world.Cluster.Pools)
		}
	}
	outline.Blocked = errs.Errorf(errs.Refused, "the preview of this rotation does not come to an end")
	return outline
}

// addStep folds the repeats of a step, such as a drain's batches, into one line.
func (o *Outline) addStep(step ops.Step) {
	step.Nodes = nil // predicted names would be invented
	at := slices.IndexFunc(o.Steps, func(s ops.Step) bool { return s.Key == step.Key })
	if at < 0 {
		o.Steps = append(o.Steps, step)
		return
	}
	step.Estimate += o.Steps[at].Estimate
	if step.Kind == ops.EvictPods {
		step.Title = o.Steps[at].Title
	}
	o.Steps[at] = step
}

func (o *Outline) addMove(cluster ops.Cluster, deletion Decision) {
	// Under --surge the outgoing pool has shrunk by now: the move is of the pool at its largest.
	from, _ := cluster.Pool(deletion.Step.Pool)
	for _, pools := range slices.Backward(o.States) {
		earlier, exists := ops.Cluster{Pools: pools}.Pool(from.Name)
		if !exists {
			break
		}
		if earlier.Count >= from.Count {
			from = earlier
		}
	}
	move := Move{From: &from}
	if to, exists := cluster.Pool(deletion.To); exists {
		move.To = &to
	}
	o.Moves = append(o.Moves, move)
}
