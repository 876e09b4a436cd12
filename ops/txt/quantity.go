package txt

import (
	"fmt"
	"strings"
)

// Cores writes CPU as a request would: 250m, 1.5.
func Cores(milliCPU int64) string {
	if milliCPU > 0 && milliCPU < 1000 {
		return fmt.Sprintf("%dm", milliCPU)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(milliCPU)/1000), ".0")
}

// Bytes writes memory as a request would: 512Mi, 1.5Gi.
func Bytes(bytes int64) string {
	if bytes == 0 {
		return "0"
	}
	if bytes < 1<<30 {
		return fmt.Sprintf("%dMi", bytes>>20)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(bytes)/(1<<30)), ".0") + "Gi"
}
