package change_test

import (
	"testing"

	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func TestASignedCountIsRefusedWhileTyping(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("+2").Sees("not a whole number").Press("enter").Sees("Scale apps in aks-main", "not a whole number").Press("esc")
		goTo(t, op.Press("r"), "Surge").Type("+2").Sees("without a sign")
		world.AssertNoWrites()
	})
}
