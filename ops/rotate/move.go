package rotate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// move takes the pods off one pool and deletes it. Every variant of a rotation is one or two of these.
type move struct {
	in   ops.Intent
	seen Observed

	stateHolder   *ops.Pool // the pool whose copy of the intent is in force
	from          *ops.Pool // nil once only the last write is left
	to            *ops.Pool // nil until it is created, and in a deletion
	toName        string
	toRole        ops.Role
	ratio         ratio
	finalSettings ops.Settings // of the pool that stays
	back          bool         // towards a pool that had the pods before
}

func newMove(r ops.Rotation, seen Observed) move {
	m := move{in: r.Intent, seen: seen, stateHolder: cmp.Or(r.OriginalPool, r.TemporaryPool, r.FinalPool), ratio: ratio{r.From, r.To}, finalSettings: r.Will}
	switch {
	case r.Direction == ops.Back || r.Goal == ops.RestartAutoscaler:
		m.from, m.to, m.toRole = cmp.Or(r.TemporaryPool, r.FinalPool), r.OriginalPool, ops.Original
		m.back, m.finalSettings = true, r.Was
	case r.OriginalPool != nil && r.Goal == ops.KeepName:
		m.from, m.to, m.toRole = r.OriginalPool, r.TemporaryPool, ops.Temporary
	case reversed(r.Intent):
		m.from, m.to, m.toRole, m.back = r.FinalPool, r.TemporaryPool, ops.Temporary, true
	default:
		m.from, m.to, m.toRole = cmp.Or(r.OriginalPool, r.TemporaryPool), r.FinalPool, ops.Final
	}
	if m.back || r.Goal != ops.DeleteGoal {
		m.toName = r.NameOf(m.toRole)
	}
	m.adjustRatio()
	outgoing := scope{owner: r.ID}
	if m.from != nil {
		outgoing.pool = m.from.Name
	}
	m.seen = seen.counted(outgoing)
	return m
}

// Pools names the pools of a rotation's current move. Either may be empty.
func Pools(r ops.Rotation, cluster ops.Cluster) (from, to string) {
	m := newMove(r, Observed{Cluster: cluster})
	if m.from != nil {
		from = m.from.Name
	}
	return from, m.toName
}

func (m move) next() *Decision {
	return first(m.checkPools, m.keepRange, m.create, m.retry, m.uncordon, m.grow, m.finish, m.copyOutsideEdits, m.awaitNodes, m.stopRegrowth, m.drain,
		m.soak, m.hold, m.copyState, m.retire, m.remove)
}

func (m move) checkPools() *Decision {
	if d := cmp.Or(checkPool(m.from), checkPool(m.to)); d != nil {
		return d
	}
	if m.from == nil && m.to == nil {
		return blocked("Finish by hand, as docs/rotation.md describes.", "the rotation's tags do not match the pools that exist")
	}
	for _, p := range []*ops.Pool{m.from, m.to} {
		// A stopped pool has no pods, so it is no obstacle to its own deletion when nothing replaces it.
		if m.from != nil && p != nil && p.Stopped && (p == m.to || !m.back && m.toName != "") {
			return blocked("Start it with `akspool start` or `az aks nodepool start`.", "pool %s is stopped", p.Name)
		}
	}
	return nil
}

func (m move) create() *Decision {
	if m.to != nil || m.toName == "" {
		return nil
	}
	if pool, taken := m.seen.Cluster.Pool(m.toName); taken {
		return m.nameTaken(pool)
	}
	pool := m.newPool(m.wanted())
	step := line(ops.CreatePool, "create", pool.Name, "Create %s%s: %d x %s", m.describeTo(), pool.Name, pool.Count, pool.Size)
	step.Spec, step.Estimate = pool.Spec, pool.CreateEstimate()
	return &Decision{Verb: Write, Step: step}
}

func (m move) describeTo() string {
	if m.toRole == ops.Temporary && m.in.Direction == ops.Forward {
		return "temporary pool "
	}
	return "the new pool "
}

// newPool is the pool to create. Its minimum is pinned to its count, or the autoscaler would remove the nodes
// while they are still empty.
func (m move) newPool(count int) ops.Pool {
	spec := m.from.Clone()
	if m.from.Version != "" {
		spec = spec.With(props.Set(props.Version, m.from.Version))
	}
	scaler := m.finalSettings.Autoscaler
	scaler.Min, scaler.Max = count, max(scaler.Max, count)
	spec = spec.With(m.in.Edits...).With(scaler.Edits()...).With(props.Set(props.Count, count))
	pool := ops.NewPool(m.from.Cluster, m.toName, spec)

	in := m.in
	in.Role, in.Edits, in.SoakUntil = m.toRole, nil, time.Time{}
	in.From, in.To = m.ratio.to, m.ratio.to
	in.Drain.Hold, in.Held = false, false
	in.Source, in.Scaler = settingsOf(*m.from).fingerprint(), new(autoscalerOf(pool))
	return pool.With(in.TagEdit(pool))
}

