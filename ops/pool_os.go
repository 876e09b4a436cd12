package ops

import (
	"slices"
	"strings"

	"akspool/ops/props"
)

// OSSKU is the pool's OS SKU, or the one that Azure gives a pool that names none.
func (p Pool) OSSKU(version string) string {
	switch sku := p.Spec.Text(props.OSSKU); {
	case sku != "":
		return sku
	case !p.Windows():
		return "Ubuntu"
	case OlderThan(version, "1.36"):
		return "Windows2022"
	}
	return "Windows2025"
}

// OSRelease is the OS SKU with its release, such as Ubuntu2204, at a Kubernetes version.
// https://learn.microsoft.com/azure/aks/upgrade-os-version
func (p Pool) OSRelease(version string) string {
	sku := p.OSSKU(version)
	if sku == "CBLMariner" || sku == "Mariner" { // its earlier names
		sku = "AzureLinux"
	}
	switch {
	case sku == "Ubuntu" && OlderThan(version, "1.35"):
		return "Ubuntu2204"
	case sku == "Ubuntu":
		return "Ubuntu2404"
	case sku == "AzureLinux" && OlderThan(version, "1.32"):
		return "AzureLinux2"
	case sku == "AzureLinux":
		return "AzureLinux3"
	default:
		return sku
	}
}

func (p Pool) TrustedLaunch() bool { return p.Spec.Bool(props.SecureBoot) || p.Spec.Bool(props.VTPM) }

func (p Pool) Kata() bool { return strings.HasPrefix(p.Spec.Text(props.Runtime), "Kata") }

// migratingSKUs are those among which Azure moves an existing pool.
var migratingSKUs = []string{"Ubuntu", "Ubuntu2204", "Ubuntu2404", "AzureLinux", "AzureLinux3", "AzureContainerLinux"}

// EffectOf is what it takes to give a field of this pool the value that it has in after.
// https://learn.microsoft.com/azure/aks/enable-fips-nodes, https://learn.microsoft.com/azure/aks/use-trusted-launch
func (p Pool) EffectOf(f *props.Field, after Pool) props.Effect {
	fixed := false
	switch f {
	case props.OSSKU:
		fixed = !after.Spec.Has(f) || !slices.Contains(migratingSKUs, p.OSSKU(p.Version)) || !slices.Contains(migratingSKUs, after.OSSKU(p.Version))
		if !fixed && p.OSRelease(p.Version) == after.OSRelease(p.Version) && p.runsItsRelease() {
			return props.InPlace
		}
	case props.FIPS:
		fixed = p.Windows() || p.Kata()
	case props.SecureBoot, props.VTPM:
		fixed = p.Windows() || p.Type != ScaleSet
	}
	if fixed {
		return props.NeedsRotation
	}
	return f.Effect
}

// runsItsRelease reads the image's name, because FIPS and confidential pools can run an older release than their OS SKU means.
func (p Pool) runsItsRelease() bool {
	prefix := strings.NewReplacer("Ubuntu", "AKSUbuntu-", "AzureLinux", "AKSAzureLinux-V").Replace(p.OSRelease(p.Version))
	return strings.HasPrefix(p.NodeImage(), prefix)
}
