package arm

import (
	"cmp"
	"math"
	"strings"
	"time"
)

// releases are those of the node images. Pools in a scenario have the older one, so that there is something to upgrade to.
type releases struct{ older, latest string }

// releasesAt keeps both well within the 90 days for which an image is supported: https://learn.microsoft.com/azure/aks/support-policies
// A clock that is set before February 2026 gets the releases of that month.
func releasesAt(now time.Time) releases {
	daysAgo := func(days int) string { return now.UTC().AddDate(0, 0, -days).Format("200601.02") + ".0" }
	return releases{older: max("202601.07.0", daysAgo(28)), latest: max("202602.13.0", daysAgo(7))}
}

// osRelease resolves Ubuntu and AzureLinux: https://learn.microsoft.com/azure/aks/upgrade-os-version
func (s poolSpec) osRelease() string {
	switch minor := parseVersion(s.CurrentOrchestratorVersion).Minor(); s.OSSKU {
	case "Ubuntu":
		return either(minor >= 35, "Ubuntu2404", "Ubuntu2204")
	case "AzureLinux", "CBLMariner":
		return either(minor >= 32, "AzureLinux3", "AzureLinux2")
	}
	return s.OSSKU
}

func (s poolSpec) trustedLaunch() bool {
	return s.SecurityProfile.EnableSecureBoot || s.SecurityProfile.EnableVTPM
}

// nodeImage is named as in https://github.com/Azure/AKS/tree/master/vhd-notes
func (s poolSpec) nodeImage(release string) string {
	variant := "gen2" + either(s.EnableFIPS, "fips", "") + either(s.trustedLaunch(), "TL", "")
	switch os := s.osRelease(); {
	case s.windows():
		return "AKSWindows-" + strings.TrimPrefix(os, "Windows") + "-containerd-20348.4648." + release[2:6] + release[7:9]
	case strings.HasPrefix(os, "AzureLinux"):
		return "AKSAzureLinux-V" + strings.TrimPrefix(os, "AzureLinux") + variant + "-" + release
	case strings.HasPrefix(os, "Ubuntu"):
		return "AKSUbuntu-" + strings.TrimPrefix(os, "Ubuntu") + variant + "containerd-" + release
	default:
		return "AKS" + os + "-" + variant + "-" + release
	}
}

// osMinors are the first and the last minor version of Kubernetes that has each OS SKU:
// https://learn.microsoft.com/azure/aks/upgrade-os-version, https://learn.microsoft.com/azure/aks/upgrade-windows-os
var osMinors = map[string][2]uint{
	"Ubuntu2204": {25, 36}, "Ubuntu2404": {32, 38}, "AzureLinux3": {28, 36}, "AzureContainerLinux": {34, math.MaxUint},
	"Windows2019": {14, 32}, "Windows2022": {23, 36}, "Windows2025": {32, math.MaxUint},
}

// checkImage refuses settings for which there is no node image:
// https://learn.microsoft.com/azure/aks/use-trusted-launch, https://learn.microsoft.com/azure/aks/enable-fips-nodes
func (c *cluster) checkImage(s poolSpec) *refusal {
	minor, size := parseVersion(s.CurrentOrchestratorVersion).Minor(), c.azure.size(s.groups()[0].Size)
	minors, limited := osMinors[s.OSSKU]
	kata := strings.HasPrefix(s.WorkloadRuntime, "Kata")
	switch {
	case limited && (minor < minors[0] || minor > minors[1]):
		code := either(s.OSSKU == "Windows2019", "Windows2019NotSupportedWithOrchestratorVersion", "InvalidOSSKU")
		return badRequest(code, "OS SKU %s is not supported with Kubernetes %s.", s.OSSKU, s.CurrentOrchestratorVersion)
	case s.OSSKU == "AzureContainerLinux":
		if !s.SecurityProfile.EnableSecureBoot || !s.SecurityProfile.EnableVTPM {
			return invalid("securityProfile", "AzureContainerLinux needs secure boot and vTPM.")
		}
	case s.trustedLaunch() && (s.windows() || kata || size.Arm64 || size.Generation1 || s.EnableFIPS && s.osRelease() != "Ubuntu2204"):
		return invalid("securityProfile", "Trusted Launch is not supported with these settings.")
	case s.EnableFIPS && (kata || s.OSSKU == "Ubuntu2404" || size.Arm64 && s.osRelease() != "AzureLinux3"):
		return invalid("enableFIPS", "There is no FIPS image for these settings.")
	}
	return nil
}

// checkImageChange refuses what Azure does not change on an existing pool.
func checkImageChange(was, s poolSpec) *refusal {
	migrates := func(sku string) bool {
		return strings.HasPrefix(sku, "Ubuntu") || strings.HasPrefix(sku, "AzureLinux") || sku == "AzureContainerLinux"
	}
	return cmp.Or(
		fixedIf("osSKU", s.OSSKU != was.OSSKU && (!migrates(s.OSSKU) || !migrates(was.OSSKU))),
		fixedIf("enableFIPS", s.EnableFIPS != was.EnableFIPS && was.windows()),
		fixedIf("securityProfile", s.SecurityProfile != was.SecurityProfile && was.Type != scaleSetType))
}
