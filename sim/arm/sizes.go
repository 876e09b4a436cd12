package arm

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"akspool/sim/link"
)

// Size is a VM size.
type Size struct {
	Name      string  `yaml:"name"`
	Family    string  `yaml:"family"`
	VCPUs     int     `yaml:"vcpus"`
	MemoryGiB float64 `yaml:"memoryGiB"`
	GPUs      int     `yaml:"gpus"`
	Arm64     bool    `yaml:"arm64"`
	DataDisks int     `yaml:"dataDisks"`
	TempGiB   int     `yaml:"tempGiB"`
	CacheGiB  int     `yaml:"cacheGiB"`
	// Generation1 is set on sizes that cannot boot a generation 2 image.
	Generation1 bool `yaml:"generation1"`
	// NoHostEncryption is set on sizes that cannot encrypt at host.
	NoHostEncryption bool `yaml:"noHostEncryption"`

	// A size of a scenario's catalogue has these too. For any other they follow from the members above.
	UsableVCPUs  int      `yaml:"usableVCPUs"`
	EphemeralGiB int      `yaml:"ephemeralGiB"`
	Zones        []string `yaml:"zones"`
	Generation2  bool     `yaml:"generation2"`
	NoSpot       bool     `yaml:"noSpot"`
	NoPremium    bool     `yaml:"noPremiumDisks"`
	Ultra        bool     `yaml:"ultraDisks"`

	catalogued bool
	unlisted   bool // a pool has it, and the catalogue does not
}

func (s Size) ephemeralGiB() int {
	return either(s.catalogued, s.EphemeralGiB, max(s.TempGiB, s.CacheGiB))
}

func (s Size) zones(region string) []string {
	return either(s.catalogued, append([]string{}, s.Zones...), zones(region))
}

// premium reports whether the name has the s of premium storage, as DS2_v2 and D2s_v5 do.
// https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
func (s Size) premium() bool {
	if s.catalogued {
		return !s.NoPremium
	}
	parts := sizeName.FindStringSubmatch(strings.ToLower(s.Name))
	return parts == nil || strings.Contains(parts[1]+parts[3], "s")
}

func (s Size) linked() link.Size {
	return link.Size{Name: s.Name, VCPUs: s.VCPUs, MemoryMiB: int(s.MemoryGiB * 1024), GPUs: s.GPUs, Arm64: s.Arm64, MaxDataDisks: s.DataDisks}
}

// series is a family whose sizes grow in proportion to their vCPUs.
type series struct {
	pattern, family     string
	memory, temp, cache float64 // GiB for each vCPU
	most                int
}

// The figures are those of https://learn.microsoft.com/azure/virtual-machines/sizes/overview, where the largest
// sizes of some series have a little less memory than the proportion gives.
var regularSeries = []series{
	{"D%ds_v3", "DSv3", 4, 8, 25, 64}, {"D%d_v3", "Dv3", 4, 25, 0, 64}, {"D%ds_v4", "DSv4", 4, 0, 0, 64},
	{"D%dd_v4", "DDv4", 4, 37.5, 0, 64}, {"D%dds_v4", "DDSv4", 4, 37.5, 25, 64},
	{"D%ds_v5", "DSv5", 4, 0, 0, 96}, {"D%dds_v5", "DDSv5", 4, 37.5, 0, 96}, {"D%dls_v5", "DLSv5", 2, 0, 0, 96},
	{"D%das_v5", "DASv5", 4, 0, 0, 96}, {"D%dads_v5", "DADSv5", 4, 37.5, 0, 96},
	{"D%dps_v5", "DPSv5", 4, 0, 0, 64}, {"D%dpds_v5", "DPDSv5", 4, 37.5, 0, 64},
	{"D%ds_v6", "Dsv6", 4, 0, 0, 96}, {"D%das_v6", "Dav6", 4, 0, 0, 96},
	{"E%ds_v3", "ESv3", 8, 16, 25, 64}, {"E%ds_v4", "ESv4", 8, 0, 0, 64},
	{"E%ds_v5", "ESv5", 8, 0, 0, 96}, {"E%dds_v5", "EDSv5", 8, 37.5, 0, 96},
	{"E%das_v5", "EASv5", 8, 0, 0, 96}, {"E%dads_v5", "EADSv5", 8, 37.5, 0, 96}, {"E%dps_v5", "EPSv5", 8, 0, 0, 32},
	{"F%ds_v2", "FSv2", 2, 8, 16, 64}, {"B%ds_v2", "Bsv2", 4, 0, 0, 32},
}

