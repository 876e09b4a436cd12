package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Verified is the sentence that says what a check has found to be true, if it has passed.
func Verified(name ops.Check) string {
	c, _ := seq.Find(allChecks(), func(c check) bool { return c.name == name })
	first, _, _ := strings.Cut(c.about, ". ")
	return cmp.Or(c.passed, strings.TrimSuffix(strings.ReplaceAll(first, "`", ""), ".")+".")
}

// headroom gives the figures of limits that are counted in this unit.
func headroom(limits func(*Subject) []resourceLimit, unit string) func(*Subject) []string {
	return func(s *Subject) []string {
		return seq.Map(limits(s), func(a resourceLimit) string {
			peak, end := a.peakAndEnd(s.States)
			now := fmt.Sprintf("%d are in use now", a.used)
			if a.basis != "" {
				now = fmt.Sprintf("%s, %d are needed now", a.basis, a.used)
			}
			return fmt.Sprintf("%s allows %d %s: %s, %d at the peak and %d at the end, so at least %d stay free.",
				strings.ToUpper(a.name[:1])+a.name[1:], a.limit, unit, now, peak, end, max(0, a.limit-peak))
		})
	}
}

func sizeFigures(s *Subject) []string {
	return seq.Map(s.newSizes(), func(pool ops.Pool) string {
		size, _ := s.Size(pool)
		where := s.Cluster.Location
		if zones := pool.Zones(); len(zones) > 0 {
			where = "zone " + strings.Join(zones, ", ") + " of " + where
		}
		return fmt.Sprintf("%s, with %s and %g GiB, is offered in %s.", size.Name, txt.Plural(cmp.Or(size.UsableVCPUs, size.VCPUs), "vCPU"), size.MemoryGiB, where)
	})
}

func versionFigures(s *Subject) []string {
	return []string{fmt.Sprintf("The pool will run %s, and the control plane runs %s.", s.newVersion(), s.Cluster.Version)}
}

func fitFigures(s *Subject) []string {
	pods, _ := s.leaving(s.outgoing())
	if len(pods) == 0 {
		return []string{"No pod needs another node."}
	}
	var cpu, memory int64
	for _, p := range pods {
		cpu, memory = cpu+p.Requests.MilliCPU, memory+p.Requests.Memory
	}
	return []string{fmt.Sprintf("Room is needed for %s, with requests of %.1f CPUs and %.1f GiB in all.", txt.Plural(len(pods), "pod"), float64(cpu)/1000, float64(memory)/(1<<30))}
}

func budgetFigures(s *Subject) []string {
	pods := s.podsToEvict()
	covering := seq.Filter(seq.Map(pods, s.budgetsOf), func(budgets []*ops.Budget) bool { return len(budgets) > 0 })
	moving := "to move"
	if s.azurePicks() {
		moving = "on the nodes that Azure picks from"
	}
	if len(covering) == 0 {
		return []string{"No disruption budget covers a pod " + moving + "."}
	}
	tightest := slices.MinFunc(slices.Concat(covering...), func(a, b *ops.Budget) int { return cmp.Or(a.Allowed-b.Allowed, cmp.Compare(a.String(), b.String())) })
	return []string{fmt.Sprintf("Disruption budgets cover %d of the %s %s. The tightest, %s (%s), allows %s now.",
		len(covering), txt.Plural(len(pods), "pod"), moving, tightest, tightest.Rule, txt.Plural(tightest.Allowed, "eviction"))}
}
