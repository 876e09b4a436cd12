package diagnose

import (
	"fmt"
	"regexp"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The rule in this file finds pods that wait for a volume claim, which no new node would bind.

// claimRefusal matches the words of the scheduler's VolumeBinding plugin. It has none for a claim that only waits for its pod.
var claimRefusal = regexp.MustCompile(`unbound immediate PersistentVolumeClaims|persistentvolumeclaim "[^"]*" (not found|is being deleted|bound to non-existent)|` +
	`didn't find available persistent volumes to bind|waiting for ephemeral volume controller|PreBind plugin "VolumeBinding"`)

// claimOf is nil if the claim does not exist, or if claims cannot be read.
func (c *inquiry) claimOf(p *ops.Pod, name string) *ops.Claim {
	return c.Kube.Value.Claims[p.Namespace+"/"+name]
}

func (c *inquiry) claimIsMissing(p *ops.Pod, name string) bool {
	return c.claimOf(p, name) == nil && !slices.Contains(c.Kube.Value.Unread, "persistentvolumeclaims")
}

// awaitsClaim reports whether a claim keeps the pod from being scheduled. It is usual for a claim to take some seconds.
func (c *inquiry) awaitsClaim(p *ops.Pod) bool {
	if p.Node != "" || p.Wait == nil || p.Terminating {
		return false
	}
	return claimRefusal.MatchString(p.Wait.Message) || slices.ContainsFunc(p.Claims, func(name string) bool {
		claim := c.claimOf(p, name)
		return p.Unschedulable != "" && c.claimIsMissing(p, name) || claim != nil && claim.Provisioning && c.Now.Sub(p.Created) > startTime
	})
}

func (c *inquiry) claimFindings() (findings []finding) {
	stuck := seq.Filter(c.pending, func(p *ops.Pod) bool { return c.awaitsClaim(p) && c.Now.Sub(p.Created) >= grace })
	for _, d := range byWorkload(stuck) {
		if c.concernsPod(d.pods[0]) {
			findings = append(findings, blocking(c.claimCause(d), d))
		}
	}
	return findings
}

func (c *inquiry) claimCause(d demand) Cause {
	cause := Cause{
		ID: UnboundClaim, Summary: fmt.Sprintf("%s waits for a volume claim", d.name()), Evidence: []Evidence{c.waitEvidence(d)},
		Fix: "Look at the claim with `kubectl describe pvc`. Check that its StorageClass exists and can make a volume, or create a volume that matches it.",
	}
	var missing, unbound []string
	for _, p := range d.pods {
		for _, name := range p.Claims {
			id, claim := p.Namespace+"/"+name, c.claimOf(p, name)
			switch {
			case c.claimIsMissing(p, name):
				missing = append(missing, id)
			case claim == nil || claim.Bound || slices.Contains(unbound, id):
			default:
				if unbound = append(unbound, id); len(unbound) <= 3 {
					cause.Evidence = append(cause.Evidence, c.claimEvidence(p.Namespace, name, claim)...)
				}
			}
		}
	}
	if len(missing) > 0 {
		cause.Summary = fmt.Sprintf("%s needs a volume claim that does not exist: %s", d.name(), txt.Enumerate(seq.Distinct(missing), 3))
		cause.Brief, cause.Fix = "claim missing", "Create the claim, or correct its name in the pod's volumes."
	} else if len(unbound) > 0 {
		cause.Summary += " that is not bound: " + txt.Enumerate(unbound, 3)
	}
	cause.Fix += " More nodes would not help."
	return cause
}

func (c *inquiry) claimEvidence(namespace, name string, claim *ops.Claim) []Evidence {
	class := "no StorageClass"
	if claim.Class != "" {
		class = "StorageClass " + claim.Class
	}
	found := []Evidence{c.fromKube("claim %s/%s has %s, and no volume", namespace, name, class)}
	return append(found, latest(facts.Warnings.Name, c.Warnings.Value, "PersistentVolumeClaim", namespace, name)...)
}
