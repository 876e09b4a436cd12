package check

import (
	"regexp"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
)

var temporaryName = regexp.MustCompile(`^(?:tmp|temp)(.*?)[0-9]*$|^(.+?)(?:tmp|temp|rot|rotate|rotation)[0-9]*$`)

// NamedAsTemporary reports whether the pool's name is one that Leftovers looks for.
func NamedAsTemporary(p ops.Pool) bool {
	return (strings.Contains(p.Name, "mp") || strings.Contains(p.Name, "rot")) && temporaryName.MatchString(p.Name) // the pattern is slow
}

// CutTemporaryName splits such a name around the part that comes from the original pool's.
func CutTemporaryName(name string) (before, stem, after string, found bool) {
	at := temporaryName.FindStringSubmatchIndex(name)
	if at == nil {
		return "", "", "", false
	}
	from, to := max(at[2], at[4]), max(at[3], at[5])
	return name[:from], name[from:to], name[to:], true
}

// Leftovers are the pools that look like the temporary pool of an interrupted Terraform rotation of the named pool,
// which need not exist. Terraform does not mark its pools, so this is only a guess: show it, but never act on it.
func Leftovers(c ops.Cluster, name string) []ops.Pool {
	original, exists := c.Pool(name)
	var found []ops.Pool
	for _, p := range c.Pools {
		_, stem, _, temporary := CutTemporaryName(p.Name)
		if !temporary || p.Claimed || strings.EqualFold(p.Name, name) {
			continue
		}
		_, anothers := c.Pool(stem)
		named := stem != "" && (strings.EqualFold(stem, name) || !anothers && strings.HasPrefix(name, stem))
		alike := exists && stem == "" && p.Mode == original.Mode && props.Labels.Same(p.Spec, original.Spec) && props.Taints.Same(p.Spec, original.Spec)
		if named || alike {
			found = append(found, p)
		}
	}
	return found
}

func judgeLeftovers(s *Subject) []ops.Finding {
	var findings []ops.Finding
	for _, p := range Leftovers(s.Cluster, s.Change.Pool) {
		remove := ops.Change{Kind: ops.Delete, Cluster: s.Cluster.ID, Pool: p.Name}
		f := warning("If no apply is running and it is not needed, `"+remove.Command()+"` drains and deletes it.",
			"pool %s (%d x %s, %s) may be left from an interrupted Terraform rotation of %s; akspool did not create it and will not change it",
			p.Name, p.Count, p.Size, p.State, s.Change.Pool)
		f.Objects, f.Offers = []string{p.Name}, []ops.Offer{{Label: "Drain and delete " + p.Name, Change: remove}}
		findings = append(findings, f)
	}
	return findings
}
