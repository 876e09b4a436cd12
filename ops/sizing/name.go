package sizing

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// name is what a size's name says and the catalogue does not.
// https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
type name struct {
	class      string // such as d, dc or nc
	features   string // such as ads
	gpu        string // such as t4; older sizes name none
	stem       string // all but the generation
	generation int
}

var namePattern = regexp.MustCompile(`^(?:standard_)?(([a-z]+)[\d-]+([a-z]*)(?:_(\w+?))??)(?:_v(\d+))?$`)

func parse(size string) name {
	parts := namePattern.FindStringSubmatch(strings.ToLower(size))
	if parts == nil {
		return name{}
	}
	generation, _ := strconv.Atoi(parts[5]) // the first has no number
	return name{stem: parts[1], class: parts[2], features: parts[3], gpu: parts[4], generation: max(1, generation)}
}

// ordinary sizes are those for general purposes, memory or compute, and the retiring ones that these succeed.
func (n name) ordinary() bool {
	return slices.Contains([]string{"a", "b", "d", "ds", "e", "f", "fs"}, n.class)
}

// Special reports whether a size has a GPU or is otherwise built for one kind of workload.
func Special(size string) bool { return !parse(size).ordinary() }

// purpose is the same for sizes that can stand in for each other.
func (n name) purpose() string {
	switch {
	case n.ordinary():
		return ""
	case n.class == "dc" || n.class == "ec":
		return "confidential"
	case n.class == "g" || n.class == "gs":
		return "l"
	}
	return n.class
}

// gpuModel tells an older size's GPU by its generation.
func (n name) gpuModel() string { return cmp.Or(n.gpu, strconv.Itoa(n.generation)) }

// firstCurrent is the oldest generation that Azure recommends in place of a retiring one.
const firstCurrent = 5

// distance ranks a generation by how near it is to the wanted one. Of two that are equally near, the newer comes first.
func distance(generation, wanted int) int {
	if generation < wanted {
		return 2*(wanted-generation) + 1
	}
	return 2 * (generation - wanted)
}

// Nearest is the size that a name which is not in the catalogue was most likely meant to be, or "" if none is close.
// It prefers the same size in the nearest generation, and a series that is not retiring.
func Nearest(typed string, sizes ops.Sizes) string {
	wanted := parse(typed)
	if wanted.generation == 1 {
		wanted.generation = firstCurrent
	}
	rank := func(s ops.Size) int {
		rank := distance(parse(s.Name).generation, wanted.generation)
		if lifecycle.OfSize(s.Name).Retiring() {
			rank += 1000
		}
		return rank
	}
	offered := seq.Filter(sizes, func(s ops.Size) bool { return !s.Restricted })
	slices.SortStableFunc(offered, func(a, b ops.Size) int { return cmp.Compare(rank(a), rank(b)) })
	// A generation of two digits is a slip of the finger.
	if same, found := seq.Find(offered, func(s ops.Size) bool { return parse(s.Name).stem == wanted.stem }); found && wanted.stem != "" && wanted.generation < 10 {
		return same.Name
	}
	return txt.Nearest(typed, seq.Map(offered, func(s ops.Size) string { return s.Name }))
}

// BySeries is the catalogue's order: D2s_v5 before D16s_v5, and a newer generation first.
func BySeries(a, b ops.Size) int {
	nameA, nameB := parse(a.Name), parse(b.Name)
	return cmp.Or(cmp.Compare(nameA.class, nameB.class), nameB.generation-nameA.generation,
		cmp.Compare(a.Family, b.Family), a.VCPUs-b.VCPUs, cmp.Compare(a.Name, b.Name))
}

// ComparableFirst orders the comparable options by their rank, and the others after them by series.
func ComparableFirst(a, b ops.SizeOption) int {
	return cmp.Or(cmp.Compare(cmp.Or(a.Rank, math.MaxInt), cmp.Or(b.Rank, math.MaxInt)), BySeries(a.Size, b.Size))
}
