package ops

import (
	"regexp"
	"slices"
	"strings"

	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// FilterStates are the values of a filter's State that are valid even while no pool has them.
var FilterStates = []string{
	"succeeded", "failed", "canceled", "creating", "updating", "upgrading", "upgradingnodeimageversion", "scaling", "deleting", "starting", "stopping", "migrating", "canceling",
	"stopped", "busy", "rotating",
}

// https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
const (
	sizeFamily      = `([ABDEFGHLM]|DC|EC|FX|H[BCX]|N[CDGPV]|NCC)`
	sizeAccelerator = `([ahlt]\d{1,3}|(v|gb|mi)\d{3}x?|cc)`
)

var (
	versionPattern = regexp.MustCompile(`^[vV]?1(\.\d\d?(\.\d+)?)?\.?$`)
	// seriesPattern takes any full name, since Azure's newest need not follow its conventions.
	seriesPattern = regexp.MustCompile(`(?i)^(standard_\w[\w-]*|v\d|` + sizeAccelerator + `|` +
		sizeFamily + `s?[\d-]*[abcdefilmnoprst]{0,5}(_?` + sizeAccelerator + `)?(_?v\d)?(_promo)?)$`)
)

// Check refuses a key or a value that can select nothing, because a typo would otherwise read as a fleet without such pools.
// Azure adds states and sizes, so any value that selects one of these clusters' pools is valid.
func (f PoolFilter) Check(clusters []*Cluster) error {
	selects := func(one PoolFilter) bool {
		matches := one.Matcher()
		return slices.ContainsFunc(clusters, func(c *Cluster) bool {
			return slices.ContainsFunc(c.Pools, func(p Pool) bool { return matches(c, &p) })
		})
	}
	for _, member := range []struct {
		noun    string
		values  []string
		only    func([]string) PoolFilter
		choices []string
		pattern *regexp.Regexp
		example string
	}{
		{noun: "state", values: f.State, only: func(v []string) PoolFilter { return PoolFilter{State: v} }, choices: FilterStates},
		{noun: "mode", values: f.Mode, only: func(v []string) PoolFilter { return PoolFilter{Mode: v} }, choices: props.Mode.Choices},
		{noun: "operating system", values: f.OS, only: func(v []string) PoolFilter { return PoolFilter{OS: v} }, choices: slices.Concat(props.OSType.Choices, props.OSSKU.Choices, []string{"Mariner", "CBLMariner"})},
		{noun: "Kubernetes version", values: f.Version, only: func(v []string) PoolFilter { return PoolFilter{Version: v} }, pattern: versionPattern,
			example: "Write one as 1.33 or 1.33.5. In place of a comparison, list the versions, as in 1.31,1.32."},
		{noun: "VM size or series", values: f.Size, only: func(v []string) PoolFilter { return PoolFilter{Size: v} }, pattern: seriesPattern,
			example: "Write a size as D8s_v5, a series as Dsv5, or a family and generation as Dv3."},
		{noun: "pool", values: f.Pool, only: func(v []string) PoolFilter { return PoolFilter{Pool: v} }, example: "Write a pool's whole name, or CLUSTER/POOL."},
	} {
		for _, value := range member.values {
			valid := member.pattern != nil && member.pattern.MatchString(value) || slices.ContainsFunc(member.choices, func(c string) bool { return startsWith(c, value) })
			if !valid && !selects(member.only([]string{value})) {
				return errs.Errorf(errs.Invalid, "%q is no %s", value, member.noun).WithFix("%s", txt.Sentences(member.example, choicesOf(value, member.choices)))
			}
		}
	}
	for _, word := range f.Text {
		if at := strings.IndexAny(word, ":=<>"); at >= 0 && !selects(PoolFilter{Text: []string{word}}) {
			return errs.Errorf(errs.Invalid, "%q is no filter", word).
				WithFix("Write KEY:VALUE. %s", choicesOf(word[:at], []string{"size", "version", "mode", "os", "state", "pool"}))
		}
	}
	return nil
}

func choicesOf(typed string, choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	all := "Choose from " + strings.Join(choices, ", ") + "."
	if nearest := txt.Nearest(typed, choices); nearest != "" && nearest != typed {
		return "Did you mean " + nearest + "? " + all
	}
	return all
}
