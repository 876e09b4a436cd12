package arm

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// released are the Kubernetes versions on offer, oldest first.
var released = []string{"1.29.15", "1.30.14", "1.31.7", "1.31.13", "1.32.4", "1.32.7", "1.33.2", "1.33.3", "1.33.5", "1.34.1"}

// Versions is the part of the settings that is about Kubernetes versions and node images.
type Versions struct {
	// RemovedVersions are patches at which Azure creates no more pools. Pools that run them keep working.
	RemovedVersions []string `yaml:"removedVersions"`
	// SupportedVersions replace the minor versions that the calendar gives for today.
	SupportedVersions []SupportedVersion `yaml:"supportedVersions"`
	// Snapshots exist at the start, beside those that the pools name.
	Snapshots []Snapshot `yaml:"snapshots"`
}

func parseVersion(text string) *version.Version {
	if v, err := version.ParseGeneric(text); err == nil {
		return v
	}
	return version.MajorMinor(0, 0)
}

func newer(a, b string) bool { return parseVersion(a).GreaterThan(parseVersion(b)) }

func isAlias(text string) bool { return strings.Count(text, ".") == 1 }

// latestPatch resolves an alias such as 1.33, going no higher than the control plane if that has the same minor version.
// https://learn.microsoft.com/azure/aks/supported-kubernetes-versions#alias-minor-version
func latestPatch(text, controlPlane string) string {
	switch {
	case !isAlias(text):
		return text
	case strings.HasPrefix(controlPlane, text+"."):
		return controlPlane
	}
	for _, v := range slices.Backward(released) {
		if strings.HasPrefix(v, text+".") {
			return v
		}
	}
	return text + ".0"
}

// checkVersion follows https://learn.microsoft.com/azure/aks/upgrade-aks-control-plane
func (c *cluster) checkVersion(exact string) *refusal {
	plane := c.spec.CurrentKubernetesVersion
	switch {
	case parseVersion(exact).Major() != 1:
		return invalid("orchestratorVersion", "The version %q is not valid.", exact)
	case newer(exact, plane):
		return badRequest("NodePoolMcVersionIncompatible", "Node pool version %s and control plane version %s are incompatible. The node pool cannot be newer than the control plane.", exact, plane)
	case parseVersion(exact).Minor()+3 < parseVersion(plane).Minor():
		return badRequest("NodePoolMcVersionIncompatible", "Node pool version %s and control plane version %s are incompatible. The node pool is more than 3 minor versions behind.", exact, plane)
	}
	return nil
}

// offeredVersions are those that the cluster's pools can be given, oldest first.
func (c *cluster) offeredVersions(more ...string) []string {
	plane := c.spec.CurrentKubernetesVersion
	versions := slices.DeleteFunc(slices.Concat(released, more, []string{plane}), func(v string) bool {
		return newer(v, plane) || slices.Contains(c.azure.settings.RemovedVersions, v)
	})
	slices.SortFunc(versions, func(a, b string) int {
		return slices.Compare(parseVersion(a).Components(), parseVersion(b).Components())
	})
	return slices.Compact(versions)
}

func (c *cluster) runningVersions() (versions []string) {
	for _, p := range c.pools {
		versions = append(versions, p.spec.CurrentOrchestratorVersion)
	}
	return versions
}

// checkNotRemoved follows https://learn.microsoft.com/azure/aks/supported-kubernetes-versions
func (c *cluster) checkNotRemoved(exact string) *refusal {
	if slices.Contains(c.azure.settings.RemovedVersions, exact) && exact != c.spec.CurrentKubernetesVersion {
		return badRequest("AgentPoolK8sVersionNotSupported", "Version %s is not supported in this region.", exact)
	}
	return nil
}
