package audit

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/lifecycle"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// systemWarningDays leaves out the releases whose end is years away, since every release gets such a date.
const systemWarningDays = 365

// nodeImage is what an image's name tells.
type nodeImage struct {
	built  string
	age    int // in days
	system lifecycle.System
}

func (s *subject) nodeImage(name string) nodeImage {
	return s.region.images.get(name, func() nodeImage {
		built := lifecycle.ImageDate(name)
		return nodeImage{built, -lifecycle.DaysUntil(built, s.Now), lifecycle.OfImage(name)}
	})
}

func oldImages(s *subject) []Finding {
	return s.eachPool(func(p ops.Pool) *Finding {
		image := txt.Clean(p.NodeImage())
		named := s.nodeImage(image)
		if named.built == "" {
			if image != "" || p.State == ops.Succeeded {
				s.doubt("the date of pool "+p.Name+"'s node image", "If the image is AKS's own, update akspool. Otherwise silence the rule node-image for the cluster.",
					"the name %q has none", image)
			}
			return nil
		}
		age, limit := named.age, lifecycle.ImageDays()
		if age <= limit {
			return nil
		}
		f := &Finding{
			Severity: Medium, Deadline: lifecycle.ImageEnds(named.built), Brief: fmt.Sprintf("node image is %d days old", age),
			Message: fmt.Sprintf("Pool %s has the node image %s, which is %d days old. AKS supports an image for %d days, and newer ones have security fixes.", p.Name, image, age, limit),
			Fix:     "Upgrade the pool's node image.",
			Offers:  []ops.Offer{s.imageUpgrade(p)},
		}
		switch {
		case strings.EqualFold(s.Cluster.NodeOSChannel, "SecurityPatch") && !p.Windows():
			f.Severity, f.Message = Low, f.Message+" The SecurityPatch channel may have patched the nodes since, but it does not renew the rest of the image."
		case age > 2*limit:
			f.Severity = High
		}
		if system := named.system; system.Ends != "" && lifecycle.DaysUntil(system.Ends, s.Now) <= 0 {
			f.Fix, f.Offers = s.otherSystem(p)
			f.Fix = "AKS makes no more images of " + system.Name + ". " + f.Fix
		}
		return f
	})
}

func (s *subject) imageUpgrade(p ops.Pool) ops.Offer {
	return s.offer(ops.Upgrade, p, "Upgrade the node image of "+p.Name)
}

// systemOf reads the image's name, because FIPS and confidential pools can run an older release than their OS SKU means.
func (s *subject) systemOf(p ops.Pool) lifecycle.System {
	if image := p.NodeImage(); image != "" {
		return s.nodeImage(image).system
	}
	return lifecycle.OfRelease(p.OSRelease(p.Version))
}

func retiringSystems(s *subject) []Finding {
	return s.eachPool(func(p ops.Pool) *Finding {
		system := s.systemOf(p)
		if system.Ends == "" || lifecycle.DaysUntil(system.Ends, s.Now) > systemWarningDays {
			return nil
		}
		brief, support := " is retiring", "which gets no security patches from "+system.Ends
		if lifecycle.DaysUntil(system.Ends, s.Now) <= 0 {
			brief, support = " is out of support", "which has had no security patches since "+system.Ends
		}
		removal := "On " + system.Removed + " AKS removes its images, and the pool can then neither grow nor replace a node."
		if lifecycle.DaysUntil(system.Removed, s.Now) <= 0 {
			removal = "AKS no longer keeps its images, so the pool may fail to grow or to replace a node."
		}
		f := &Finding{
			Severity: s.urgency(system.Ends), Deadline: system.Ends, Source: system.Source, Brief: system.Name + brief,
			Message: fmt.Sprintf("Pool %s runs %s, %s. %s", p.Name, system.Name, support, removal),
		}
		f.Fix, f.Offers = s.otherSystem(p)
		return f
	})
}

