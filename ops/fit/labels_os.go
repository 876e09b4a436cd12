package fit

import (
	"cmp"
	"maps"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
)

const (
	releaseLabel = aksPrefix + "os-sku-effective"
	fipsLabel    = aksPrefix + "fips_enabled"
)

// osLabels are the labels that a pool's node image decides.
// https://learn.microsoft.com/azure/aks/use-labels
func osLabels(c ops.Cluster, p ops.Pool) map[string]string {
	version := cmp.Or(p.TargetVersion(), c.Version)
	sku := p.OSSKU(version)
	family := strings.TrimRight(sku, "0123456789")
	if p.Windows() {
		family = sku
	}
	labels := map[string]string{aksPrefix + "os-sku": family, aksPrefix + "os-sku-requested": sku, releaseLabel: p.OSRelease(version)}
	if p.Spec.Bool(props.FIPS) {
		labels[fipsLabel] = "true"
	}
	return labels
}

// setOSLabels turns the labels of a node of one pool into those of another's, and returns the keys that it had to guess. If the
// image is the same, the node knows better than the documentation.
func setOSLabels(labels map[string]string, c ops.Cluster, from, to ops.Pool) (unknown []string) {
	predicted := osLabels(c, to)
	if labels[releaseLabel] != "" && from.Name != "" && !ChangesOSLabels(c, from, to) {
		return nil
	}
	delete(labels, fipsLabel)
	maps.Copy(labels, predicted)
	// FIPS images follow Ubuntu's releases later than the others do.
	if predicted[fipsLabel] != "" && predicted[aksPrefix+"os-sku-requested"] == "Ubuntu" {
		return []string{releaseLabel}
	}
	return nil
}

// ChangesOSLabels reports whether the nodes get other labels when Azure reimages them for this change of their pool.
func ChangesOSLabels(c ops.Cluster, from, to ops.Pool) bool {
	return !maps.Equal(osLabels(c, from), osLabels(c, to))
}

// Reimaged is the node after Azure has reimaged it for a change of its pool.
func Reimaged(n *ops.Node, c ops.Cluster, from, to ops.Pool) *ops.Node {
	after := *n
	after.Labels = map[string]string{}
	maps.Copy(after.Labels, n.Labels)
	after.UnknownLabels = setOSLabels(after.Labels, c, from, to)
	return &after
}
