// Package lifecycle has the dated facts that no API of Azure reports. They are all in dates.yaml. It does no I/O.
package lifecycle

import (
	_ "embed"
	"math"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"
)

//go:embed dates.yaml
var datesFile string

// file has its dates as in 2027-06-30, which compare as text.
type file struct {
	Checked    string
	Kubernetes struct {
		Source string
		Minors []minor
	}
	ForcedUpgrades struct {
		Source, From string
		GraceDays    int `yaml:"graceDays"`
	} `yaml:"forcedUpgrades"`
	NodeImages struct {
		Source        string
		SupportedDays int `yaml:"supportedDays"`
	} `yaml:"nodeImages"`
	Systems         []System
	VirtualMachines struct {
		Source string
		Series []struct {
			Series `yaml:",inline"`
			Keys   string
		}
	} `yaml:"virtualMachines"`
}

var dates = sync.OnceValue(func() *file {
	var f file
	decoder := yaml.NewDecoder(strings.NewReader(datesFile))
	decoder.KnownFields(true)
	if err := decoder.Decode(&f); err != nil {
		panic("dates.yaml: " + err.Error())
	}
	return &f
})

// Checked is the day on which the dates were last compared with their sources.
func Checked() string { return dates().Checked }

// DaysUntil is 0 on the date itself, in UTC, and negative after it.
func DaysUntil(date string, now time.Time) int {
	return int(math.Ceil(day(date).Sub(now).Hours() / 24))
}

func day(date string) time.Time {
	parsed, _ := time.Parse(time.DateOnly, date) // a test reads every date of the file
	return parsed
}

func addDays(date string, days int) string {
	return day(date).AddDate(0, 0, days).Format(time.DateOnly)
}
