package prices

import (
	"cmp"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"

	"akspool/sim/arm"
)

// Every figure here is illustrative. The rules give about the proportions between the series that Azure's list has:
// https://azure.microsoft.com/pricing/details/virtual-machines/linux/
const (
	perVCPU        = 0.0375 // US dollars an hour
	perGiB         = 0.005
	perLocalDisk   = 0.0105 // for each vCPU of a size with a d in its name
	windowsPerVCPU = 0.046
	spotShare      = 0.185
	lowPriority    = 0.2
)

// https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
var sizeName = regexp.MustCompile(`(?i)^standard_([a-z]+)[\d-]+([a-z]*)(?:_\w+?)??(?:_v(\d+))?$`)

type name struct {
	class, features string
	generation      int
}

func parse(size string) name {
	parts := sizeName.FindStringSubmatch(size)
	if parts == nil {
		return name{class: "D", generation: 1}
	}
	generation, _ := strconv.Atoi(parts[3]) // the first has no number
	return name{strings.ToUpper(parts[1]), strings.ToLower(parts[2]), max(1, generation)}
}

func (n name) has(feature string) bool { return strings.Contains(n.features, feature) }

// series is such as Ddsv5.
func (n name) series() string {
	if n.generation == 1 {
		return n.class + n.features
	}
	return n.class + n.features + "v" + strconv.Itoa(n.generation)
}

var (
	byGeneration = map[int]float64{2: 1.24, 3: 1.045, 4: 1, 5: 1, 6: 1.05}
	byClass      = map[string]float64{"A": 0.92, "B": 0.835, "F": 1.02, "L": 1.3, "M": 1.5}
)

// linux is the hourly price of a size in West Europe.
func linux(size arm.Size) float64 {
	n, vcpus := parse(size.Name), float64(size.VCPUs)
	price := perVCPU*vcpus + perGiB*size.MemoryGiB
	if n.has("d") {
		price += perLocalDisk * vcpus
	}
	price *= cmp.Or(byClass[n.class], byGeneration[n.generation], 1.1)
	switch {
	case size.Arm64 || n.has("p"):
		price *= 0.8
	case n.has("a"):
		price *= 0.905
	}
	if strings.Contains(strings.ToUpper(size.Name), "_T4") {
		return price + 0.38*float64(size.GPUs)
	}
	return price + 2.8*float64(size.GPUs)
}

// regional is how a region's prices compare with West Europe's: between 0.85 and 1.1 times.
func regional(region string) float64 {
	if region == "westeurope" {
		return 1
	}
	return 0.85 + float64(crc32.ChecksumIEEE([]byte(region))%26)/100
}

// perDollar has the currencies that the API's reference lists.
var perDollar = map[string]float64{
	"USD": 1, "AUD": 1.5, "BRL": 5.5, "CAD": 1.4, "CHF": 0.85, "CNY": 7, "DKK": 6.7, "EUR": 0.9, "GBP": 0.8,
	"INR": 85, "JPY": 150, "KRW": 1400, "NOK": 10.5, "NZD": 1.7, "RUB": 80, "SEK": 10, "TWD": 32,
}

// https://learn.microsoft.com/azure/virtual-machines/disks-types
var diskTiers = []struct {
	number int
	gib    float64
}{{4, 32}, {6, 64}, {10, 128}, {15, 256}, {20, 512}, {30, 1024}, {40, 2048}, {50, 4096}}
