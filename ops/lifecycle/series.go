package lifecycle

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

// Series is one or more VM series that Azure retires together. The zero value stands for any other series.
type Series struct {
	Name       string
	Retires    string // a date, as in 2028-05-01
	Limited    bool   // it has capacity growth restrictions
	Successors string // empty if Azure names none
}

// Retiring reports whether a retirement has been announced, or has happened.
func (s Series) Retiring() bool { return s.Retires != "" }

func (s Series) Retired(now time.Time) bool {
	return s.Retiring() && s.Retires <= max(Checked(), now.Format(time.DateOnly))
}

// Status is a few words for a table, and empty unless the series is retiring.
func (s Series) Status(now time.Time) string {
	switch {
	case s.Retired(now):
		return "retired"
	case s.Limited:
		return "growth limited"
	case s.Retiring():
		return "retires " + s.Retires
	}
	return ""
}

// NoMoreQuota is a sentence that says why Azure would refuse more quota. It is empty if Azure may grant some.
func (s Series) NoMoreQuota(now time.Time) string {
	text := "Azure grants no more quota for the " + s.Name + " series"
	switch {
	case s.Retired(now):
		text += ", which it retired on " + s.Retires
	case !s.Limited:
		return ""
	}
	if s.Successors != "" {
		text += ", and recommends " + s.Successors
	}
	return text + "."
}

var (
	sizeName = regexp.MustCompile(`^(?:standard_)?([a-z]+)[\d-]+(.*)$`)
	family   = regexp.MustCompile(`(?i)\bstandard ?(\w+?) ?family\b`)
)

// SeriesSource is the page that announces the retirements.
func SeriesSource() string { return dates().VirtualMachines.Source }

// OfSize is the series of a VM size, such as Standard_D4s_v3.
func OfSize(name string) Series {
	return find(sizeName.ReplaceAllString(strings.ToLower(name), "$1$2"))
}

// OfFamily is the series of the first quota family in a text, such as standardDSv3Family.
func OfFamily(text string) Series {
	if match := family.FindStringSubmatch(text); match != nil {
		return find(strings.ToLower(match[1]))
	}
	return Series{}
}

func find(key string) Series { return byKey()[strings.ReplaceAll(key, "_", "")] }

var byKey = sync.OnceValue(func() map[string]Series {
	index := map[string]Series{}
	for _, s := range dates().VirtualMachines.Series {
		for key := range strings.FieldsSeq(s.Keys) {
			index[key] = s.Series
		}
	}
	return index
})
