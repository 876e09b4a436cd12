package plan

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
)

var add = &Operation{
	Kind: ops.Add, Target: NewPool, Title: "Add pool",
	Command: Command{
		Short: "Add a pool", Detail: "A list is comma-separated, or a repeated flag.",
		Examples: []string{
			"shop-prod-weu memory --node-vm-size Standard_E4s_v5 --node-count 2 --zones 1,2",
			"shop-prod-weu apps2 --like apps --labels team=search",
			"shop-prod-weu mixed --vm-sizes D2s_v5=2,D4s_v5=1",
			"shop-prod-weu egress --mode Gateway --gateway-prefix-size 30 --node-count 2",
		},
	},
	Key:        Key{Key: "n", Name: "new", Label: "new", Form: "Add", Help: "Add a pool."},
	Parameters: slices.Concat([]ops.Parameter{ops.LikeFlag}, ops.FieldParameters(props.Fields...), noWait),
	Needs:      podsAndSizes, Effects: check.Effects{SetsCount: true}, Checks: []ops.Check{check.Leftover},
	requires: []precondition{takesAnotherPool, nameNotReserved, clusterIdle}, validate: validNewPool, build: (*draft).add,
	reverse: (*reversal).deleteAgain,
}

// nameNotReserved refuses a name that an unfinished rotation needs for a pool.
func nameNotReserved(p targetPool) *errs.Error {
	if r, found := p.cluster.RotationOf(p.name); found && p.name != "" && p.Name == "" {
		return finishFirst(p, r)
	}
	return nil
}

func validNewPool(change ops.Change, existing ops.Pool, cluster ops.Cluster) *errs.Error {
	pool := PoolToAdd(change, cluster)
	if existing.Name != "" {
		return errs.Invalidf("Choose another name.", "cluster %s already has a pool %s", cluster.ID.Name, pool.Name)
	}
	return cmp.Or(validName(change.Pool, pool), validCount(change, pool), brokenRule(nil, pool, cluster), validSpot(change, pool))
}

func (d *draft) add() {
	pool := d.withCatalogueSpelling(PoolToAdd(d.withSnapshotSettings(d.Change), d.Cluster))
	d.Plan.Diffs = append(d.Plan.Diffs, nameDiff("", pool.Name))
	d.setResultingPool(withSpotLabelAndTaint(pool))
	for i := range d.Plan.Diffs {
		d.Plan.Diffs[i].From = ""
	}
	d.step(ops.Step{Kind: ops.CreatePool, Spec: pool.Spec, Estimate: pool.CreateEstimate()}, "Create pool %s: %s", pool.Name, pool.DescribeSizes())
	d.noteAutoscaleProfiles()
	if pool.Count > 0 {
		d.awaitNodes()
		d.noteCapacity()
	}
	if like, exists := d.Cluster.Pool(d.Change.Like); exists {
		d.noteClone(like)
	}
}

// deleteAgain takes every setting as one that the change has made, as the deletion would lose whatever others have changed.
func (r *reversal) deleteAgain() {
	if r.now.Name == "" {
		r.nothingToDo("pool %s does not exist", r.Change.Pool)
		return
	}
	_, planned, _ := props.Sides(r.Diffs)
	if r.set = r.now.Spec.With(planned...); r.State == ops.RunDone && r.After != "" {
		r.set = r.After
	}
	r.Diffs = seq.Map(props.Diffs("{}", r.set), func(d props.Diff) props.Diff { return props.Diff{Field: d.Field, To: d.To} })
	r.offer(ops.Delete, "Delete "+r.now.Name)
}

const nameField = "name"

func nameDiff(from, to string) props.Diff {
	return props.Diff{Field: nameField, Label: "Name", From: from, To: to}
}

func (d *draft) noteClone(model ops.Pool) {
	d.Note("Every other setting of %s is copied, except preview-only ones, which the stable API does not show.", model.Name)
	if model.Type != d.To.Type {
		d.Note("%s is of type %s, but the new pool is of type %s.", model.Name, model.Type, d.To.Type)
	}
	if d.To.Spec.Has(props.SourceSnapshot) && !d.Change.Edits.Has(props.SourceSnapshot) {
		d.Note(`The new nodes get the image in the snapshot that %s was created from. For the latest image, use --snapshot-id "".`, model.Name)
	}
}

// defaultCount is the same as az's default.
const defaultCount = 3

// modelOf is what an added pool starts from.
func modelOf(change ops.Change, cluster ops.Cluster) props.Spec {
	if change.Body != "" {
		return change.Body
	}
	like, exists := cluster.Pool(change.Like)
	asked := change.Edits.Spec()
	needsScaleSet := change.Edits.HasAny(props.VMSize, props.Count, props.Zones, props.Priority, props.OSType, props.SourceSnapshot, props.MinCount, props.MaxCount)
	if wanted := asked.Text(props.Backing); like.Type == ops.VirtualMachines && (wanted == string(like.Type) || wanted == "" && !needsScaleSet) {
		return like.Clone().With(props.Set(props.Count, like.Count))
	}
	if exists {
		return like.Clone().With(props.Edit{Path: "virtualMachinesProfile"},
			props.Set(props.Backing, ops.ScaleSet), props.Set(props.VMSize, like.Size), props.Set(props.Count, like.Count))
	}
	spec := props.Edits{
		props.Set(props.Backing, ops.ScaleSet), props.Set(props.Mode, "User"), props.Set(props.OSType, "Linux"), props.Set(props.Count, defaultCount),
	}.Spec()
	systems := slices.DeleteFunc(slices.Clone(cluster.Pools), func(p ops.Pool) bool { return !p.System() })
	if len(systems) == 0 {
		return spec
	}
	// By default Azure uses the subnets of whichever pool comes first.
	system := slices.MinFunc(systems, func(a, b ops.Pool) int { return cmp.Compare(a.Name, b.Name) })
	return spec.With(props.Set(props.VMSize, system.Size), system.Spec.Value(props.Subnet), system.Spec.Value(props.PodSubnet), system.Spec.Value(props.PodIPMode))
}

// PoolToAdd is the pool that a change would add, valid or not.
func PoolToAdd(change ops.Change, cluster ops.Cluster) ops.Pool {
	model := ops.NewPool(cluster.ID, strings.ToLower(change.Pool), modelOf(change, cluster))
	pool := model.With(withImpliedEdits(model, change.Edits)...)
	if scaler := pool.Autoscaler; scaler.On && !change.Edits.Has(props.Count) {
		pool = pool.With(props.Set(props.Count, scaler.Min))
	} else if pool.Gateway() && !change.Edits.Has(props.Count) {
		pool = pool.With(props.Set(props.Count, min(pool.Count, pool.GatewayNodes())))
	}
	if change.Edits.HasAny(profileFields...) && !change.Edits.Has(props.Backing) {
		pool = pool.With(props.Set(props.Backing, ops.VirtualMachines))
	}
	if pool.Type == ops.VirtualMachines {
		pool = withProfiles(pool, change.Edits)
	}
	pool.Spec = pool.Clone()
	return pool
}
