package ops

import (
	"regexp"
	"strings"

	"akspool/ops/props"
)

var temporaryName = regexp.MustCompile(`^(?:tmp|temp)(.*?)[0-9]*$|^(.+?)(?:tmp|temp|rot|rotate|rotation)[0-9]*$`)

// Leftovers are the pools that look like the temporary pool of an interrupted Terraform rotation of the named pool,
// which need not exist. Terraform marks nothing, so this is a guess to show to the operator, never a reason to act.
func (c Cluster) Leftovers(name string) []Pool {
	original, exists := c.Pool(name)
	var found []Pool
	for _, p := range c.Pools {
		match := temporaryName.FindStringSubmatch(p.Name)
		if match == nil || p.Claimed || strings.EqualFold(p.Name, name) {
			continue
		}
		stem := match[1] + match[2]
		_, anothers := c.Pool(stem)
		named := stem != "" && (strings.EqualFold(stem, name) || !anothers && strings.HasPrefix(name, stem))
		alike := exists && stem == "" && p.Mode == original.Mode && props.Labels.Same(p.Spec, original.Spec) && props.Taints.Same(p.Spec, original.Spec)
		if named || alike {
			found = append(found, p)
		}
	}
	return found
}
