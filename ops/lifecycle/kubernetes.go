package lifecycle

import (
	"strconv"
	"strings"
	"time"
)

// longTermSupport is the month in which AKS's long-term support of each minor version of Kubernetes 1 ends.
// https://learn.microsoft.com/azure/aks/supported-kubernetes-versions
var longTermSupport = map[int]string{
	30: "2026-07", 31: "2026-11", 32: "2027-03", 33: "2027-07", 34: "2027-11", 35: "2028-03", 36: "2028-06", 37: "2028-10",
}

const oldestListed = 30

// Unsupported reports whether AKS no longer supports a minor version, such as 1.29, under any support plan.
func Unsupported(minor string, now time.Time) bool {
	n, err := strconv.Atoi(strings.TrimPrefix(minor, "1."))
	ends, listed := longTermSupport[n]
	return err == nil && n < oldestListed || listed && ends < now.Format("2006-01")
}
