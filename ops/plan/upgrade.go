package plan

import (
	"cmp"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/txt"
)

var upgrade = &Operation{
	Kind: ops.Upgrade, Title: "Upgrade",
	Command: Command{
		Short:    "Upgrade a pool's Kubernetes version or node image",
		Examples: []string{"shop-prod-weu apps --kubernetes-version 1.33", "shop-prod-weu apps --node-image-only"},
	},
	Key:        Key{Key: "U", Form: "Upgrade", Help: "Upgrade the Kubernetes version or the node image."},
	Parameters: versionOrImage[:], OneOf: versionOrImage[:], Exclusive: [][2]ops.Parameter{versionOrImage},
	Needs: podsAndSizes, Effects: check.Effects{ReimagesNodes: true, AlsoRetries: true},
	requires: writable(), build: (*draft).upgrade,
	validate: func(change ops.Change, pool ops.Pool, cluster ops.Cluster) *errs.Error {
		if ops.OlderThan(pool.Spec.With(change.Edits...).Text(props.Version), pool.Version) {
			return invalid("", "pool %s runs %s, and Azure does not downgrade a pool", pool.Name, pool.Version)
		}
		return validEdit(change, pool, cluster)
	},
}

var versionOrImage = [2]ops.Parameter{ops.FieldParameter(props.Version), ops.ImageOnlyFlag}

func (d *draft) upgrade() {
	pool := *d.From
	surge := pool.UpgradeSurge()
	step := ops.Step{Disrupts: true, NoReturn: true, Estimate: ops.EstimateReimage * ops.Duration(1+(pool.Count-1)/max(surge, 1))}
	version, latest := d.Change.Edits.Spec().Text(props.Version), facts.Upgrades.At(d.Facts, pool.Name).Value.LatestImage
	switch {
	case version != "" && !pool.State.Broken() && (version == pool.Version || version == pool.Spec.Text(props.Version)):
		d.Note("Nothing to do: %s already runs %s.", pool.Name, pool.Version)
		return
	case version != "":
		step.Kind, step.Edits = ops.UpdatePool, props.Edits{props.Set(props.Version, version)}
		d.step(step, "Upgrade %s from %s to %s, node by node", pool.Name, pool.Version, version)
	case latest != "" && latest == pool.NodeImage() && !pool.State.Broken():
		d.Note("Nothing to do: %s already has the latest node image, %s.", pool.Name, latest)
		return
	default:
		step.Kind = ops.UpgradeImage
		d.Plan.Diffs = append(d.Plan.Diffs, props.Diff{Field: props.Image.Path, Label: props.Image.Label, From: pool.NodeImage(), To: cmp.Or(latest, "the latest")})
		d.step(step, "Upgrade the node image of %s, node by node", pool.Name)
	}
	d.States = append(d.States, ops.WithPool(d.Cluster.Pools, pool.Grown(surge)))
	d.setResultingPool(pool.With(step.Edits...))
	d.Note("Azure drains and reimages every node, with %s meanwhile.", txt.Plural(surge, "extra node"))
}
