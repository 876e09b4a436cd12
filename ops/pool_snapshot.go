package ops

import (
	"path"
	"slices"
	"strings"

	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// PoolSnapshot is a record of a pool's node image and Kubernetes version, which other pools can be given.
// https://learn.microsoft.com/azure/aks/node-pool-snapshot
type PoolSnapshot struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Group    string            `json:"resourceGroup"`
	Location string            `json:"location"`
	Source   string            `json:"sourceResourceId"` // the pool that it was taken of
	Version  string            `json:"kubernetesVersion"`
	Image    string            `json:"nodeImageVersion"`
	OS       string            `json:"osType"`
	OSSKU    string            `json:"osSku"`
	Size     string            `json:"vmSize"`
	FIPS     bool              `json:"enableFIPS"`
	Tags     map[string]string `json:"tags"`
}

// SnapshotID is the ID of a snapshot in the cluster's resource group.
func (id ClusterID) SnapshotID(name string) string {
	return string(id.GroupScope(id.Group)) + "/providers/Microsoft.ContainerService/snapshots/" + name
}

// Snapshot is what a snapshot of the pool would hold.
func (p Pool) Snapshot() PoolSnapshot {
	return PoolSnapshot{Source: p.ID(), Version: p.Version, Image: p.NodeImage(), OS: p.OS, OSSKU: p.OSSKU(p.Version), Size: p.Size, FIPS: p.Spec.Bool(props.FIPS)}
}

// Settings are those that a pool must have to use the snapshot. Of the VM size, only the family has to match.
func (s PoolSnapshot) Settings() props.Edits {
	return seq.Filter(props.Edits{
		props.Set(props.VMSize, s.Size), props.Set(props.OSType, s.OS), props.Set(props.OSSKU, s.OSSKU), props.Set(props.FIPS, s.FIPS), props.Set(props.Version, s.Version),
	}, func(e props.Edit) bool { return e.JSON != `""` })
}

// Spec has what can be changed of a snapshot, which is its tags.
func (s PoolSnapshot) Spec() props.Spec { return props.Edits{props.Set(props.Tags, s.Tags)}.Spec() }

// SourcePool is CLUSTER/POOL.
func (s PoolSnapshot) SourcePool() string {
	return path.Base(path.Dir(path.Dir(s.Source))) + "/" + path.Base(s.Source)
}

// BelongsTo reports whether the snapshot was taken of one of the cluster's pools.
func (s PoolSnapshot) BelongsTo(id ClusterID) bool {
	return strings.EqualFold(path.Dir(path.Dir(s.Source)), id.String())
}

// FindSnapshot looks a snapshot up by its name, GROUP/NAME or resource ID. Of several with one name, it takes the cluster's own.
func FindSnapshot(all []PoolSnapshot, reference string, cluster ClusterID) (PoolSnapshot, *errs.Error) {
	found := seq.Filter(all, func(s PoolSnapshot) bool {
		return slices.ContainsFunc([]string{s.Name, s.Group + "/" + s.Name, s.ID}, func(name string) bool { return strings.EqualFold(name, reference) })
	})
	if own := seq.Filter(found, func(s PoolSnapshot) bool { return s.BelongsTo(cluster) }); len(own) > 0 {
		found = own
	}
	switch len(found) {
	case 0:
		names := seq.Map(all, func(s PoolSnapshot) string { return s.Name })
		return PoolSnapshot{}, errs.Errorf(errs.Invalid, "the subscription has no pool snapshot %.200q", reference).WithFix("%s", txt.Suggest(reference, names))
	case 1:
		return found[0], nil
	}
	return PoolSnapshot{}, errs.Errorf(errs.Invalid, "%d snapshots are named %s", len(found), reference).WithFix("Write it as GROUP/NAME, such as %s/%s.", found[0].Group, found[0].Name)
}

// SizeFamily is the letter of a VM size's family, such as D or N.
func SizeFamily(size string) string {
	name := strings.TrimPrefix(strings.ToUpper(size), "STANDARD_")
	return name[:min(1, len(name))]
}
