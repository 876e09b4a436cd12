package check

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func (s *Subject) azureWrites() []ops.Step {
	return seq.Filter(s.Plan.Steps, func(step ops.Step) bool { return facts.StepActions[step.Kind] != "" })
}

func writesToAzure(s *Subject) bool { return len(s.azureWrites()) > 0 }

func writesSnapshot(step ops.Step) bool {
	return step.Kind == ops.PutSnapshot || step.Kind == ops.PatchSnapshot || step.Kind == ops.RemoveSnapshot
}

// scopeOf is the resource that a step writes.
func (s *Subject) scopeOf(step ops.Step) ops.Scope {
	if writesSnapshot(step) {
		return ops.Scope(step.Resource)
	}
	return ops.Scope(ops.Pool{Cluster: s.Cluster.ID, Name: step.Pool}.ID())
}

// need is an action that a step takes. A role at any of the scopes can grant it.
type need struct {
	action string
	scopes []ops.Scope
}

func (s *Subject) needsOf(step ops.Step) []need {
	switch snapshot := s.scopeOf(step); {
	case step.Kind == ops.PutSnapshot: // it has no roles of its own yet
		return []need{{facts.StepActions[step.Kind], []ops.Scope{snapshot.Group()}}}
	case writesSnapshot(step):
		return []need{{facts.StepActions[step.Kind], []ops.Scope{snapshot.Group(), snapshot}}}
	}
	scopes := []ops.Scope{ops.Scope(s.Cluster.ID.String())}
	pool, exists := s.Cluster.Pool(step.Pool)
	if exists {
		scopes = append(scopes, s.scopeOf(step))
	}
	needs := []need{{facts.StepActions[step.Kind], scopes}}
	if step.Kind == ops.DeleteMachines || step.Kind == ops.DeletePool && !s.Change.Drain.None {
		needs = append(needs, need{facts.ReadMachines, scopes}) // for the proof that they are empty
	}
	if step.Kind == ops.CreatePool {
		pool.Spec = step.Spec
	}
	// ARM checks the right to join every subnet that a PUT names, even if the pool is in it already.
	for _, field := range []*props.Field{props.Subnet, props.PodSubnet} {
		if subnet := pool.Spec.Text(field); subnet != "" && writesScaleSet(step) {
			needs = append(needs, need{facts.JoinSubnet, []ops.Scope{ops.Scope(subnet)}})
		}
	}
	return needs
}

// lacks is false unless the roles at every scope are known. It reads a scope only if those before it do not grant the action.
func (s *Subject) lacks(n need) bool {
	return !slices.ContainsFunc(n.scopes, func(scope ops.Scope) bool {
		roles := facts.Roles.At(s.Facts, string(scope))
		return !roles.Known() || roles.Value.Allow(n.action)
	})
}

func ofLogin(f ops.Finding) ops.Finding {
	f.OfLogin = true
	return f
}

func judgeRights(s *Subject) []ops.Finding {
	var findings []ops.Finding
	reported := map[string]bool{}
	for _, step := range s.azureWrites() {
		for _, n := range s.needsOf(step) {
			if key := strings.ToLower(n.action + string(n.scopes[0])); !reported[key] && s.lacks(n) {
				reported[key] = true
				findings = append(findings, ofLogin(s.stopsStep("Ask for a role that allows it, or activate one. docs/permissions.md lists the rights that akspool uses.",
					"the login lacks the right %s on %s, which the step %q needs", n.action, n.scopes[0].Phrase(), step.Title)))
			}
		}
	}
	return findings
}

func judgeBypassRights(s *Subject) []ops.Finding {
	if s.Kube() == nil {
		return nil
	}
	var namespaces []string
	for _, n := range s.drainedNodes() {
		for _, p := range n.Pods {
			if p.Moves() && s.bypasses(p.Workload().String()) {
				namespaces = append(namespaces, p.Namespace)
			}
		}
	}
	denied := seq.Filter(seq.Distinct(namespaces), func(namespace string) bool {
		allowed := facts.MayDeletePods.At(s.Facts, namespace)
		return allowed.Known() && !allowed.Value
	})
	if len(denied) == 0 {
		return nil
	}
	return []ops.Finding{ofLogin(OverridableBlocker("Ask for the optional rule in docs/rbac.yaml, or leave out the consent bypass-budget.",
		"bypassing a budget deletes pods, and the login may not delete pods in %s", txt.Enumerate(denied, 3)))}
}
