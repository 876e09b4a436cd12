package plan

import (
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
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
	Needs:      podsAndSizes, requires: writable(noAutoUpgrade), build: (*draft).rollBackUpgrade,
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
