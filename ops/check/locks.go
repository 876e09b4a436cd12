package check

import (
	"regexp"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func judgeLocks(s *Subject) []ops.Finding {
	locks := facts.Locks.Get(s.Facts).Value
	var findings []ops.Finding
	for _, lock := range locks.Found {
		if f, stops := s.lockFinding(lock); stops {
			findings = append(findings, f)
		}
	}
	if err := locks.Unread; err != nil && !slices.ContainsFunc(findings, func(f ops.Finding) bool { return f.Severity == ops.Blocker }) {
		findings = append(findings, unknown(err.Fix, "not fully checked, because some resource locks could not be read: %s", err.Summary()))
	}
	return findings
}

// lockFinding names the first step that a lock stops. A rollback needs no judging of its own, because it writes and deletes
// pools just as the rotation does.
func (s *Subject) lockFinding(lock ops.Lock) (f ops.Finding, stops bool) {
	nodeGroup, writes := s.Cluster.ID.GroupScope(s.Cluster.NodeGroup), s.azureWrites()
	if step, found := seq.Find(writes, func(step ops.Step) bool {
		if lock.Scope.Contains(s.scopeOf(step)) {
			return lock.ReadOnly || deletesResource(step)
		}
		return nodeGroup.Contains(lock.Scope) && (lock.Scope.Contains(nodeGroup) || isScaleSetOf(lock.Scope, step.Pool)) &&
			(lock.ReadOnly && writesScaleSet(step) || s.removesMachines(step))
	}); found {
		return s.stopsStep(lock.Fix(), "%s would stop the step %q", lock, step.Title), true
	}
	// AKS looks for locks in the node resource group before it removes a machine: https://github.com/Azure/AKS/issues/3291
	switch step, removes := seq.Find(writes, s.removesMachines); {
	case removes && nodeGroup.Contains(lock.Scope):
		return OverridableBlocker(lock.Fix(), "%s would stop the step %q, because AKS removes no machine while anything in the node resource group %s is locked",
			lock, step.Title, s.Cluster.NodeGroup), true
	case removes && lock.Scope.Contains(nodeGroup):
		return warning(lock.Fix(), "%s also covers the node resource group, so AKS may refuse the step %q", lock, step.Title), true
	}
	return f, false
}

// stopsStep keeps a change from starting. One that has begun may go on with consent, because its earlier steps can matter, such
// as those of a rollback that uncordon the nodes.
func (s *Subject) stopsStep(fix, format string, args ...any) ops.Finding {
	if s.continuesRotation() {
		return OverridableBlocker(txt.Sentences(fix, "With consent, the run goes as far as that step and pauses."), format, args...)
	}
	return Blocker(fix, format, args...)
}

// isScaleSetOf goes by the names that AKS gives: aks-POOL-12345678-vmss, and aksPOOL on Windows.
func isScaleSetOf(scope ops.Scope, pool string) bool {
	name := regexp.QuoteMeta(pool)
	matched, _ := regexp.MatchString(`(?i)/virtualMachineScaleSets/aks(-`+name+`-\d+-vmss|`+name+`)$`, string(scope))
	return matched
}

// deletesResource is false for deleting machines, which is a POST to the pool.
func deletesResource(step ops.Step) bool {
	return step.Kind == ops.DeletePool || step.Kind == ops.RemoveSnapshot
}

func writesScaleSet(step ops.Step) bool {
	return step.Kind == ops.CreatePool || step.Kind == ops.UpdatePool
}

// removesMachines includes an upgrade, which deletes its surge nodes.
func (s *Subject) removesMachines(step ops.Step) bool {
	if step.Kind == ops.UpdatePool {
		return s.shrinks() || s.Plan.Upgrades() && step.Disrupts
	}
	return step.Kind == ops.DeletePool || step.Kind == ops.DeleteMachines || step.Kind == ops.UpgradeImage
}
