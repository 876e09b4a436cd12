package cli

import (
	"strings"
	"syscall"
	"testing"
)

// head is a pipe that closes after the first write.
type head struct{ closed bool }

func (h *head) Write(data []byte) (int, error) {
	if h.closed {
		return 0, syscall.EPIPE
	}
	h.closed = true
	return len(data), nil
}

func TestAClosedPipePausesWhatCanBeTakenUpAndLetsTheRestFinish(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		piped := func(line string) result { return sh.runInto(t.Context(), &head{}, strings.Fields(line)) }
		piped("scale shop apps --node-count 4 --yes").exits(0)
		sh.hasCount("apps", 4)

		piped("remove-node shop " + sh.Main().Machines("apps")[0].Name + " --yes").exits(4).complains("akspool remove-node")
		for _, line := range []string{"rotate shop apps --node-vm-size Standard_D8s_v5 --yes", "rotation resume shop apps --yes -o json"} {
			piped(line).exits(4).complains("the output cannot be written", "akspool rotation resume rg-shop/shop apps")
			if left := sh.Main().Kube().Leases(); len(left) > 0 && left[0].Spec.HolderIdentity != nil {
				t.Errorf("%s still holds the Lease %s", line, left[0].Name)
			}
		}
		sh.run("rotation resume shop apps --yes").exits(0)
		sh.AssertNoHarm()

		if r := sh.runInto(t.Context(), &head{closed: true}, []string{"pools"}).exits(0); r.err != "" {
			t.Errorf("a list complains of its reader: %s", r)
		}
	})
}