// RetryKey starts the key of the step that tries a failed pool again.
const RetryKey = "retry"

func (m move) retry() *Decision {
	switch {
	case m.from == nil || m.to == nil || !m.to.State.Broken():
		return nil
	case m.back && (!m.seen.Retry || !m.regrowthFailed()):
		return nil // it may have been Failed all along, so whether the pods fit on it is the test
	case !m.seen.Retry:
		return failedPool(m.to)
	}
	step := line(ops.UpdatePool, RetryKey, m.to.Name, "Try %s again, which is %s", m.to.Name, m.to.State)
	if capacity(m.to) > m.ratio.to {
		return update(step, m.to.CreateEstimate(), resize(m.to, m.ratio.to)...)
	}
	return update(step, m.to.CreateEstimate())
}

// regrowthFailed reports whether a pool that gave machines back under --surge counts nodes that it never got again.
func (m move) regrowthFailed() bool {
	return m.back && m.in.Drain.Surge > 0 && m.seen.Kube != nil && m.to.State.Broken() && len(ops.Running(m.seen.Kube.NodesOf(m.to.Name))) < m.to.Count
}

func failedPool(p *ops.Pool) *Decision {
	cause := ""
	if err := p.LastError(); err != nil {
		cause = ": " + err.Summary()
	}
	return blocked("Remove the cause, then resume to try again.", "pool %s is %s%s", p.Name, p.State, cause)
}

