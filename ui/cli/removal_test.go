package cli

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestAScaleInAndARemovalOfferTheirOtherWay(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		node := gjson.Get(sh.run("nodes shop apps -o json").out, "0.name").Str
		sh.run("remove-node shop --dry-run", node).exits(0).prints("Other ways", " --replace")
		sh.run("remove-node shop --replace --yes", node).exits(0)
		sh.hasCount("apps", 3)
		sh.run("scale shop apps --node-count 2 --dry-run").exits(0).prints("Other ways", "akspool scale rg-shop/shop apps --node-count 2 --drain")
		sh.run("scale shop apps --node-count 2 --drain --batch 2 --yes").exits(0)
		sh.hasCount("apps", 2)
		sh.AssertNoHarm()
	})
}
