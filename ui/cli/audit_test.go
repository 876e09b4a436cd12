package cli

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/estate"
)

func lonely(name string) estate.Cluster {
	return estate.WellKept("", estate.Pool("system", "D4s_v5", 1, estate.System)).Named("rg", name)
}

func auditedFleet() *sim.Scenario {
	return estate.Scenario(sim.Settings{}, estate.WellKept("").Named("rg", "kept"), lonely("lonely"))
}

func TestAuditReportsInEveryFormat(t *testing.T) {
	within(t, auditedFleet(), func(t *testing.T, sh *shell) {
		sh.run("audit kept -o json --fail-on low").exits(0).json("@this", "[]")
		sh.run("audit kept").exits(0).prints("No finding in cluster rg/kept.", "last checked on")
		sh.run("audit -o json").exits(0).json("#.[rule,severity,cluster,pool]", `[["system-one-node","high","lonely","system"]]`)
		sh.run("audit").exits(0).prints("rg/lonely, pool system", "akspool scale rg/lonely system", "Source: https://", "1 finding in 2 clusters: 1 high.")
		sh.run("audit -o Markdown").exits(0).prints("| high | system-one-node | rg/lonely, pool system |", "```sh\nakspool scale", "last checked on")
		sh.run("-o csv audit").exits(0).prints("severity,rule,", "\nhigh,system-one-node,")
		sh.run("audit --fail-on high -o json").exits(3).json("#", "1").complains("1 finding reached --fail-on high")
		sh.AssertNoWrites()
	})
}

func TestAuditRefusesBadInput(t *testing.T) {
	within(t, auditedFleet(), func(_ *testing.T, sh *shell) {
		sh.run("audit --fail-on severe").exits(2).complains("high, medium, low")
		sh.run("audit --fail-on", "").exits(2)
		sh.run("audit --rule", "").exits(2)
		sh.run("audit --rule system-one-nod").exits(2).complains("Did you mean system-one-node?")
		sh.run("audit lonelyy").exits(2).complains("lonely")
		sh.run("audit --rule blocking-budget --azure-only").exits(2).complains("needs Kubernetes")
		sh.run("audit -o yaml").exits(2).complains("table, json, markdown, csv")
		sh.run("pools -o csv").exits(2).complains("Only `akspool audit`")
		sh.run("__complete audit --rule", "").prints("system-one-node\t")
		sh.run("__complete audit -o", "").prints("markdown")
		sh.run("__complete audit lo").prints("lonely")
	})
}

func TestAPipelineCannotPassOnWhatWasNotRead(t *testing.T) {
	within(t, auditedFleet(), func(_ *testing.T, sh *shell) {
		sh.Inject(sim.Fault{API: sim.Kube, Status: http.StatusForbidden})
		sh.run("audit kept -o json").exits(0).json("#.[rule,severity,offers]", `[["unknown","unknown",[]]]`).complains("could not be read")
		sh.run("audit kept --fail-on high").exits(1).prints("could not read Kubernetes", "No finding in what could be read")
		sh.run("audit kept --fail-on high -o csv").exits(1).prints("\nunknown,unknown,")
		sh.run("audit --fail-on high").exits(3)
		sh.run("audit kept --fail-on low --azure-only").exits(0).prints("The rules that need Kubernetes were left out.")
		sh.run("audit kept --fail-on low --rule system-one-node").exits(0).prints("limited to system-one-node")
		sh.Inject(sim.Fault{Path: "managedClusters", Status: http.StatusForbidden})
		sh.run("audit --fail-on high -o json").exits(1).json("#.[rule,cluster]", `[["unknown",""]]`)
	})
}

func TestASilencedFindingIsCountedButFailsNothingUntilItExpires(t *testing.T) {
	within(t, auditedFleet(), func(_ *testing.T, sh *shell) {
		silence := func(more string) {
			sh.configure("audit: {silence: [{rule: system-one-node, reason: it is a toy, " + more + "}]}")
		}
		today := time.Now().UTC().Format(time.DateOnly)
		silence("clusters: 'RG/lone*', pool: 'sys*', until: " + today)
		sh.run("audit --fail-on low -o json").exits(0).json("@this", "[]").complains("silences 1 finding")
		sh.run("audit --fail-on low --show-silenced -o json").exits(0).json("#.silenced", `["it is a toy (until `+today+`)"]`)
		sh.run("audit").prints("No finding", "silences 1 finding", "--show-silenced")
		sh.run("audit -o markdown").prints("silences 1 finding")
		sh.run("audit --show-silenced").prints("Silenced: it is a toy")
		time.Sleep(24 * time.Hour)
		sh.run("audit --fail-on low").exits(3)
		for _, other := range []string{"clusters: kept", "clusters: lonely, pool: apps"} {
			silence(other)
			sh.run("audit --fail-on low").exits(3)
		}
	})
}

func TestALongAuditNamesEveryClusterButExplainsAFew(t *testing.T) {
	var clusters []estate.Cluster
	for i := range 8 {
		clusters = append(clusters, lonely(fmt.Sprint("c", i)))
	}
	within(t, estate.Scenario(sim.Settings{}, clusters...), func(t *testing.T, sh *shell) {
		for line, want := range map[string]int{"audit --azure-only": mostInFull, "audit --rule system-one-node": len(clusters)} {
			if r := sh.run(line).prints("rg/c0", "rg/c7", "8 findings"); strings.Count(r.out, "Fix: ") != want {
				t.Errorf("want %d findings in full: %s", want, r)
			}
		}
	})
}
