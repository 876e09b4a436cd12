package export_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"akspool/ops"
	"akspool/ops/export"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/props"
)

var shop = ops.ClusterID{Subscription: "1", Group: "rg", Name: "shop"}

func planned(t *testing.T, change ops.Change) ops.Plan {
	t.Helper()
	const common = `"vmSize":"Standard_D4s_v5","provisioningState":"Succeeded","orchestratorVersion":"1.33","currentOrchestratorVersion":"1.33.5"`
	cluster := ops.Cluster{ID: shop, Version: "1.33.5", State: ops.Succeeded, Pools: []ops.Pool{
		ops.NewPool(shop, "system", `{"mode":"System","count":2,`+common+`}`),
		ops.NewPool(shop, "apps", `{"count":4,"enableAutoScaling":true,"minCount":2,"maxCount":10,"tags":{"team":"shop"},"upgradeSettings":{"maxSurge":"10%"},`+common+`}`),
		ops.NewPool(shop, "batch", `{"count":3,`+common+`}`),
	}}
	p, err := plan.Make(change, &facts.Set{Now: time.Now(), Cluster: cluster})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var larger = props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}

func TestExportsOfEachKindOfChange(t *testing.T) {
	var got strings.Builder
	for _, change := range []ops.Change{
		{Kind: ops.Scale, Pool: "batch", Edits: props.Edits{props.Set(props.Count, 0)}},
		{Kind: ops.Scale, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 8)}},
		{Kind: ops.Scale, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 8)}, Route: ops.RaiseMinimum},
		{Kind: ops.Scale, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 8)}, Route: ops.AutoscalerOff},
		{Kind: ops.Update, Pool: "apps", Edits: props.Edits{props.Set(props.Tags, map[string]string{}), props.Set(props.UpgradeSoak, 5)}},
		{Kind: ops.Add, Pool: "spot", Like: "apps", Edits: props.Edits{props.Set(props.Priority, "Spot"), props.Set(props.Zones, []string{"1", "2"})}},
		{Kind: ops.Add, Pool: "tuned", Edits: props.Edits{
			{Path: props.KubeletConfig.Path, JSON: `{"cpuCfsQuota":true,"containerLogMaxSizeMB":50,"allowedUnsafeSysctls":["net.*"]}`},
			{Path: props.LinuxConfig.Path, JSON: `{"sysctls":{"vmMaxMapCount":262144,"netIpv4IpLocalPortRange":"32000 60000"}}`},
		}},
		{Kind: ops.Rotate, Pool: "apps", Edits: larger},
		{Kind: ops.Rotate, Pool: "system", Edits: larger, Drain: ops.DrainOptions{None: true}},
		{Kind: ops.Rotate, Pool: "batch", Edits: larger, NewName: "batch2", Drain: ops.DrainOptions{Surge: 1}},
		{Kind: ops.Delete, Pool: "batch", Accept: ops.Consents{ops.CheckLocalData.ForAll()}},
		{Kind: ops.ClearBackoff, Pool: "apps"},
		{Kind: ops.Stop, Pool: "batch"},
		{Kind: ops.Upgrade, Pool: "batch"},
		{Kind: ops.SetAutoscaler, Pool: "batch", Edits: ops.Autoscaler{On: true, Min: 4, Max: 6}.Edits()},
		{Kind: ops.Add, Pool: "old", Edits: props.Edits{props.Set(props.OSSKU, "CBLMariner")}},
	} {
		change.Cluster = shop
		p := planned(t, change)
		parse(t, export.Terraform(p))
		got.WriteString("==== " + change.Command() + "\n" + export.Az(p) + "----\n" + export.Terraform(p) + "\n")
	}
	const path = "testdata/exports.golden"
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got.String()); err != nil || diff != "" {
		t.Errorf("%v; if the change is meant, run with UPDATE_GOLDEN=1:\n%s", err, diff)
	}
}

func parse(t *testing.T, text string) *hclsyntax.Body {
	t.Helper()
	file, problems := hclsyntax.ParseConfig([]byte(text), "export.tf", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatalf("%v in\n%s", problems, text)
	}
	return file.Body.(*hclsyntax.Body)
}

// calls runs a script in a real shell, where az and kubectl are functions that note their arguments.
func calls(t *testing.T, script string) [][]string {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	const stubs = `note() { printf '%s\037' "$@" >&3; printf '\036' >&3; }
az() { if [ "$3" = show ]; then echo 1; else note "$@"; fi; }
kubectl() { if [ "$1" = get ]; then printf 'node/%s\n' a b c; else note "$@"; fi; }
exec 3>&1
`
	out, err := exec.Command("sh", "-c", stubs+script).Output()
	if err != nil {
		t.Fatalf("%v in\n%s", err, script)
	}
	var all [][]string
	for call := range strings.SplitSeq(strings.TrimSuffix(string(out), "\x1f\x1e"), "\x1f\x1e") {
		all = append(all, strings.Split(call, "\x1f"))
	}
	return all
}

