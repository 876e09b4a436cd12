package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ui"
	"akspool/ui/theme"
)

// load reads content as the file in a new home directory. Pairs of a name and a value are flags or variables.
func load(t *testing.T, content string, pairs ...string) (Config, error) {
	t.Helper()
	home := t.TempDir()
	write(t, filepath.Join(home, "akspool", "config.yaml"), content)
	env, flags := map[string]string{"XDG_CONFIG_HOME": home}, map[string][]string{}
	for pair := range slices.Chunk(pairs, 2) {
		if name, isFlag := strings.CutPrefix(pair[0], "--"); isFlag {
			flags[name] = append(flags[name], pair[1])
		} else {
			env[name] = pair[1]
		}
	}
	return Load(Sources{
		Getenv: func(name string) string { return env[name] }, Flags: flags,
		Clouds: []string{"public", "usgovernment", "china"}, Themes: theme.Names, CheckKeys: ui.CheckKeys,
	})
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFlagsOverrideTheEnvironmentWhichOverridesTheFile(t *testing.T) {
	cfg, err := load(t, "subscriptions: [a]\ncloud: China\ntheme: Dark\n",
		"AKSPOOL_SUBSCRIPTIONS", "b", "AKSPOOL_CLOUD", " US Government", "--subscription", "c", "--subscription", "d, e")
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(cfg.Subscriptions, []string{"c", "d", "e"}) || cfg.Cloud != "usgovernment" || cfg.Theme != "dark" {
		t.Errorf("got %v, %s, %s", cfg.Subscriptions, cfg.Cloud, cfg.Theme)
	}
	sources := map[string]string{}
	for _, s := range cfg.Settings {
		sources[s.Key] = filepath.Base(s.Source)
	}
	for key, want := range map[string]string{"subscriptions": "--subscription", "cloud": "AKSPOOL_CLOUD", "theme": "config.yaml:3", "refresh": "default"} {
		if sources[key] != want {
			t.Errorf("%s comes from %s, want %s", key, sources[key], want)
		}
	}
}

func TestTheManualsExampleIsRead(t *testing.T) {
	page, err := os.ReadFile("../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	cfg, err := load(t, example)
	if err != nil {
		t.Fatal(err)
	}
	want := Config{
		Subscriptions: []string{"00000000-0000-0000-0000-000000000001"}, Cloud: "public", Refresh: 10 * time.Second, Theme: "auto", Mouse: true, FleetHealth: true,
		ReadOnlyClusters: []string{"rg-finance/*"}, ProtectedClusters: []string{"*-prod", "*-prod-*"},
		Drain: ops.DrainOptions{Batch: ops.Batch{Nodes: 2}, Soak: ops.Duration(5 * time.Minute), Timeout: ops.Duration(time.Hour)},
		Keys:  map[string][]string{"page-down": {"pgdown", "ctrl+v"}},
		Presets: []props.Preset{{Name: "gpu", Edits: props.Edits{
			props.Set(props.Labels, map[string]string{"workload": "training"}), props.Set(props.MaxCount, 4), props.Set(props.MinCount, 0),
			props.Set(props.Taints, []string{"sku=gpu:NoSchedule"}), props.Set(props.VMSize, "Standard_NC24ads_A100_v4"),
			props.Set(props.Zones, []string{"1", "2"}),
		}}},
	}
	for _, s := range cfg.Settings {
		if !strings.HasPrefix(s.Key, "keys.") && !strings.HasPrefix(s.Key, "presets.") && !strings.Contains(string(page), s.Key) {
			t.Errorf("the manual does not name %s", s.Key)
		}
	}
	cfg.Settings = nil
	if diff := cmp.Diff(want, cfg); diff != "" {
		t.Error(diff)
	}
}

func TestPresetsTakeYAMLsOwnShapes(t *testing.T) {
	cfg, err := load(t, `presets: {a: {vmSize: d4s_v5, tags: {owner: 'Shop, "EU"'}, kubelet-config: {podMaxPids: 100}}}`)
	if err != nil {
		t.Fatal(err)
	}
	got := cfg.Presets[0].Edits.Spec()
	if got.Pairs(props.Tags)["owner"] != `Shop, "EU"` || props.KubeletConfig.Format(got) != `{"podMaxPids":100}` || !got.Has(props.VMSize) {
		t.Errorf("got %s", got)
	}
}

func TestAFaultNamesItsPlaceAndTheNearestValidValue(t *testing.T) {
	for _, c := range []struct {
		content, want string
		pairs         []string
	}{
		{content: "\nthem: dark", want: `config.yaml:2: unknown key "them". Did you mean theme?`},
		{content: "theme: drak", want: `config.yaml:1: theme: "drak" is not valid. Did you mean dark?`},
		{content: "cloud: chna", pairs: []string{"AKSPOOL_CLOUD", "public"}, want: "config.yaml:1: cloud"},
		{content: "refresh: 10", want: `refresh: "10" is not a duration with its unit`},
		{content: "refresh: 10ms", want: "10ms is less than 1s"},
		{content: "drain:\n  batch: 0", want: `config.yaml:2: drain.batch: "0" is not a whole number from 1`},
		{content: "clusters:\n  protected: ['prod[']", want: `config.yaml:2: clusters.protected: "prod[" is not a pattern`},
		{content: "novelty: 1\nversion: 2", want: "config.yaml:2: this akspool reads version 1 of the file, not 2"},
		{content: "keys:\n  top: f7\n  botom: f8", want: `config.yaml:3: keys: there is no action "botom" to bind a key to. Did you mean bottom?`},
		{content: "keys:\n  bottom: ctrl-x\n  top: f7", want: `config.yaml:2: keys: "ctrl-x" is not a key`},
		{content: "presets:\n  a:\n    node-cont: 1", want: `config.yaml:3: presets.a: unknown key "node-cont". Did you mean node-count?`},
		{content: "presets:\n  a:\n    priority: spott", want: "Did you mean Spot?"},
		{pairs: []string{"AKSPOOL_POLL_INTERVAL", "soon"}, want: `AKSPOOL_POLL_INTERVAL: "soon" is not a duration`},
		{pairs: []string{"AKSPOOL_ARM_ENDPOINT", "http://localhost"}, want: "starts with https://"},
		{pairs: []string{"--subscription", ""}, want: "--subscription: a subscription is empty"},
		{pairs: []string{"--config", "absent.yaml"}, want: "absent.yaml"},
	} {
		if _, err := load(t, c.content, c.pairs...); !errs.Is(err, errs.Invalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q %v: got %v, want %s", c.content, c.pairs, err, c.want)
		}
	}
}

func TestTheFileIsOptionalButNotOverlookedUnderAnotherEnding(t *testing.T) {
	home := t.TempDir()
	if _, err := load(t, "", "XDG_CONFIG_HOME", home); err != nil {
		t.Error(err)
	}
	write(t, filepath.Join(home, "akspool", "config.yml"), "readOnly: true")
	if _, err := load(t, "", "XDG_CONFIG_HOME", home); err == nil || !strings.Contains(err.Error(), "Rename it") {
		t.Errorf("got %v", err)
	}
}
