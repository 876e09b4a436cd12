package cli

import "testing"

func TestASignedCountIsRefused(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		for _, line := range []string{
			"scale shop apps --yes -c", "add shop new --yes --node-count", "add shop new --yes --max-pods",
			"autoscale shop auto --yes --min-count", "autoscale shop auto --yes --max-count", "update shop apps --yes --max-surge",
			"rotate shop apps --yes --node-osdisk-size", "rotate shop apps --yes --surge", "rotate shop apps --yes --batch", "history --limit",
		} {
			for _, count := range []string{"+2", "+50", "-0"} {
				sh.run(line, count).exits(2).complains(`"` + count + `"`)
			}
		}
		sh.run("scale shop apps -c +2 --yes").complains("without a sign")
		for _, file := range []string{"drain: {batch: +2}", "presets: {big: {node-count: +2}}"} {
			sh.configure(file)
			sh.run("pools").exits(2).complains(`"+2"`)
		}
		sh.AssertNoWrites()
	})
}
