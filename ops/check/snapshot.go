package check

import (
	"path"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
)

func usesSnapshot(s *Subject) bool {
	return (creates(s) || s.Plan.Upgrades() && s.Change.Edits.Has(props.SourceSnapshot)) && s.newNodes().Spec.Has(props.SourceSnapshot)
}

// https://learn.microsoft.com/azure/aks/node-pool-snapshot
func judgeSnapshot(s *Subject) []ops.Finding {
	pool := s.newNodes()
	id := pool.Spec.Text(props.SourceSnapshot)
	blocker := func(format string, args ...any) []ops.Finding {
		f := OverridableBlocker("Choose another snapshot.", format, args...)
		if creates(s) {
			f.Fix = `For the latest image instead, use --snapshot-id "".`
			f = s.withOffer(f, "Use the latest image", props.Unset(props.SourceSnapshot))
		}
		return []ops.Finding{f}
	}
	reading := facts.PoolSnapshot.At(s.Facts, id)
	snapshot := reading.Value
	if snapshot == nil && reading.Known() {
		return blocker("there is no snapshot %s", id)
	}
	// A pool that was made from the snapshot shows what it holds, even if the login may not read it.
	if user, found := seq.Find(s.Cluster.Pools, func(p ops.Pool) bool { return props.SourceSnapshot.Same(p.Spec, pool.Spec) }); snapshot == nil && found {
		snapshot = new(user.Snapshot())
	}
	if snapshot == nil {
		return nil
	}
	version := s.newVersion()
	var differences []string
	differ := func(differs bool, has, asked string) {
		if differs && has != "" {
			differences = append(differences, has+", not "+asked)
		}
	}
	fips := map[bool]string{true: "a FIPS image", false: "an image without FIPS"}
	differ(ops.SizeFamily(snapshot.Size) != ops.SizeFamily(pool.Size), "the VM family of "+snapshot.Size, "that of "+pool.Size)
	differ(!strings.EqualFold(snapshot.OS, pool.OS), snapshot.OS, pool.OS)
	differ(!strings.EqualFold(snapshot.OSSKU, pool.OSSKU(version)), snapshot.OSSKU, pool.OSSKU(version))
	differ(snapshot.FIPS != pool.Spec.Bool(props.FIPS), fips[snapshot.FIPS], fips[!snapshot.FIPS])
	differ(!s.Plan.Has(ops.UpgradeImage) && !ops.SameVersion(version, snapshot.Version), "Kubernetes "+snapshot.Version, version)
	switch release := func(image string) string { return image[strings.LastIndex(image, "-")+1:] }; {
	case len(differences) > 0:
		return blocker("snapshot %s is for %s", path.Base(id), strings.Join(differences, "; and for "))
	case !creates(s) && ops.OlderThan(release(snapshot.Image), release(s.From.NodeImage())):
		return blocker("the image of snapshot %s, %s, is older than the pool's %s", path.Base(id), snapshot.Image, s.From.NodeImage())
	}
	return nil
}
