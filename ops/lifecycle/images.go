package lifecycle

import (
	"regexp"
	"time"

	"akspool/ops/seq"
)

// System is a release of an operating system that AKS retires. The zero value stands for any other.
type System struct {
	Name       string
	Release    string // its OS SKU with the version, such as Ubuntu2204, if it has one
	Image      *regexp.Regexp
	Ends       string // no image is made from this day on
	Removed    string // no node can be added from this day on
	Successors []string
	Advice     string
	Source     string
}

// OfImage is the system in a node image, such as AKSUbuntu-2204gen2containerd-202405.27.0.
func OfImage(name string) System {
	found, _ := seq.Find(dates().Systems, func(s System) bool { return s.Image.MatchString(name) })
	return found
}

// OfRelease is the system that an OS SKU with its version names.
func OfRelease(release string) System {
	found, _ := seq.Find(dates().Systems, func(s System) bool { return release != "" && s.Release == release })
	return found
}

// ImageDays is the age up to which a node image is supported.
func ImageDays() int { return dates().NodeImages.SupportedDays }

// ImageEnds is the last day on which an image of this date is supported.
func ImageEnds(built string) string { return addDays(built, ImageDays()) }

// imageDates are the ways in which an image's name ends. Azure documents none of them.
var imageDates = []struct {
	pattern *regexp.Regexp
	layout  string
}{
	{regexp.MustCompile(`-(\d{6}\.\d\d)\.\d+$`), "200601.02"},
	{regexp.MustCompile(`-(\d{4}\.\d\d\.\d\d)$`), "2006.01.02"}, // until March 2023, and a security patch after the image's own date
	{regexp.MustCompile(`-\d{5}\.\d+\.(\d{6})$`), "060102"},     // Windows
}

// ImageDate is the day on which a node image was built or last patched. It is empty if the name does not tell.
func ImageDate(name string) string {
	for _, format := range imageDates {
		if match := format.pattern.FindStringSubmatch(name); match != nil {
			if built, err := time.Parse(format.layout, match[1]); err == nil {
				return built.Format(time.DateOnly)
			}
		}
	}
	return ""
}
