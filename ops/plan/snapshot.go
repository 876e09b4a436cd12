package plan

import (
	"regexp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// https://learn.microsoft.com/azure/aks/node-pool-snapshot
var createSnapshot = &Operation{
	Kind: ops.CreateSnapshot, Title: "Take a snapshot of",
	Command: Command{
		Group: SnapshotsGroup, Short: "Record a pool's version and node image as a pool snapshot",
		Detail:   "The snapshot is created in the cluster's resource group. add, rotate and upgrade take it with --snapshot-id.",
		Examples: []string{"shop-prod-weu apps --name apps-today"},
	},
	Key:        Key{Key: "B", Form: "Snapshot", Help: "Record the pool's version and node image as a pool snapshot."},
	Parameters: []ops.Parameter{ops.SnapshotFlag, snapshotTags}, OneOf: []ops.Parameter{ops.SnapshotFlag},
	requires: []precondition{notManagedByAKS, takesSnapshots, poolIdle}, build: (*draft).createSnapshot,
	validate: func(change ops.Change, _ ops.Pool, _ ops.Cluster) *errs.Error {
		if !snapshotName.MatchString(change.Snapshot) {
			return errs.Invalidf("", "the snapshot name %.80q must be up to 63 letters, digits, '-' or '_', with a letter or digit at each end", change.Snapshot)
		}
		return nil
	},
	reverse: func(r *reversal) {
		if r.now.Name == "" {
			r.nothingToDo("snapshot %s does not exist", r.Change.Snapshot)
			return
		}
		r.offerForSnapshot(ops.DeleteSnapshot, "Delete the snapshot")
	},
}

var tagSnapshot = &Operation{
	Kind: ops.TagSnapshot, Target: Snapshot, Title: "Tag snapshot",
	Command:    Command{Group: SnapshotsGroup, Short: "Replace the tags of a pool snapshot", Examples: []string{"shop-prod-weu apps-tested --tags stage=approved"}},
	Key:        Key{Key: "e", Label: "tags", Form: "Tag", Help: "Change the snapshot's tags."},
	Parameters: []ops.Parameter{snapshotTags}, OneOf: []ops.Parameter{snapshotTags}, build: (*draft).tagSnapshot,
	reverse: func(r *reversal) {
		if r.now.Name == "" {
			r.noWayBack("Take a new one with `akspool create-snapshot`.", "snapshot %s no longer exists", r.Change.Snapshot)
		} else if edits := r.restoring(r.pending(), r.was); len(edits) > 0 {
			r.offerForSnapshot(ops.TagSnapshot, "Restore the old tags", edits...)
		} else {
			r.nothingToDo("snapshot %s has the tags that it had before the run", r.now.Name)
		}
	},
}

var deleteSnapshot = &Operation{
	Kind: ops.DeleteSnapshot, Target: Snapshot, Title: "Delete snapshot",
	Command: Command{Group: SnapshotsGroup, Short: "Delete a pool snapshot", Examples: []string{"shop-prod-weu apps-tested"}},
	Key:     Key{Key: "D", Label: "delete", Help: "Delete the snapshot."},
	build:   (*draft).deleteSnapshot,
	reverse: func(r *reversal) {
		if r.State != ops.RunDone && r.now.Name != "" {
			r.nothingToDo("snapshot %s still exists", r.now.Name)
			return
		}
		r.noWayBack("`akspool create-snapshot` takes a new one, of the version and the image that a pool has now.", "Azure cannot restore the deleted snapshot %s", r.Change.Snapshot)
	},
}

var (
	snapshotTags = ops.FieldParameter(props.Tags).WithHelp("the snapshot's Azure tags as key=value")
	// https://learn.microsoft.com/rest/api/aks/snapshots/create-or-update
	snapshotName = regexp.MustCompile(`^[a-zA-Z0-9]([-_a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$`)
)

func takesSnapshots(p targetPool) *errs.Error {
	if p.Type == ops.VirtualMachines {
		return refused("", "pool %s is a VirtualMachines pool, and snapshots need scale sets", p.Name)
	}
	return notAvailabilitySet(p)
}

func (d *draft) createSnapshot() {
	pool, name := d.From, d.Change.Snapshot
	id := d.Cluster.ID.SnapshotID(name)
	existing, known := required(d, facts.PoolSnapshot, id, "")
	if existing != nil {
		d.refuse("Choose another name, or delete that snapshot first.", "resource group %s already has a snapshot %s, of %s", d.Cluster.ID.Group, name, existing.SourcePool())
	}
	if !known || existing != nil {
		return
	}
	d.Plan.Diffs = append([]props.Diff{snapshotDiff("", name)}, props.Diffs("{}", d.Change.Edits.Spec())...)
	d.step(ops.Step{Kind: ops.PutSnapshot, Resource: id, Edits: d.Change.Edits, Estimate: ops.EstimateUpdate},
		"Create snapshot %s, of %s with %s", name, pool.Version, pool.NodeImage())
	d.Note("The pool does not change. A snapshot holds its version and its image, and none of its data.")
}

func snapshotDiff(from, to string) props.Diff {
	return props.Diff{Field: "snapshot", Label: "Snapshot", From: from, To: to}
}

// ownSnapshot refuses another cluster's snapshot, so that the protection of that cluster also covers it.
func (d *draft) ownSnapshot() (_ ops.PoolSnapshot, found bool) {
	all, known := required(d, facts.PoolSnapshots, "", "")
	snapshot, err := ops.FindSnapshot(all, d.Change.Snapshot, d.Cluster.ID)
	switch {
	case !known:
	case err != nil:
		d.refuse(err.Fix, "%s", err.Message)
	case !snapshot.BelongsTo(d.Cluster.ID):
		d.refuse("Name that cluster or, if it is gone, use `az aks nodepool snapshot`.", "snapshot %s was taken of %s, in another cluster", snapshot.Name, snapshot.SourcePool())
	default:
		found = true
	}
	return snapshot, found
}

func (d *draft) tagSnapshot() {
	snapshot, found := d.ownSnapshot()
	if !found {
		return
	}
	old, asked := snapshot.Spec(), d.Change.Edits.Spec()
	diffs := props.Diffs(old, asked)
	if len(diffs) == 0 {
		d.Note("Nothing to do: %s already has these tags.", snapshot.Name)
		return
	}
	d.Plan.Diffs = diffs
	if lost := props.Tags.Lost(old, asked); len(lost) > 0 && d.Change.Undoes == nil {
		d.Report(d.LosesEntries("snapshot "+snapshot.Name, props.Tags, lost))
	}
	d.step(ops.Step{Kind: ops.PatchSnapshot, Resource: snapshot.ID, Edits: d.Change.Edits, Estimate: ops.EstimateUpdate}, "Replace the tags of snapshot %s", snapshot.Name)
}

func (d *draft) deleteSnapshot() {
	snapshot, found := d.ownSnapshot()
	if !found {
		return
	}
	d.Plan.Diffs, d.Plan.TypeToConfirm = []props.Diff{snapshotDiff(snapshot.Group+"/"+snapshot.Name, "")}, snapshot.Name
	d.step(ops.Step{Kind: ops.RemoveSnapshot, Resource: snapshot.ID, NoReturn: true, Estimate: ops.EstimateUpdate}, "Delete snapshot %s, which was taken of %s", snapshot.Name, snapshot.SourcePool())
	for _, p := range d.Cluster.Pools {
		if strings.EqualFold(p.Spec.Text(props.SourceSnapshot), snapshot.ID) {
			d.Note("Pool %s was made from it, and can then no longer be rotated or copied with that image.", p.Name)
		}
	}
	d.Note("Pools of other clusters may use it too. akspool does not look for them.")
}

func (r *reversal) offerForSnapshot(kind ops.ChangeKind, label string, edits ...props.Edit) {
	change := r.offer(kind, label, edits...)
	change.Pool, change.Snapshot = "", r.Change.Snapshot
}

// findSnapshot puts the snapshot in the place of the pool.
func (r *reversal) findSnapshot(set *facts.Set) {
	var all []ops.PoolSnapshot
	if failed := set.Track(func() { all = facts.PoolSnapshots.Get(set).Value }).Failed(); len(failed) > 0 {
		r.notNow(failed[0].Err.Fix, "%s", failed[0])
	}
	own := seq.Filter(all, func(s ops.PoolSnapshot) bool { return s.BelongsTo(r.cluster.ID) })
	snapshot, _ := ops.FindSnapshot(own, r.Change.Snapshot, r.cluster.ID)
	r.now = ops.NewPool(r.cluster.ID, snapshot.Name, snapshot.Spec())
}

// withSnapshotSettings gives a new pool the settings of the snapshot that the operator names, where none are typed, as az does.
func (d *draft) withSnapshotSettings(change ops.Change) ops.Change {
	id := change.Edits.Spec().Text(props.SourceSnapshot)
	if id == "" {
		return change
	}
	var snapshot *ops.PoolSnapshot
	d.Facts.Track(func() { snapshot = facts.PoolSnapshot.At(d.Facts, id).Value }) // the snapshot check reports a miss
	if snapshot == nil {
		return change
	}
	for _, e := range snapshot.Settings() {
		hasModel := d.From != nil || change.Like != ""
		if f := props.FieldAt(e.Path); !change.Edits.Has(f) && (f != props.VMSize || !hasModel) {
			change.Edits = append(slices.Clone(change.Edits), e)
		}
	}
	return change
}
