package change

import (
	"context"
	"slices"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ui/screen"
)

// upgradeRows offer the node image at once, and the versions when Azure has listed them.
func upgradeRows(f *form) []*row {
	image := ops.ImageOnlyFlag.Choice
	var upgrades ops.Reading[ops.Upgrades]
	status := "reading the versions…"
	target := &row{label: ops.ImageOnlyFlag.Row, base: image, text: image, choices: []string{image}, aside: func() string { return status }}
	if f.seed.Edits.Has(props.Version) {
		target.text = f.seed.Edits.Spec().Text(props.Version)
		target.choices = append(target.choices, target.text)
	}
	target.set = func(c *ops.Change, text string) error {
		if text != image {
			c.Edits = props.Edits{props.Set(props.Version, text)}
		}
		return nil
	}
	target.explain = func(text string) string {
		switch latest := upgrades.Value.LatestImage; {
		case text != image:
			return "Kubernetes " + f.pool.Version + " → " + text + ", with the latest image. AKS drains and replaces each node."
		case upgrades.Err != nil:
			return screen.Sentence(f.ctx.Reword(upgrades.Err.Error()))
		case latest == "":
			return "The latest node image, on the same Kubernetes version. AKS drains and replaces each node."
		case latest == f.pool.NodeImage():
			return "The pool has the latest image already: " + latest + "."
		default:
			return f.pool.NodeImage() + " → " + latest
		}
	}
	e, cluster, pool := f.ctx.Engine, f.cluster, f.pool.Name
	f.ctx.Go(f, func(ctx context.Context, post func(func())) {
		found, err := engine.Read(ctx, e, facts.Upgrades, cluster, pool).Result()
		post(func() {
			upgrades.Value, upgrades.Err, status = found, errs.From(err), ""
			switch {
			case err != nil:
				status = "versions unknown"
			case len(found.Versions) == 0:
				status = "no newer Kubernetes version"
			default:
				target.choices = append([]string{image}, found.Versions...)
			}
		})
	})
	snapshot := fieldRow(props.SourceSnapshot, "{}")
	snapshot.placeholder, snapshot.help = "none", "The resource ID of a pool snapshot, to take its version and its image instead."
	settings := f.settable(f.pool.Spec, nil, func(field *props.Field) bool { return slices.Contains(plan.UpgradeSettings, field) })
	return append([]*row{target, snapshot}, inSection("How Azure goes about it", settings...)...)
}
