package sizing

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// SeriesOf spells a size's series as Azure's documentation does: Standard_D8ds_v5 is of Ddsv5, and Standard_DS3_v2 of DSv2.
func SeriesOf(size string) string {
	n := parse(size)
	series := strings.ToUpper(n.class) + n.features + strings.ToUpper(n.gpu)
	if n.generation > 1 {
		series += "v" + strconv.Itoa(n.generation)
	}
	return series
}

func ofSeries(sizes ops.Sizes, typed string) ops.Sizes {
	wanted := strings.NewReplacer("standard", "", "_", "", " ", "").Replace(strings.ToLower(typed))
	return seq.Filter(sizes, func(s ops.Size) bool {
		// The first letter spares parsing most of a long catalogue.
		return wanted != "" && strings.EqualFold(strings.TrimPrefix(s.Name+"?", "Standard_")[:1], wanted[:1]) && strings.EqualFold(SeriesOf(s.Name), wanted)
	})
}

// CheckSeries refuses a series of which the catalogue has no size.
func CheckSeries(sizes ops.Sizes, typed string) error {
	if len(ofSeries(sizes, typed)) > 0 {
		return nil
	}
	known, fix := seq.Map(sizes, func(s ops.Size) string { return SeriesOf(s.Name) }), ""
	if series := SeriesOf(typed); slices.Contains(known, series) && series != "" {
		fix = "That is a size, and its series is " + series + "."
	} else if nearest := txt.Nearest(typed, seq.Distinct(known)); nearest != "" {
		fix = "Did you mean " + nearest + "?"
	}
	return errs.Errorf(errs.Invalid, "the region offers no VM series %.40q", typed).WithFix("%s", txt.Sentences(fix, "A series is a size without its vCPUs, such as Dsv5 for Standard_D8s_v5."))
}

// InSeries is the size of a series that has as many usable vCPUs as another size. Among several, it has the nearest memory.
// Only a constrained size becomes a constrained one, because the vCPUs that are switched off are still billed.
func InSeries(sizes ops.Sizes, series, like string) (ops.Size, error) {
	candidates := ofSeries(sizes, series)
	if len(candidates) == 0 {
		return ops.Size{}, CheckSeries(sizes, series)
	}
	const fix = "Rotate this pool by itself, with --node-vm-size."
	old, listed := sizes.Find(like)
	if !listed {
		return ops.Size{}, errs.Errorf(errs.Invalid, "the region no longer lists %s, so its vCPUs are not known", like).WithFix(fix)
	}
	equal := seq.Filter(candidates, func(s ops.Size) bool {
		return s.UsableVCPUs == old.UsableVCPUs && (s.VCPUs == old.VCPUs || s.VCPUs == s.UsableVCPUs)
	})
	if len(equal) == 0 {
		return ops.Size{}, errs.Errorf(errs.Invalid, "the series %s has no size with %s, as %s has", SeriesOf(candidates[0].Name), txt.Plural(old.UsableVCPUs, "vCPU"), old.Name).WithFix(fix)
	}
	return slices.MinFunc(equal, func(a, b ops.Size) int {
		return cmp.Or(b.VCPUs-a.VCPUs, cmp.Compare(math.Abs(a.MemoryGiB-old.MemoryGiB), math.Abs(b.MemoryGiB-old.MemoryGiB)), cmp.Compare(a.Name, b.Name))
	}), nil
}