func tagged(t *testing.T, tags map[string]string) ops.Plan {
	return planned(t, ops.Change{Kind: ops.Update, Pool: "batch", Edits: props.Edits{props.Set(props.Tags, tags)}})
}

func TestTextStaysTextInTheShellAndInHCL(t *testing.T) {
	tags := map[string]string{"it's": `say "hi" to $HOME`, "two words": "`echo a` $(echo b); ${var.c} %{ if d }", "z": `back\slash é`}
	p := tagged(t, tags)
	call := calls(t, export.Az(p))[0]
	if got, want := call[slices.Index(call, "--tags")+1:], props.Tags.Items(p.To.Spec); !slices.Equal(got, want) {
		t.Errorf("az got %q, want %q", got, want)
	}
	value, problems := parse(t, export.Terraform(p)).Blocks[0].Body.Attributes["tags"].Expr.Value(nil)
	for key, want := range tags {
		if problems.HasErrors() || value.GetAttr(key).AsString() != want {
			t.Errorf("Terraform reads %#v, %v; want %q", value, problems, tags)
		}
	}
}

// az replaces key=@path by the content of that file, and takes a word that starts with a dash for a flag.
func TestTagsThatAzWouldMisreadGoAsJSON(t *testing.T) {
	for _, tags := range []map[string]string{{"owner": "@shop"}, {"--debug": "x"}} {
		call := calls(t, export.Az(tagged(t, tags)))[0]
		document, isSet := strings.CutPrefix(call[slices.Index(call, "--set")+1], "properties.tags=")
		var got map[string]string
		if err := json.Unmarshal([]byte(document), &got); err != nil || !isSet || !cmp.Equal(got, tags) || strings.Contains(document, "@") {
			t.Errorf("%v is sent as %q", tags, call)
		}
	}
}

func TestASurgeGrowsTheNewPoolAheadOfEachDrain(t *testing.T) {
	p := planned(t, ops.Change{Kind: ops.Rotate, Pool: "batch", Edits: larger, NewName: "batch2", Drain: ops.DrainOptions{Surge: 1}})
	var got []string
	for _, call := range calls(t, export.Az(p)) {
		if call[0] == "drain" {
			got = append(got, "drain "+call[len(call)-1])
		} else if strings.HasPrefix(call[min(2, len(call)-1)], "delete") || slices.Contains(call, "scale") {
			got = append(got, call[2]+" "+call[len(call)-1])
		}
	}
	want := []string{"drain node/a", "delete-machines a", "scale 2", "drain node/b", "delete-machines b", "scale 3", "drain node/c", "delete batch"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFlagsThatAreWiderThanTheConsentSaySo(t *testing.T) {
	p := planned(t, ops.Change{Kind: ops.Delete, Pool: "batch", Accept: ops.Consents{"bare-pod", "bypass-budget=shop/ledger"}})
	if strings.Contains(export.Az(p), "emptydir") {
		t.Errorf("emptyDir volumes are discarded for no reason:\n%s", export.Az(p))
	}
	p.Findings = append(p.Findings, ops.Finding{Check: ops.CheckScratch, Severity: ops.Warning})
	script := export.Az(p)
	all := calls(t, script)
	drain := all[slices.IndexFunc(all, func(call []string) bool { return call[0] == "drain" })]
	for flag, wider := range map[string]bool{"--force": false, "--delete-emptydir-data": true, "--disable-eviction": true} {
		if !slices.Contains(drain, flag) || strings.Contains(script, "# "+flag+" is wider") != wider {
			t.Errorf("%s is wrong in\n%s", flag, script)
		}
	}
	if !strings.Contains(script, "only for shop/ledger.") {
		t.Errorf("the consent is not named in\n%s", script)
	}
}

func TestAnAutoscaledPoolsCountIsLeftAlone(t *testing.T) {
	for _, change := range []ops.Change{
		{Kind: ops.SetAutoscaler, Pool: "apps", Edits: ops.Autoscaler{On: true, Min: 6, Max: 12}.Edits()},
		{Kind: ops.SetAutoscaler, Pool: "batch", Edits: ops.Autoscaler{On: true, Min: 1, Max: 5}.Edits()},
		{Kind: ops.Rotate, Pool: "apps", Edits: larger, NewName: "apps2"},
	} {
		p := planned(t, change)
		if text := export.Terraform(p); strings.Contains(text, "node_count") || !strings.Contains(text, "max_count") {
			t.Errorf("%s:\n%s", change.Command(), text)
		}
		if text := export.Az(p); strings.Contains(text, "nodepool scale") || strings.Contains(text, ops.IntentTagPrefix) {
			t.Errorf("%s:\n%s", change.Command(), text)
		}
	}
}
