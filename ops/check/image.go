package check

import (
	"slices"

	"akspool/ops"
	"akspool/ops/props"
)

// changesImage reports whether nodes get an image that the pool has not had.
func changesImage(s *Subject) bool {
	return creates(s) || s.changesVersion() || s.Intent == nil && s.To != nil &&
		slices.ContainsFunc([]*props.Field{props.OSSKU, props.FIPS, props.SecureBoot, props.VTPM, props.ArtifactStreaming}, func(f *props.Field) bool {
			return !f.Same(s.From.Spec, s.To.Spec)
		})
}

// osLifetime is the Kubernetes versions at which an OS SKU exists. An empty end is open.
type osLifetime struct{ first, last, successor string }

// https://learn.microsoft.com/azure/aks/upgrade-os-version, https://learn.microsoft.com/azure/aks/upgrade-windows-os
var osLifetimes = map[string]osLifetime{
	"Ubuntu2204":          {"", "1.36", "Ubuntu"},
	"Ubuntu2404":          {"1.32", "1.38", "Ubuntu"},
	"AzureLinux3":         {"1.28", "1.36", "AzureLinux"},
	"AzureContainerLinux": {first: "1.34"},
	"Windows2019":         {"", "1.32", "Windows2022"},
	"Windows2022":         {"", "1.36", "Windows2025"},
	"Windows2025":         {first: "1.32"},
}

// OSEdits give a pool an OS SKU, with the settings that it needs.
func OSEdits(sku string) props.Edits {
	edits := props.Edits{props.Set(props.OSSKU, sku)}
	switch sku {
	case "Windows2025":
		edits = append(edits, props.Set(props.FIPS, true))
	case "AzureContainerLinux":
		edits = append(edits, props.Set(props.SecureBoot, true), props.Set(props.VTPM, true))
	}
	return edits
}

// HasImage reports whether AKS has a node image for the pool's settings at a version, as far as that does not depend on the size.
func HasImage(p ops.Pool, version string) bool {
	life := osLifetimes[p.OSSKU(version)]
	return !ops.OlderThan(version, life.first) && !ops.OlderThan(life.last, version) && missingImage(p, version, ops.Size{}) == ""
}

func judgeOSVersion(s *Subject) []ops.Finding {
	version := s.newVersion()
	sku := s.newNodes().OSSKU(version)
	life := osLifetimes[sku]
	if ops.OlderThan(version, life.first) {
		return []ops.Finding{OverridableBlocker("Upgrade first, or choose another OS SKU.", "%s needs Kubernetes %s or later, and the pool would run %s", sku, life.first, version)}
	}
	if !ops.OlderThan(life.last, version) {
		return nil
	}
	next := life.successor
	for ops.OlderThan(osLifetimes[next].last, version) && osLifetimes[next].successor != "" {
		next = osLifetimes[next].successor
	}
	edits := OSEdits(next)
	f := OverridableBlocker("Use --os-sku "+next+".", "%s ends with Kubernetes %s, and the pool would run %s", sku, life.last, version)
	switch {
	case !s.Plan.Upgrades() || !s.changesVersion():
		f = s.withOffer(f, "Use "+next, edits...)
	case s.From.Windows():
		f.Fix = "Rotate the pool to " + next + ". Its containers need images for that Windows version."
		f.Offers = []ops.Offer{s.OfferOther(ops.Rotate, "Rotate to "+next+" at "+version, append(edits, props.Set(props.Version, version))...)}
	default:
		f.Fix = "Change the OS SKU to " + next + " first."
		f.Offers = []ops.Offer{s.OfferOther(ops.Update, "Change the OS SKU to "+next, edits...)}
	}
	return []ops.Finding{f}
}

func hasImageOptions(p ops.Pool) bool {
	return p.TrustedLaunch() || p.Spec.Bool(props.FIPS) || p.Spec.Bool(props.ArtifactStreaming) || p.Spec.Text(props.OSSKU) == "AzureContainerLinux"
}

// judgeImage does not report a combination that the pool has already, since Azure accepted that.
func judgeImage(s *Subject) []ops.Finding {
	pool := s.newNodes()
	size, _ := s.Size(pool)
	problem := missingImage(pool, s.newVersion(), size)
	if s.From != nil {
		if oldSize, _ := s.Size(*s.From); missingImage(*s.From, s.From.Version, oldSize) == problem {
			return nil
		}
	}
	if problem == "" {
		return nil
	}
	return []ops.Finding{OverridableBlocker("Change one of these settings.", "%s", problem)}
}

// https://learn.microsoft.com/azure/aks/use-trusted-launch, https://learn.microsoft.com/azure/aks/enable-fips-nodes,
// https://learn.microsoft.com/azure/aks/artifact-streaming
func missingImage(p ops.Pool, version string, size ops.Size) string {
	const trusted = "secure boot and vTPM"
	release, fips := p.OSRelease(version), p.Spec.Bool(props.FIPS)
	containerLinux := release == "AzureContainerLinux"
	switch {
	case containerLinux && (!p.Spec.Bool(props.SecureBoot) || !p.Spec.Bool(props.VTPM)):
		return "AzureContainerLinux needs both " + trusted
	case p.TrustedLaunch() && size.Generation1:
		return trusted + " need a generation 2 VM size, and " + size.Name + " is not one"
	case p.TrustedLaunch() && p.Windows():
		return trusted + " are not available with Windows"
	case p.TrustedLaunch() && size.Arm64 && !containerLinux:
		return trusted + " are not available with an Arm64 size such as " + size.Name
	case p.Kata() && (fips || p.TrustedLaunch()):
		return "the Kata runtime has no image with FIPS, secure boot or vTPM"
	case p.TrustedLaunch() && fips && !containerLinux && !slices.Contains([]string{"Ubuntu", "Ubuntu2204"}, p.OSSKU(version)):
		return trusted + " can be combined with FIPS only on Ubuntu 22.04"
	case fips && p.OSSKU(version) == "Ubuntu2404":
		return "there is no FIPS image for Ubuntu2404"
	case fips && size.Arm64 && release != "AzureLinux3" && !containerLinux:
		return "an Arm64 size has a FIPS image only with Azure Linux 3"
	case p.Spec.Bool(props.ArtifactStreaming) && p.Windows():
		return "artifact streaming is not available with Windows"
	}
	return ""
}