var irregularSizes = []Size{
	{Name: "B2s", Family: "standardBSFamily", VCPUs: 2, MemoryGiB: 4, TempGiB: 8, CacheGiB: 30},
	{Name: "B2ms", Family: "standardBSFamily", VCPUs: 2, MemoryGiB: 8, TempGiB: 16, CacheGiB: 30},
	{Name: "B4ms", Family: "standardBSFamily", VCPUs: 4, MemoryGiB: 16, TempGiB: 32, CacheGiB: 30},
	{Name: "A2_v2", Family: "standardAv2Family", VCPUs: 2, MemoryGiB: 4, NoHostEncryption: true},
	{Name: "A4_v2", Family: "standardAv2Family", VCPUs: 4, MemoryGiB: 8, NoHostEncryption: true},
	{Name: "DS2_v2", Family: "standardDSv2Family", VCPUs: 2, MemoryGiB: 7, DataDisks: 8, TempGiB: 14, CacheGiB: 86},
	{Name: "DS3_v2", Family: "standardDSv2Family", VCPUs: 4, MemoryGiB: 14, DataDisks: 16, TempGiB: 28, CacheGiB: 172},
	{Name: "DS4_v2", Family: "standardDSv2Family", VCPUs: 8, MemoryGiB: 28, DataDisks: 32, TempGiB: 56, CacheGiB: 344},
	{Name: "NC6s_v3", Family: "standardNCSv3Family", VCPUs: 6, MemoryGiB: 112, GPUs: 1, TempGiB: 736},
	{Name: "NC4as_T4_v3", Family: "Standard NCASv3_T4 Family", VCPUs: 4, MemoryGiB: 28, GPUs: 1, TempGiB: 176},
	{Name: "NC8as_T4_v3", Family: "Standard NCASv3_T4 Family", VCPUs: 8, MemoryGiB: 56, GPUs: 1, TempGiB: 352},
	{Name: "NC16as_T4_v3", Family: "Standard NCASv3_T4 Family", VCPUs: 16, MemoryGiB: 110, GPUs: 1, TempGiB: 352},
	{Name: "NC64as_T4_v3", Family: "Standard NCASv3_T4 Family", VCPUs: 64, MemoryGiB: 440, GPUs: 4, TempGiB: 2816},
	{Name: "NC24ads_A100_v4", Family: "StandardNCADSA100v4Family", VCPUs: 24, MemoryGiB: 220, GPUs: 1, DataDisks: 8, TempGiB: 64},
	{Name: "NC48ads_A100_v4", Family: "StandardNCADSA100v4Family", VCPUs: 48, MemoryGiB: 440, GPUs: 2, DataDisks: 16, TempGiB: 128},
	{Name: "NC96ads_A100_v4", Family: "StandardNCADSA100v4Family", VCPUs: 96, MemoryGiB: 880, GPUs: 4, TempGiB: 256},
	{Name: "ND96asr_v4", Family: "Standard NDASv4_A100 Family", VCPUs: 96, MemoryGiB: 900, GPUs: 8, TempGiB: 2900},
}

// offer is all sizes, by their names in lower case.
func (s Settings) offer() map[string]Size {
	if len(s.Catalogue) == 0 {
		return catalogue(s.Sizes)
	}
	sizes := map[string]Size{}
	for _, size := range s.Catalogue {
		size.catalogued = true
		sizes[strings.ToLower(size.Name)] = size
	}
	for _, size := range s.Sizes {
		sizes[strings.ToLower(size.Name)] = size.completed()
	}
	return sizes
}

func catalogue(extra []Size) map[string]Size {
	sizes := map[string]Size{}
	add := func(s Size) { sizes[strings.ToLower(s.Name)] = s.completed() }
	for _, s := range regularSeries {
		for _, n := range []int{2, 4, 8, 16, 32, 48, 64, 96} {
			if n <= s.most {
				add(Size{
					Name: "Standard_" + fmt.Sprintf(s.pattern, n), Family: "standard" + s.family + "Family", VCPUs: n,
					MemoryGiB: s.memory * float64(n), TempGiB: int(s.temp * float64(n)), CacheGiB: int(s.cache * float64(n)),
					Arm64: strings.Contains(s.pattern, "%dp"),
				})
			}
		}
	}
	for _, s := range irregularSizes {
		s.Name = "Standard_" + s.Name
		add(s)
	}
	for _, s := range extra {
		add(s)
	}
	return sizes
}

var sizeName = regexp.MustCompile(`(?i)^standard_([a-z]+)(\d+)(.*)$`)

// completed guesses what a scenario left out from the name:
// https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
func (s Size) completed() Size {
	if parts := sizeName.FindStringSubmatch(s.Name); parts != nil {
		named, _ := strconv.Atoi(parts[2])
		s.VCPUs = cmp.Or(s.VCPUs, named)
		s.Family = cmp.Or(s.Family, "standard"+strings.ToUpper(parts[1]+strings.ReplaceAll(parts[3], "_", ""))+"Family")
	}
	s.VCPUs, s.Family = cmp.Or(s.VCPUs, 2), cmp.Or(s.Family, "standardOtherFamily")
	s.MemoryGiB, s.DataDisks = cmp.Or(s.MemoryGiB, float64(4*s.VCPUs)), cmp.Or(s.DataDisks, min(2*s.VCPUs, 32))
	return s
}

// size is zero if the name is not on offer.
func (a *Azure) size(name string) Size { return a.sizes[strings.ToLower(name)] }

// learnSize offers a size that a scenario's pool already has.
func (a *Azure) learnSize(name string) {
	if a.size(name).Name == "" {
		a.sizes[strings.ToLower(name)] = Size{Name: name, unlisted: len(a.settings.Catalogue) > 0}.completed()
	}
}

// zones are those of every region but some without any: https://learn.microsoft.com/azure/reliability/regions-list
func zones(region string) []string {
	switch strings.ToLower(region) {
	case "westus", "northcentralus", "westcentralus", "ukwest", "canadaeast", "australiasoutheast":
		return []string{}
	}
	return []string{"2", "3", "1"} // unsorted, as recorded
}

// restriction says whether a size is withheld in a whole region, and else in which zones.
func (a *Azure) restriction(size, region string) (everywhere bool, zones []string) {
	for _, r := range a.settings.Restrictions {
		if matches(r.Size, size) && matches(r.Region, region) {
			everywhere, zones = everywhere || len(r.Zones) == 0, append(zones, r.Zones...)
		}
	}
	return everywhere, zones
}
