package plan

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
)

var upgrade = &Operation{
	Kind: ops.Upgrade, Title: "Upgrade",
	Command: Command{
		Short:  "Upgrade a pool's Kubernetes version or node image",
		Detail: "A minor version, such as 1.33, stands for its newest patch. The surge and drain settings are stored in the pool.",
		Examples: []string{
			"shop-prod-weu apps --kubernetes-version 1.33", "shop-prod-weu apps --node-image-only",
			"shop-prod-weu apps --kubernetes-version 1.33.5 --max-surge 33% --node-soak-duration 5",
		},
	},
	Key:        Key{Key: "U", Form: "Upgrade", Help: "Upgrade the Kubernetes version or the node image."},
	Parameters: slices.Concat(upgradeTargets, ops.FieldParameters(UpgradeSettings...), noWait),
	OneOf:      upgradeTargets, Exclusive: [][2]ops.Parameter{{ops.FieldParameter(props.Version), ops.ImageOnlyFlag}},
	Needs: podsAndSizes, Effects: check.Effects{AlsoRetries: true},
	requires: writable(), build: (*draft).upgrade,
	validate: func(change ops.Change, pool ops.Pool, cluster ops.Cluster) *errs.Error {
		if ops.OlderThan(change.Edits.Spec().Text(props.Version), pool.Version) {
			return errs.Invalidf("`akspool rollback-upgrade` returns to the version before the last upgrade.", "pool %s runs %s, and Azure does not downgrade a pool", pool.Name, pool.Version)
		}
		if slices.Contains(change.Edits, props.Unset(props.SourceSnapshot)) { // usually an unset shell variable
			return errs.Invalidf("Without it, an upgrade takes the latest image.", "--snapshot-id needs a value")
		}
		return validEdit(change, pool, cluster)
	},
	reverse: (*reversal).undoUpgrade,
}

func (d *draft) canRollBackUpgrade() bool { return !autoUpgrades(d.Cluster) && !d.From.State.Broken() }

var upgradeTargets = []ops.Parameter{
	ops.FieldParameter(props.Version), ops.ImageOnlyFlag,
	ops.FieldParameter(props.SourceSnapshot).WithHelp("upgrade to the version and the node image of the pool snapshot with this resource ID"),
}

// UpgradeSettings say how Azure goes about reimaging a pool.
var UpgradeSettings = []*props.Field{props.MaxSurge, props.MaxUnavailable, props.UpgradeDrainTimeout, props.UpgradeSoak, props.Undrainable}

func (d *draft) upgrade() {
	pool, asked := *d.From, d.Change.Edits.Spec()
	settings := withImpliedEdits(pool, d.Change.Edits.Without(props.Version, props.SourceSnapshot))
	settings = effectiveEdits(pool.Spec, pool.Spec.With(settings...), settings)

	version, from := asked.Text(props.Version), asked.Text(props.SourceSnapshot)
	if from != "" {
		d.upgradeToSnapshot(from, version, settings)
	} else if version == "" {
		d.upgradeImage(facts.Upgrades.At(d.Facts, pool.Name).Value.LatestImage, "", settings)
	} else if version, known := d.resolveAlias(version); known {
		d.upgradeVersion(version, "", settings)
	}
}

// resolveAlias turns the minor version that the pool runs already into its newest patch, since Azure would upgrade nothing.
// https://learn.microsoft.com/rest/api/aks/agent-pools/create-or-update
func (d *draft) resolveAlias(version string) (_ string, known bool) {
	pool := d.From
	if version != ops.Minor(version) {
		return version, true
	}
	if version != ops.Minor(pool.Version) {
		if patch := ops.NewestPatch(facts.Upgrades.At(d.Facts, pool.Name).Value.Versions, version, d.Cluster.Version); patch != "" {
			d.Note("Azure takes the newest patch of %s, which is %s now.", version, patch)
		}
		return version, true
	}
	if pool.Version == d.Cluster.Version {
		return version, true
	}
	upgrades, known := required(d, facts.Upgrades, pool.Name, "Or give the exact patch.")
	patch := ops.NewestPatch(upgrades.Versions, version, d.Cluster.Version)
	if !ops.OlderThan(pool.Version, patch) {
		return version, known
	}
	d.Note("Azure would upgrade nothing for %[1]s, so akspool sends its newest patch, %[2]s. The pool's version is then spelled %[2]s.", version, patch)
	return patch, true
}