// otherSystem is the fix for a system that a pool should leave. If no change of the pool leads off it, it says what comes first.
func (s *subject) otherSystem(p ops.Pool) (fix string, offers []ops.Offer) {
	system := s.systemOf(p)
	if offers = s.systemMoves(p); len(offers) > 0 {
		return system.Advice, offers
	}
	possibleAt := func(version string) bool {
		return len(s.systemMoves(p.With(props.Set(props.Version, version), props.Set(props.RunningVersion, version)))) > 0
	}
	switch later := seq.Filter(lifecycle.Minors(), func(minor string) bool { return ops.OlderThan(p.Version, minor) }); {
	case minorsBehind(p, s.Cluster) > 0 && check.HasImage(p, s.Cluster.Version) && possibleAt(s.Cluster.Version):
		return system.Advice + " Upgrade the pool first.", []ops.Offer{s.upgrade(p)}
	case slices.ContainsFunc(later, possibleAt):
		return system.Advice + " Upgrade the cluster first, to one of the versions that " + s.azAKS("get-upgrades") + " lists.", nil
	case p.Spec.Bool(props.FIPS) && system.Release == "Ubuntu2204":
		return "Ubuntu 24.04 has no FIPS image. Move to Azure Linux 3.0, or to Ubuntu 24.04 without FIPS.", nil
	}
	return system.Advice, nil
}

// imageProperties are those of a pool that decide which images it can have.
var imageProperties = []string{
	"type", "osType", "osSKU", "enableFIPS", "securityProfile", "workloadRuntime", "artifactStreamingProfile",
	"orchestratorVersion", "currentOrchestratorVersion", "nodeImageVersion",
}

// systemMoves are the changes that take a pool off its system, the smallest first. Most pools of a fleet have the same ones.
func (s *subject) systemMoves(p ops.Pool) []ops.Offer {
	const anyName = "\x00"
	spec := p.Spec.Only(imageProperties)
	moves := s.region.systemMoves.get(s.Cluster.Version+string(spec), func() []ops.Offer { return s.findMoves(ops.NewPool(ops.ClusterID{}, anyName, spec)) })
	return seq.Map(moves, func(o ops.Offer) ops.Offer {
		return s.offer(o.Change.Kind, p, strings.Replace(o.Label, anyName, p.Name, 1), slices.Clone(o.Change.Edits)...)
	})
}

func (s *subject) findMoves(p ops.Pool) (offers []ops.Offer) {
	from := s.systemOf(p)
	// leaves reports whether a pool with these settings would run a system that lasts longer.
	leaves := func(after ops.Pool, version string) bool {
		release := after.OSRelease(version)
		if release == "Ubuntu2404" && after.Spec.Bool(props.FIPS) { // it has no FIPS image, so the OS SKU Ubuntu stays on 22.04
			release = "Ubuntu2204"
		}
		next := lifecycle.OfRelease(release)
		return (next.Ends == "" || next.Ends > from.Ends) && check.HasImage(after, version)
	}
	// The pool's settings may mean a later release already, except with FIPS and on confidential VMs.
	if leaves(p, p.Version) && !p.Spec.Bool(props.FIPS) && !strings.Contains(p.NodeImage(), "CVM") {
		return []ops.Offer{s.imageUpgrade(p)}
	}
	if plane := s.Cluster.Version; minorsBehind(p, s.Cluster) > 0 && p.OSRelease(plane) != p.OSRelease(p.Version) && leaves(p, plane) {
		offers = append(offers, s.upgrade(p))
	}
	own := p.OSSKU(p.Version)
	for _, sku := range seq.Filter(from.Successors, func(sku string) bool { return sku != own }) {
		edits := check.OSEdits(sku)
		after := p.With(edits...)
		switch {
		case !leaves(after, p.Version):
			continue
		case p.EffectOf(props.OSSKU, after) == props.NeedsRotation:
			return append(offers, s.offer(ops.Rotate, p, "Rotate "+p.Name+" to the OS SKU "+sku, edits...))
		}
		return append(offers, s.offer(ops.Update, p, "Change the OS SKU of "+p.Name+" to "+sku, edits...))
	}
	return offers
}
