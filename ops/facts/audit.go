package facts

import (
	"path"

	"akspool/ops"
)

// Releases are the Kubernetes versions that AKS offers in the cluster's region, oldest first.
var Releases = declare(Source[[]ops.Release]{
	Name: "supported versions", Lost: "Azure's own word on which Kubernetes versions are supported, in an audit", Probes: once,
	Rights: []Right{{Action: "Microsoft.ContainerService/locations/kubernetesVersions/read", Scope: OnSubscription}},
})

// Networks are Subnets for a whole virtual network at once, and take the same rights. The key is from NetworkOf.
var Networks = declare(Source[ops.NetworkUsage]{
	Name: "virtual networks",
	Phrase: func(id string) string {
		if id == "" {
			return "the cluster's virtual network"
		}
		return "virtual network " + path.Base(id)
	},
})

// NetworkOf is the ID of a subnet's virtual network. Both are empty for those that AKS made.
func NetworkOf(subnet string) string {
	if subnet == "" {
		return ""
	}
	return path.Dir(path.Dir(subnet))
}
