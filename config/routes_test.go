package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/errs"
)

func TestTheManualsRoutesAreRead(t *testing.T) {
	page, err := os.ReadFile("../docs/access.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	cfg, err := load(t, example, "HOME", "/home/me")
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[ops.ClusterID]string{
		{Group: "rg-bank", Name: "Vault"}:      "context vault-bastion of " + filepath.FromSlash("/home/me/.kube/bastion"),
		{Group: "rg-bank", Name: "ledger"}:     "proxy socks5://localhost:1080",
		{Group: "rg-shop", Name: "eu-private"}: "context eu-private",
		{Group: "rg-shop", Name: "shop"}:       "direct",
	} {
		if got := cfg.Routes.To(id).String(); got != want {
			t.Errorf("%s is reached by %s, want %s", id.Name, got, want)
		}
	}
}

func TestABadRouteNamesItsPlaceButNoPassword(t *testing.T) {
	for route, want := range map[string]string{
		"{proxy: 'http://h:1'}":                            "names no clusters",
		"{clusters: a}":                                    "leads nowhere",
		"{clusters: 'a[', context: c}":                     "is not a pattern",
		"{clusters: a, context: ''}":                       "it is empty",
		"{clusters: a, context: '{cluster}'}":              "Use {name} or {group}",
		"{clusters: a, context: [b, c]}":                   "one value",
		"{clusters: a, proxi: 'http://h:1'}":               "Did you mean proxy?",
		"{clusters: a, proxy: 'localhost:1080'}":           "socks5://",
		"{clusters: a, proxy:http://me:secret@h}":          "needs a space",
		"{clusters: a, proxy: 'ftp://me:secret@h'}":        "socks5://",
		"{clusters: a, proxy: 'http://me:secret%@h'}":      "Percent-encode",
		"{clusters: a, proxy: 'http://me:1/secret@h'}":     "Percent-encode",
		"{clusters: a, proxy: 'http://me:secret@h:99999'}": "HOST:PORT",
	} {
		_, err := load(t, "routes:\n- "+route)
		if !errs.Is(err, errs.Invalid) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.yaml:2") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %s", route, err, want)
		}
	}
}
