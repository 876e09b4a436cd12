package change

import "akspool/ui/screen"

// Applies reports whether the screen's writing actions start a run. On every other screen they only lead to a plan.
func Applies(s screen.Screen) bool {
	switch s.(type) {
	case *review, *confirmation:
		return true
	}
	return false
}
