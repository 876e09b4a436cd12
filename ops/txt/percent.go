package txt

import "fmt"

// Percent rounds a share down, as `kubectl describe node` does, so that 100% means full.
func Percent(share float64) string {
	const slack = 1e-9 // 0.29 * 100 is just below 29
	return fmt.Sprintf("%d%%", int(share*100+slack))
}