func (d *draft) upgradeVersion(version, snapshot string, settings props.Edits) {
	pool := *d.From
	runs := version == pool.Version || version == ops.Minor(pool.Version)
	if runs && !pool.State.Broken() {
		d.nothingToUpgrade(settings, "%s already runs %s", pool.Name, pool.Version)
		return
	}
	edits := append(props.Edits{props.Set(props.Version, version)}, settings...)
	if snapshot != "" {
		edits = append(edits, props.Set(props.SourceSnapshot, snapshot))
	} else if !runs {
		edits = d.withoutSnapshot(edits)
	}
	d.setResultingPool(pool.With(edits...))
	if step := (ops.Step{Kind: ops.UpdatePool, Edits: edits, NoReturn: !d.canRollBackUpgrade()}); runs {
		step.Estimate = ops.EstimateGrow
		d.step(step, "Retry the change that left %s %s, at %s", pool.Name, pool.State, pool.Version)
	} else {
		d.step(step, "Upgrade %s from %s to %s, node by node", pool.Name, pool.Version, version)
		d.reimageAll()
	}
}

// upgradeImage takes an empty image for the latest one, if that is not known.
func (d *draft) upgradeImage(image, snapshot string, settings props.Edits) {
	pool := *d.From
	if image != "" && image == pool.NodeImage() && !pool.State.Broken() {
		whose := "the latest"
		if snapshot != "" {
			whose = "the snapshot's"
		}
		d.nothingToUpgrade(settings, "%s already has %s node image, %s", pool.Name, whose, image)
		return
	}
	if len(settings) > 0 { // the request for a new image has no body
		d.step(ops.Step{Kind: ops.UpdatePool, Edits: settings, Estimate: ops.EstimateUpdate}, "Update %s in place: %s", pool.Name, settings.Labels())
	}
	if snapshot != "" {
		settings = append(slices.Clone(settings), props.Set(props.SourceSnapshot, snapshot))
	} else {
		settings = d.withoutSnapshot(slices.Clone(settings))
	}
	d.showImage(cmp.Or(image, "the latest"))
	d.setResultingPool(pool.With(settings...))
	d.step(ops.Step{Kind: ops.UpgradeImage, Resource: snapshot, NoReturn: !d.canRollBackUpgrade()}, "Upgrade the node image of %s, node by node", pool.Name)
	d.reimageAll()
}

// https://learn.microsoft.com/azure/aks/node-pool-snapshot#upgrading-a-node-pool-to-a-snapshot
func (d *draft) upgradeToSnapshot(id, version string, settings props.Edits) {
	snapshot, known := required(d, facts.PoolSnapshot, id, "")
	switch pool := d.From; {
	case !known:
	case snapshot == nil:
		d.refuse("`akspool snapshots` lists them.", "there is no snapshot %s", id)
	case ops.OlderThan(snapshot.Version, pool.Version):
		d.refuse("Rotate the pool to that snapshot instead.", "snapshot %s has %s, which is older than the %s of %s", snapshot.Name, snapshot.Version, pool.Version, pool.Name)
	case !ops.SameVersion(version, snapshot.Version):
		d.refuse("Leave out --kubernetes-version.", "snapshot %s has %s, not %s", snapshot.Name, snapshot.Version, version)
	case d.Change.ImageOnly || snapshot.Version == pool.Version:
		d.upgradeImage(snapshot.Image, id, settings)
	default:
		d.showImage(snapshot.Image)
		d.upgradeVersion(snapshot.Version, id, settings)
	}
}

func (d *draft) showImage(image string) {
	if image != d.From.NodeImage() {
		d.Plan.Diffs = append(d.Plan.Diffs, props.Diff{Field: props.Image.Path, Label: props.Image.Label, From: d.From.NodeImage(), To: image})
	}
}

func (d *draft) nothingToUpgrade(settings props.Edits, format string, args ...any) {
	d.Note("Nothing to do: "+format+".", args...)
	if len(settings) > 0 {
		d.Plan.Offers = append(d.Plan.Offers, d.OfferOther(ops.Update, "Change only the upgrade settings", settings...))
	}
}
