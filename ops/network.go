package ops

import (
	"cmp"
	"path"
	"strings"

	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// NetworkUsage is the address counts of a virtual network.
type NetworkUsage struct {
	ID      string
	Subnets []SubnetUsage
}

// Subnet looks one up by its ID. An empty ID means the one for the nodes in a network that AKS made.
func (n NetworkUsage) Subnet(id string) (SubnetUsage, error) {
	id = txt.Clean(cmp.Or(id, n.ID+"/subnets/aks-subnet"))
	usage, found := seq.Find(n.Subnets, func(s SubnetUsage) bool { return strings.EqualFold(s.ID, id) })
	switch {
	case !found:
		return SubnetUsage{}, errs.Errorf(errs.NotFound, "virtual network %s has no subnet %s", path.Base(n.ID), path.Base(id))
	case usage.Used < 0 || usage.Limit < 0:
		return SubnetUsage{}, errs.Errorf(errs.Remote, "Azure does not count the addresses of subnet %s", path.Base(id))
	}
	usage.ID = id
	return usage, nil
}
