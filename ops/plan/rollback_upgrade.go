package plan

import (
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// https://learn.microsoft.com/azure/aks/roll-back-node-pool-version
var rollbackUpgrade = &Operation{
	Kind: ops.RollbackUpgrade, Title: "Roll back the last upgrade of",
	Command: Command{
		Group: RecoverGroup, Aliases: []string{"rollback"}, Short: "Return a pool to the version and the node image that it had before its last upgrade",
		Detail:   "Azure allows this once, for seven days after the upgrade. To undo an unfinished rotation, use `akspool rotation rollback`.",
		Examples: []string{"shop-prod-weu apps"},
	},
	Key:        Key{Key: "V", Help: "Return to the version and the node image from before the last upgrade."},
	Parameters: noWait,
	Needs:      podsAndSizes, requires: writable(noAutoUpgrade), build: (*draft).rollBackUpgrade, reverse: (*reversal).upgradeAgain,
}

const rollbackWindow = 7 * 24 * time.Hour

func autoUpgrades(c ops.Cluster) bool {
	return c.UpgradeChannel != "" && !strings.EqualFold(c.UpgradeChannel, "none")
}

func noAutoUpgrade(p targetPool) *errs.Error {
	if c := p.cluster; autoUpgrades(c) {
		return refused("Switch it off with `az aks update --auto-upgrade-channel none`.",
			"cluster %s has the automatic upgrade channel %s, and Azure rolls no pool back while that is on", c.ID.Name, c.UpgradeChannel)
	}
	return nil
}

func (d *draft) rollBackUpgrade() {
	pool := *d.From
	upgrades, known := required(d, facts.Upgrades, pool.Name, "")
	if !known {
		return
	}
	const otherwise = "`akspool rotate --kubernetes-version` replaces the pool with one of an older version."
	if len(upgrades.Earlier) == 0 {
		d.refuse(otherwise, "Azure lists no earlier version of pool %s: it keeps one for seven days after an upgrade", pool.Name)
		return
	}
	earlier := upgrades.Earlier[0]
	distribution := func(image string) string { return strings.Split(image, "-")[0] }
	switch age := d.Facts.Now.Sub(earlier.Until); {
	case earlier.Version == pool.Version && earlier.Image == pool.NodeImage() && !pool.State.Broken():
		d.Note("Nothing to do: %s already runs %s with %s.", pool.Name, earlier.Version, earlier.Image)
		return
	case !earlier.Until.IsZero() && age > rollbackWindow:
		d.refuse(otherwise, "pool %s last ran %s %s ago, and Azure rolls back only within seven days", pool.Name, earlier.Version, txt.Brief(age))
		return
	case distribution(earlier.Image) != distribution(pool.NodeImage()):
		d.refuse("Change the OS SKU back with `akspool update --os-sku`.", "the earlier image of %s, %s, is of another OS SKU, and a rollback does not change that", pool.Name, earlier.Image)
		return
	}
	edits := d.withoutSnapshot(props.Edits{props.Set(props.Version, earlier.Version), props.Set(props.Image, earlier.Image)})
	d.setResultingPool(pool.With(edits...))
	d.showImage(earlier.Image)
	from, to := pool.Version, earlier.Version
	if from == to {
		from, to = pool.NodeImage(), earlier.Image
	}
	d.step(ops.Step{Kind: ops.UpdatePool, Edits: edits}, "Roll %s back from %s to %s, node by node", pool.Name, from, to)
	d.reimageAll()
	d.Note("The nodes lose the security fixes of the newer version, and Azure does not roll back twice in a row.")
	if channel := d.Cluster.NodeOSChannel; channel != "" && !slices.Contains([]string{"none", "unmanaged"}, strings.ToLower(channel)) {
		d.Note("The node OS upgrade channel is %s, so the earlier image may not be restored.", channel)
	}
}

// hasOldNodes reports whether the pool has the version that it had before the change or, if that stayed, the image.
func (r *reversal) hasOldNodes() bool {
	if r.changed(props.Version) {
		return ops.SameVersion(r.oldVersion(), r.now.Version) && ops.SameVersion(r.oldVersion(), r.now.Spec.Text(props.Version))
	}
	return !r.changed(props.Image) || r.was.Text(props.Image) == r.now.NodeImage()
}

func (r *reversal) oldVersion() string { return ops.NewPool(r.cluster.ID, "", r.was).Version }

// undoUpgrade restores the nodes first, and in a second undo the settings that the upgrade has stored.
func (r *reversal) undoUpgrade() {
	settings := seq.Filter(r.pending(), func(s props.Setting) bool { return slices.Contains(UpgradeSettings, s.Field) })
	switch {
	case !r.exists():
	case r.hasOldNodes():
		r.restoreSettings(settings)
	default:
		r.offer(ops.RollbackUpgrade, "Roll back within seven days, which reimages the nodes again")
		r.Diffs = seq.Filter(r.Diffs, func(d props.Diff) bool { return !slices.Contains(UpgradeSettings, props.FieldAt(d.Field)) })
		if len(settings) > 0 {
			r.note("A rollback keeps the upgrade settings that the run stored. Undo the same run again to put them back.")
		}
	}
}

// verifyRollback refuses a rollback that would lead to other nodes than the run found. The operation knows Azure's other rules.
func (r *reversal) verifyRollback(set *facts.Set) {
	if r.way.Change.Kind != ops.RollbackUpgrade {
		return
	}
	earlier := facts.Upgrades.At(set, r.now.Name).Value.Earlier
	if len(earlier) == 0 || ops.SameVersion(earlier[0].Version, r.oldVersion()) && (!r.was.Has(props.Image) || earlier[0].Image == r.was.Text(props.Image)) {
		return
	}
	r.way = nil
	closest := "A pool snapshot of the old image, if there is one, can be given to `akspool rotate`."
	if offers := rotationToVersion(r.now, r.oldVersion()); len(offers) > 0 {
		r.way, closest = &offers[0], "A rotation replaces the pool with one of the old version, with the latest image."
	}
	r.noWayBack(closest, "pool %s has been upgraded again since: it ran %s and now runs %s, and Azure rolls back only the last upgrade, to %s", r.now.Name,
		strings.TrimSpace(r.oldVersion()+" "+r.was.Text(props.Image)), r.now.Version+" "+r.now.NodeImage(), earlier[0].Version+" "+earlier[0].Image)
}

// rotationToVersion offers a rotation, if the version is older than the pool's.
func rotationToVersion(pool ops.Pool, version string) []ops.Offer {
	if !ops.OlderThan(version, pool.Version) {
		return nil
	}
	return []ops.Offer{{Label: "Rotate to new nodes at " + version,
		Change: ops.Change{Kind: ops.Rotate, Cluster: pool.Cluster, Pool: pool.Name, Edits: props.Edits{props.Set(props.Version, version)}}}}
}

func (r *reversal) upgradeAgain() {
	switch version := r.oldVersion(); {
	case !r.exists():
	case r.hasOldNodes():
		r.nothingToDo("%s runs what it ran before the rollback", r.now.Name)
	case ops.OlderThan(version, r.now.Version):
		r.noWayBack("`akspool rotate --kubernetes-version` replaces the pool with one of an older version.",
			"pool %s has been upgraded to %s since, and Azure does not downgrade it to %s", r.now.Name, r.now.Version, version)
	case ops.SameVersion(version, r.set.Text(props.Version)):
		r.offer(ops.Upgrade, "Upgrade the node image again").ImageOnly = true
		r.note("Azure gives the nodes the latest image, which may be newer than %s.", r.was.Text(props.Image))
	default:
		r.offer(ops.Upgrade, "Upgrade again", r.was.Value(props.Version))
	}
}
