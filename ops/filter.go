package ops

import (
	"regexp"
	"slices"
	"strings"

	"akspool/ops/props"
)

// PoolFilter selects pools. Each member lists alternatives, in any letter case; a pool must satisfy every
// member that is not empty, and contain every word of Text.
type PoolFilter struct {
	Size    []string // a size (Standard_D8s_v5, D8s_v5), a series (Dsv5), or a family and generation (Dv3)
	Version []string // 1.33 or 1.33.5
	Mode    []string
	OS      []string // the type or the SKU
	State   []string // Azure's state, or stopped, busy or rotating
	Pool    []string // a pool's whole name, or CLUSTER/POOL
	Text    []string
}

// ParsePoolFilter reads text such as "size:Dv3,Ev3 mode:user prod". It never fails, since it runs while the
// operator types: a word with no known key is free text, and a key with no value selects everything.
func ParsePoolFilter(text string) PoolFilter {
	var f PoolFilter
	keys := map[string]*[]string{"size": &f.Size, "version": &f.Version, "mode": &f.Mode, "os": &f.OS, "state": &f.State, "pool": &f.Pool}
	for word := range strings.FieldsSeq(text) {
		key, values, keyed := strings.Cut(word, ":")
		if member := keys[strings.ToLower(key)]; keyed && member != nil {
			*member = append(*member, strings.FieldsFunc(values, func(r rune) bool { return r == ',' })...)
		} else {
			f.Text = append(f.Text, word)
		}
	}
	return f
}

// Matcher prepares the filter for many pools. The function remembers its verdict on each size, so it is for
// one goroutine. The cluster only adds its region and subscription to the free text, and may be nil.
func (f PoolFilter) Matcher() func(*Cluster, *Pool) bool {
	verdicts := map[string]bool{}
	wanted := func(s SizeCount) bool {
		verdict, known := verdicts[s.Size]
		if !known {
			verdict = anyOf(f.Size, func(want string) bool { return sizeIs(s.Size, want) })
			verdicts[s.Size] = verdict
		}
		return verdict
	}
	return func(c *Cluster, p *Pool) bool {
		return (wanted(SizeCount{Size: p.Size}) || p.Type == VirtualMachines && slices.ContainsFunc(p.Sizes(), wanted)) &&
			anyOf(f.Version, p.runsVersion) &&
			anyOf(f.Mode, func(want string) bool { return startsWith(p.Mode, want) }) &&
			anyOf(f.State, p.isInState) &&
			anyOf(f.OS, p.runsOS) &&
			anyOf(f.Pool, p.isCalled) &&
			!slices.ContainsFunc(f.Text, func(word string) bool { return !strings.Contains(p.SearchText(c), strings.ToLower(word)) })
	}
}

func anyOf(alternatives []string, holds func(string) bool) bool {
	return len(alternatives) == 0 || slices.ContainsFunc(alternatives, holds)
}

func (p *Pool) isCalled(want string) bool {
	return strings.EqualFold(p.Name, want) || p.Cluster.PoolIsCalled(p.Name, want)
}

func (p *Pool) runsVersion(want string) bool {
	rest, found := strings.CutPrefix(p.Version, strings.Trim(want, "vV."))
	return found && (rest == "" || rest[0] == '.')
}

func (p *Pool) runsOS(want string) bool {
	return startsWith(p.OS, want) || startsWith(p.Spec.Text(props.OSSKU), want)
}

func (p *Pool) isInState(want string) bool {
	return startsWith(string(p.State), want) || p.Stopped && startsWith("stopped", want) ||
		p.State.Busy() && startsWith("busy", want) || p.Claimed && startsWith("rotating", want)
}

// sizeName splits a size into family, vCPUs, features, accelerator and generation.
// https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
var sizeName = regexp.MustCompile(`^(?:standard_)?([a-z]+?)([\d-]*)([a-z]*?)(?:_([a-z]+\d+[a-z]*))??(?:_?v(\d+))?(?:_promo)?$`)

func sizeIs(size, want string) bool {
	size, want = strings.ToLower(size), strings.TrimPrefix(strings.ToLower(want), "standard_")
	if strings.TrimPrefix(size, "standard_") == want {
		return true
	}
	parts := sizeName.FindStringSubmatch(size)
	if parts == nil {
		return false
	}
	family, vCPUs, features, accelerator, generation := parts[1], parts[2], parts[3], parts[4], ""
	if parts[5] != "" {
		generation = "v" + parts[5]
	}
	// The oldest sizes put their storage feature before the number: a DS2_v2 is of the Dv2 family too.
	plain := strings.TrimSuffix(family, "s")
	names := []string{
		family, family + generation, plain, plain + generation, family + features + generation,
		family + features + accelerator + generation, family + vCPUs, family + vCPUs + features,
		family + vCPUs + features + generation, accelerator, generation,
	}
	return want != "" && slices.Contains(names, strings.ReplaceAll(want, "_", ""))
}

// SearchText is the lower-case text in which a filter's free words are sought. The cluster may be nil.
func (p *Pool) SearchText(c *Cluster) string {
	parts := []string{p.Name, p.Cluster.Name, p.Cluster.Group, p.Size, p.Version, p.Mode, p.OS, string(p.State)}
	if p.Spot {
		parts = append(parts, "spot")
	}
	if c != nil {
		parts = append(parts, c.Location, c.SubscriptionName)
	}
	return strings.ToLower(strings.Join(parts, " "))
}

func startsWith(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
