package config

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"akspool/ops/audit"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

func TestSilencesAreReadAndShown(t *testing.T) {
	cfg, err := load(t, `
audit:
  silence:
    - rule: System-One-Node
      clusters: ["*-dev", rg/x]
      reason: |
        It is cheap, and
        nobody minds.
    - {rule: system-one-node, clusters: shop, pool: 007, until: 2020/3/1, reason: yes}
`)
	if err != nil {
		t.Fatal(err)
	}
	const rule, cheap = "system-one-node", "It is cheap, and nobody minds."
	if diff := cmp.Diff([]audit.Silence{
		{Rule: rule, Cluster: "*-dev", Reason: cheap}, {Rule: rule, Cluster: "rg/x", Reason: cheap},
		{Rule: rule, Cluster: "shop", Pool: "007", Until: "2020-03-01", Reason: "yes"},
	}, cfg.Silences); diff != "" {
		t.Error(diff)
	}
	shown, _ := seq.Find(cfg.Settings, func(s Setting) bool { return s.Key == "audit.silence.2" })
	if shown.Value != "system-one-node in pool 007 of shop, expired on 2020-03-01: yes" || !strings.HasSuffix(shown.Source, "config.yaml:9") {
		t.Errorf("the second is shown as %+v", shown)
	}
}

func TestABadSilenceIsRefusedWithItsLine(t *testing.T) {
	const rule, rest = "rule: system-one-node\n", "clusters: x\nreason: y\n"
	for entry, want := range map[string]string{
		"rule: system-one-nod\n" + rest:        `:3: audit.silence.rule: there is no audit rule "system-one-nod". Did you mean system-one-node?`,
		rest:                                   ":3: audit.silence: this entry has no rule",
		rule + "reason: y\n":                   ":3: audit.silence: this entry has no clusters",
		rule + "clusters: x\n":                 ":3: audit.silence: this entry has no reason",
		rule + "clusters: x\nreason: ' '\n":    ":3: audit.silence: this entry has no reason",
		rule + "clusters: '[x'\nreason: y\n":   ":4: audit.silence.clusters:",
		rule + rest + "pool: ''\n":             ":6: audit.silence.pool:",
		rule + rest + "pool: a,b\n":            ":6: audit.silence.pool:",
		rule + rest + "until: 01/02/2027\n":    `:6: audit.silence.until: "01/02/2027" is not a date`,
		rule + rest + "until: 2027-02-30\n":    ":6: audit.silence.until:",
		rule + "cluster: x\nreason: because\n": "Did you mean clusters?",
	} {
		_, err := load(t, "audit:\n  silence:\n  - "+strings.ReplaceAll(entry, "\n", "\n    "))
		if !errs.Is(err, errs.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", entry, err, want)
		}
	}
}

func TestTheManualsSilencesAreRead(t *testing.T) {
	page, err := os.ReadFile("../docs/audit.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\naudit:")
	example, _, _ = strings.Cut(example, "```")
	if cfg, err := load(t, "audit:"+example); err != nil || len(cfg.Silences) != 3 {
		t.Errorf("got %v, %v", cfg.Silences, err)
	}
}