// uncordon undoes this rotation's own cordons on every node that is to stay.
func (m move) uncordon() *Decision {
	if m.seen.Kube == nil || !m.back && m.from != nil {
		return nil
	}
	var changes []ops.NodeChange
	for _, n := range m.seen.Kube.Nodes {
		stays := n.Pool == m.toName && m.back || m.from == nil && m.poolExists(n.Pool) && n.Pool != m.toName
		if stays && n.DrainAnnotation != nil && n.DrainAnnotation.Owner == m.in.ID {
			changes = append(changes, withoutAnnotation(n, n.Cordoned && !n.DrainAnnotation.Cordoned))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	pool := changes[0].Node.Pool
	step := line(ops.UncordonNodes, "uncordon", pool, "Undo akspool's cordons on %s", pool)
	return &Decision{Verb: ChangeNodes, Step: step, Changes: changes}
}

func (m move) poolExists(name string) bool {
	_, exists := m.seen.Cluster.Pool(name)
	return exists
}

// stopRegrowth switches the outgoing pool's autoscaler off, and stores the size that the pool has grown to.
func (m move) stopRegrowth() *Decision {
	if m.back && m.from.State.Broken() && m.in.Drain.Surge == 0 {
		return nil // a write would make Azure retry the creation that failed
	}
	grown := !m.back && m.ratio.from != m.in.From
	if !grown && !m.from.Autoscaler.On {
		return nil
	}
	in := intentOn(m.from)
	if grown {
		in.From, in.To = m.ratio.from, m.ratio.to
	}
	if !m.from.Autoscaler.On {
		return storeIntent(in, *m.from, "recount", "Store that %s has grown to %s", m.from.Name, txt.Plural(in.From, "node"))
	}
	return update(line(ops.UpdatePool, "freeze", m.from.Name, "Switch the autoscaler of %s off, so that it does not regrow", m.from.Name),
		ops.EstimateUpdate, withAutoscalerNote(*m.from, in, ops.Autoscaler{}.Edits())...)
}

func (m move) newDrain() drain {
	return drain{
		seen: m.seen, subject: m.from.Name, incoming: m.toName, opts: m.in.Drain, accept: m.in.Accept,
		leaving: true, batch: m.batch(), makeRoom: m.makeRoom,
	}.withProgress()
}

func (m move) drain() *Decision {
	if m.seen.Kube == nil {
		return nil
	}
	d := m.newDrain()
	return first(func() *Decision { return d.next(func() *Decision { return m.deleteDrainedMachines(d) }) }, d.leftBehind)
}

func (m move) retire() *Decision {
	if m.seen.Kube == nil {
		return nil
	}
	step := line(ops.DeleteMachines, "retire", m.from.Name, "Delete the machines of %s one at a time, as pods have come back to them", m.from.Name)
	step.Estimate, step.Disrupts = ops.EstimateDelete, true
	return m.newDrain().retire(step)
}

func (m move) soak() *Decision {
	if m.back || m.in.Drain.Soak == 0 {
		return nil
	}
	soak := time.Duration(m.in.Drain.Soak)
	step := line(ops.Soak, "soak", m.from.Name, "Soak for %s while %s can still take the pods back", txt.Brief(soak), m.from.Name)
	if in := m.in; in.SoakUntil.IsZero() {
		in.SoakUntil = m.seen.Now.Add(soak).UTC()
		d := storeIntent(in, *m.from, "soak", "%s", step.Title)
		d.Step.Estimate = 0
		return d
	}
	if step.Estimate = ops.Duration(m.in.SoakUntil.Sub(m.seen.Now)); step.Estimate <= 0 {
		return nil
	}
	return &Decision{Verb: Wait, Step: step, Stage: step.Key, Until: m.in.SoakUntil, Reason: "the soak to end"}
}

// hold pauses before the point of no return. The tags note that it has, so that a resume knows to continue.
func (m move) hold() *Decision {
	if m.back || m.in.Role != ops.Original || !m.in.Drain.Hold || m.seen.released {
		return nil
	}
	step := line(ops.Hold, "hold", m.from.Name, "Pause before %s is deleted, until you resume or roll back", m.from.Name)
	if m.seen.predicted {
		return &Decision{Verb: Wait, Step: step}
	}
	if in := m.in; !in.Held {
		in.Held = true
		return storeIntent(in, *m.from, "hold", "%s", step.Title)
	}
	state := "drained and still there"
	if m.seen.Kube == nil {
		state = "still there"
	}
	return blocked("A resume deletes it, and a rollback returns to it.", "paused as --hold-before-delete asks: pool %s is %s", m.from.Name, state)
}

// copyState updates the incoming pool's copy of the intent, which takes over once the outgoing pool is deleted.
func (m move) copyState() *Decision {
	if m.back || m.to == nil {
		return nil
	}
	if stored := intentOn(m.to); !hasAmendments(stored, m.in) {
		return storeIntent(withAmendments(stored, m.in), *m.to, "hand-over", "Copy the rotation's state to %s", m.to.Name)
	}
	return nil
}

func (m move) remove() *Decision {
	what := "pool"
	if m.in.Role == ops.Temporary && !m.back {
		what = "temporary pool"
	}
	step := line(ops.DeletePool, "delete", m.from.Name, "Delete %s %s", what, m.from.Name)
	step.Estimate, step.NoReturn = ops.EstimateDelete, m.in.Role == ops.Original && !m.back
	if lost := m.editsLostByRollback(); lost != nil {
		step.Title += ", with what someone has changed on it: " + strings.Join(lost, "; ")
	}
	if m.seen.Kube == nil {
		step.Title += ", without draining it"
		step.Disrupts = true
		return &Decision{Verb: Write, Step: step}
	}
	check := deletionGuard{step: step, opts: m.in.Drain, accept: m.in.Accept, memory: m.seen.Memory}
	if m.back && m.from.State.Broken() {
		// Machines that never joined are why akspool's own pool failed.
		check.accept = check.accept.With(ops.CheckUnjoined.ForAll())
	}
	return cmp.Or(check.ofPool(m.seen.Proof), &Decision{Verb: Write, Step: step})
}

// finish is the last write of every variant. Anything it left behind would be drift in the owner's Terraform.
func (m move) finish() *Decision {
	if m.from != nil {
		return nil
	}
	edits := props.Edits{props.Set(props.Tags, m.to.OwnTags())}
	title := "remove the rotation's tags"
	if scaler := m.finalSettings.Autoscaler; scaler != m.to.Autoscaler {
		edits = append(edits, scaler.Edits()...)
		title = fmt.Sprintf("set the autoscaler to %s and %s", scaler, title)
	}
	// Only a shorter form of the running version, such as 1.33, is restored. Any other would start an upgrade.
	if spelling := m.finalSettings.Version; spelling != m.to.Spec.Text(props.Version) && strings.HasPrefix(m.to.Version, spelling+".") {
		edits = append(edits, props.Set(props.Version, spelling))
	}
	d := update(line(ops.UpdatePool, "finish", m.to.Name, "Finish %s: %s", m.to.Name, title), ops.EstimateUpdate, edits...)
	d.Last, d.Step.Bookkeeping = true, len(edits) == 1
	return d
}
