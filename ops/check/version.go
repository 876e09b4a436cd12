package check

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// newNodes is the pool whose settings new or reimaged nodes get.
func (s *Subject) newNodes() ops.Pool { return *cmp.Or(s.created, s.To) }

// newVersion is the version of those nodes, perhaps without its patch.
func (s *Subject) newVersion() string {
	pool := s.newNodes()
	return cmp.Or(pool.Spec.Text(props.Version), pool.Version, s.Cluster.Version)
}

func (s *Subject) changesVersion() bool {
	return s.Plan.Reimage == ops.ReimageAll && !props.Version.Same(s.From.Spec, s.To.Spec)
}

// MaxSkew is how many minor versions a pool may be behind the control plane.
// https://learn.microsoft.com/azure/aks/upgrade-aks-control-plane
const MaxSkew = 3

func judgeVersion(s *Subject) []ops.Finding {
	version, plane := s.newNodes().Spec.Text(props.Version), s.Cluster.Version
	ours, theirs := ops.VersionParts(version), ops.VersionParts(plane)
	switch {
	case version == "":
		return nil // Azure uses the control plane's version
	case len(ours) < 2 || len(theirs) < 2:
		return []ops.Finding{unknown("", "not checked, because %q and the control plane's %q cannot be compared", version, plane)}
	case ops.OlderThan(plane, version):
		return []ops.Finding{Blocker("Upgrade the control plane first, with `az aks upgrade --control-plane-only`.", "version %s is newer than the control plane's %s", version, plane)}
	case theirs[1]-ours[1] > MaxSkew:
		f := OverridableBlocker("Give a later --kubernetes-version.", "version %s is %d minor versions behind the control plane's %s, and at most %d are allowed", version, theirs[1]-ours[1], plane, MaxSkew)
		if s.Plan.Upgrades() && !s.Change.Edits.Has(props.Version) { // a rollback or a snapshot decides the version
			f.Fix = ""
			return []ops.Finding{f}
		}
		return []ops.Finding{s.withOffer(f, "Use "+plane, props.Set(props.Version, plane))}
	}
	return nil
}

func judgeUpgrade(s *Subject) []ops.Finding {
	upgrades := facts.Upgrades.At(s.Facts, s.From.Name)
	version, offered := s.To.Spec.Text(props.Version), upgrades.Value.Versions
	matches := func(other string) bool { return ops.SameVersion(version, other) }
	if !upgrades.Known() || !ops.OlderThan(s.From.Version, version) || slices.ContainsFunc(offered, matches) {
		return nil
	}
	fix := "It offers no later version."
	if len(offered) > 0 {
		fix = "It offers " + txt.Enumerate(offered, 8) + "."
	}
	return []ops.Finding{OverridableBlocker(fix, "Azure does not offer %s for pool %s, which runs %s", version, s.From.Name, s.From.Version)}
}

func createsAtPatch(s *Subject) bool {
	return creates(s) && len(ops.VersionParts(s.created.Spec.Text(props.Version))) > 2 && !ops.OlderThan(s.Cluster.Version, s.newVersion())
}

// https://learn.microsoft.com/azure/aks/supported-kubernetes-versions
func judgePatch(s *Subject) []ops.Finding {
	version, offered := s.newVersion(), facts.PoolVersions.Get(s.Facts).Value
	switch {
	case len(offered) == 0:
		return []ops.Finding{unknown("", "not checked, because Azure lists no versions for new pools")}
	case slices.Contains(offered, version):
		return nil
	case version == s.Cluster.Version:
		return []ops.Finding{warning("If it does, upgrade the control plane first.", "Azure no longer lists %s, which the control plane runs, and may refuse a new pool at that version", version)}
	}
	f := OverridableBlocker("Give a --kubernetes-version that it lists: "+txt.Enumerate(offered, 8)+".", "Azure no longer creates pools at %s", version)
	if patch := ops.NewestPatch(offered, version, s.Cluster.Version); patch != "" && s.created.Spec.Has(props.SourceSnapshot) {
		f.Fix = "Use --kubernetes-version " + patch + ` --snapshot-id "", because the snapshot is of the removed patch.`
		f = s.withOffer(f, "Use "+patch+" with the latest image", props.Set(props.Version, patch), props.Unset(props.SourceSnapshot))
	} else if patch != "" {
		f.Fix = "Use --kubernetes-version " + patch + "."
		f = s.withOffer(f, "Use "+patch, props.Set(props.Version, patch))
	}
	return []ops.Finding{f}
}
