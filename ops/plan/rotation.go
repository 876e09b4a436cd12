package plan

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rotate"
)

var rotation = &Operation{
	Kind: ops.Rotate, Title: "Rotate",
	Command: Command{
		Short: "Replace a pool, to change what Azure cannot change in place",
		Detail: `Pods move to new nodes as their disruption budgets allow. The pool keeps its name by using a
temporary pool, unless --new-name is given. Ctrl+C pauses at a safe step.`,
		Examples: []string{
			"shop-prod-weu apps --node-vm-size Standard_D8s_v5",
			"shop-prod-weu apps --os-sku AzureLinux --new-name apps2 --surge 2 --soak 10m",
			"shop-prod-weu apps --max-pods 50 --batch auto --hold-before-delete",
			"shop-prod-weu apps --max-pods 50 --export terraform",
		},
	},
	Key: Key{Key: "r", Label: "rotate", Form: "Rotate", Help: "Replace the pool, to change its VM size or another fixed field."},
	Parameters: append([]ops.Parameter{
		ops.TempNameFlag, ops.NewNameFlag, ops.KeepTempFlag, ops.SurgeFlag, ops.BatchFlag, ops.TimeoutFlag, ops.SoakFlag, ops.HoldFlag, ops.NoDrainFlag,
	}, ops.FieldParameters(changeableFields...)...),
	Exclusive: [][2]ops.Parameter{{ops.TempNameFlag, ops.NewNameFlag}},
	Needs:     podsAndSizes, Effects: check.Effects{SetsCount: true}, Checks: []ops.Check{check.InPlace, check.Leftover},
	requires: writable(isScaleSet, notGateway, takesAnotherPool), validate: validRotation, build: (*draft).rotate, reverse: (*reversal).rotateBack,
}

func isScaleSet(p targetPool) *errs.Error {
	if p.Type == ops.VirtualMachines {
		return refused("Change its sizes in place with `akspool scale-profiles`, or add a scale set pool and delete this one.",
			"pool %s is a VirtualMachines pool, and a rotation needs scale sets", p.Name)
	}
	return notAvailabilitySet(p)
}

// https://learn.microsoft.com/azure/aks/configure-static-egress-gateway
func notGateway(p targetPool) *errs.Error {
	if p.Gateway() {
		return refused("Add another Gateway pool, name it in each StaticGatewayConfiguration, and then delete this one.",
			"pool %s is a Gateway pool: its StaticGatewayConfigurations name it, so a replacement would carry no egress traffic", p.Name)
	}
	return nil
}

func validRotation(change ops.Change, pool ops.Pool, cluster ops.Cluster) *errs.Error {
	after := pool.With(withImpliedEdits(pool, change.Edits)...)
	after = after.With(props.Set(props.Count, max(after.Count, after.Autoscaler.Min)))
	switch {
	case change.NewName != "" && (change.TempName != "" || change.KeepTemp):
		return errs.Invalidf("Leave one of them out.", "a rotation to a new name has no temporary pool")
	case strings.EqualFold(cmp.Or(change.NewName, change.TempName), pool.Name):
		return errs.Invalidf("Choose another name.", "the new pool exists at the same time as %s, so it cannot have the same name", pool.Name)
	}
	for _, name := range []string{change.TempName, cmp.Or(change.NewName, pool.Name)} {
		if err := validName(name, after); name != "" && err != nil {
			return err
		}
	}
	return cmp.Or(validCount(change, pool.With(withImpliedEdits(pool, change.Edits)...)), brokenRule(&pool, after, cluster), validSpot(change, after))
}

func (d *draft) rotate() {
	pool := *d.From
	asked := withImpliedEdits(pool, d.withSnapshotSettings(d.Change).Edits)
	after := withSpotLabelAndTaint(d.withCatalogueSpelling(pool.With(asked...)))
	request := rotate.Request{Goal: ops.KeepName, Pool: pool, Via: cmp.Or(d.Change.NewName, d.Change.TempName, d.Cluster.FreeName(after, "tmp"))}
	if d.Change.NewName != "" {
		request.Goal = ops.NewName
	}
	renamed := request.Goal == ops.NewName || d.Change.KeepTemp
	if len(asked) > 0 && len(effectiveEdits(pool.Spec, after.Spec, asked)) == 0 && !renamed && !pool.State.Broken() {
		d.Note("Nothing to do: %s already has these settings. To replace its nodes anyway, rotate it without any field.", pool.Name)
		return
	}
	after = d.rightSized(after)
	clone := ops.NewPool(pool.Cluster, pool.Name, after.Clone())
	request.Edits = effectiveEdits(pool.Clone(), clone.Spec, asked.Without(props.Count).Without(autoscalerFields...))
	request.Count, request.Autoscaler = after.Count, after.Autoscaler
	if renamed {
		after.Name = request.Via
		d.Plan.Diffs = append(d.Plan.Diffs, nameDiff(pool.Name, after.Name))
	}
	d.Plan.Diffs = append(d.Plan.Diffs, props.Diffs(pool.Spec, after.Spec)...)
	d.To = &after
	d.planIntent(d.begin(request))

	if len(d.Moves) > 1 && !d.Change.Drain.None {
		d.Note("Every pod moves twice: to %s, then to the new %s. With --new-name each moves once.", request.Via, pool.Name)
	}
	d.noteClone(pool)
	d.noteCapacity()
	if !renamed && !pool.State.Broken() && !d.Change.Edits.Has(props.Count) {
		d.offerReimage(request.Edits)
	}
}

// offerReimage offers the update that would reach the same settings without a second pool, if there is one.
func (d *draft) offerReimage(edits props.Edits) {
	after := d.From.With(edits...)
	if !edits.Has(props.Version) && len(d.needingRotation(edits, after)) == 0 && slices.ContainsFunc(edits, ofNodes) {
		d.Plan.Offers = append(d.Plan.Offers, d.OfferOther(ops.Update, "Change it in place, which needs no second pool", d.Change.Edits...))
	}
}

func (d *draft) begin(r rotate.Request) ops.Intent {
	r.KeepTemp, r.Drain, r.Accept, r.Now = d.Change.KeepTemp, d.Change.Drain, d.Change.Accept, d.Facts.Now
	return rotate.Begin(r)
}

// planIntent takes the steps from the code that will run them.
func (d *draft) planIntent(in ops.Intent) {
	outline := rotate.Preview(in, d.Cluster, d.Kube(), d.Facts.Now)
	d.Intent, d.Plan.Intent = &in, &in
	d.Plan.Steps = append(d.Plan.Steps, outline.Steps...)
	d.States, d.Moves = outline.States, outline.Moves
	for _, m := range d.Moves {
		if m.To != nil {
			*m.To = withSpotLabelAndTaint(*m.To)
		}
	}
	if d.Blocked, d.BlockNeeds = outline.Blocked, outline.Needs; d.Blocked != nil && len(outline.Steps) == 0 {
		d.RunAlone(check.Course)
	}
	if d.Plan.Has(ops.Hold) && in.Drain.Surge > 0 && in.Via != "" {
		d.Note("--surge deletes the machines of %s as they are drained, so a rollback from the hold has to create new ones.", in.Pool)
	}
	if d.Plan.Has(ops.DeletePool) {
		d.Plan.TypeToConfirm = in.Pool
	}
}

func (d *draft) rollBack() *ops.Offer {
	if r, begun := d.Cluster.RotationOf(d.Intent.Pool); begun && !r.CanRollBack() || d.Intent.Direction == ops.Back || d.Intent.Goal == ops.RestartAutoscaler {
		return nil
	}
	return new(d.OfferOther(ops.Rollback, "Roll back at any time before "+d.Intent.Pool+" is deleted"))
}
