package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"akspool/config"
	"akspool/ops/engine"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

// shell runs command lines in process, on a simulated world.
type shell struct {
	*simtest.World
	t    *testing.T
	home string
	// keyboard is the terminal's input. Without one, nobody can answer.
	keyboard io.Reader
	// toAzure replaces the world's own transport.
	toAzure http.RoundTripper
}

// shop has a manual pool apps with a web service, and an autoscaled pool auto.
func shop(more ...estate.Props) estate.Cluster {
	pools := []estate.Props{estate.Pool("apps", "D4s_v5", 3), estate.Pool("auto", "D4s_v5", 2, estate.Autoscaled(2, 10), estate.Tainted("auto=only:NoSchedule"))}
	return estate.Of(manifest.Deployment("web", 4)+manifest.MinAvailable("web", 3), append(pools, more...)...).Named("rg-shop", "shop")
}

func on(t *testing.T, cluster estate.Cluster, story func(*testing.T, *shell)) {
	within(t, estate.Scenario(sim.Settings{}, cluster), story)
}

func within(t *testing.T, scenario *sim.Scenario, story func(*testing.T, *shell)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { story(t, &shell{World: simtest.Run(t, scenario), t: t, home: t.TempDir()}) })
}

func (sh *shell) write(belowHome, content string) {
	sh.t.Helper()
	path := filepath.Join(sh.home, belowHome)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		sh.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		sh.t.Fatal(err)
	}
}

func (sh *shell) configure(yaml string) { sh.write(".config/akspool/config.yaml", yaml) }

// run splits the line at spaces, and adds the other arguments as they are.
func (sh *shell) run(line string, more ...string) result {
	var out strings.Builder
	r := sh.runInto(sh.t.Context(), &out, append(strings.Fields(line), more...))
	r.out = out.String()
	return r
}

func (sh *shell) runInto(ctx context.Context, out io.Writer, args []string) result {
	var stderr strings.Builder
	code := Run(ctx, Host{
		Version: "1.2.3", In: sh.keyboard, Interactive: sh.keyboard != nil, Out: out, Err: &stderr, Clouds: wire.Clouds,
		Getenv:    func(name string) string { return map[string]string{"HOME": sh.home, "TERM": "xterm"}[name] },
		Simulator: Simulator{Rehearsals: wiretest.Rehearsals},
		Open: func(cfg config.Config, log *slog.Logger) (*engine.Engine, error) {
			return wiretest.Engine(sh.t, sh.World, func(s *wire.Settings) {
				s.Engine, s.Transport = wire.Configured(cfg, log, "").Engine, cmp.Or(sh.toAzure, s.Transport)
				cfg.Prices.Endpoint = s.Prices.Endpoint
				s.Prices = cfg.Prices
			}), nil
		},
	}, args)
	return result{t: sh.t, args: args, code: code, err: stderr.String()}
}

func (sh *shell) hasCount(pool string, want int64) {
	sh.t.Helper()
	if got := sh.Main().Pool(pool).Get("count").Int(); got != want {
		sh.t.Errorf("pool %s has %d nodes, want %d", pool, got, want)
	}
}

type result struct {
	t        *testing.T
	args     []string
	code     int
	out, err string
}

func (r result) String() string { return fmt.Sprintf("%q\n%s%s", r.args, r.out, r.err) }

func (r result) exits(code int) result {
	r.t.Helper()
	if r.code != code {
		r.t.Errorf("exit %d, want %d: %s", r.code, code, r)
	}
	return r
}

func (r result) prints(texts ...string) result {
	r.t.Helper()
	return r.has("output", r.out, texts)
}

func (r result) complains(texts ...string) result {
	r.t.Helper()
	return r.has("error output", r.err, texts)
}

func (r result) has(name, stream string, texts []string) result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(stream, text) {
			r.t.Errorf("the %s lacks %q: %s", name, text, r)
		}
	}
	return r
}

// json checks that the output is one JSON value, in which each path is followed by the JSON that it leads to.
func (r result) json(pairs ...string) result {
	r.t.Helper()
	if !gjson.Valid(r.out) {
		r.t.Fatalf("the output is not JSON: %s", r)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if got := gjson.Get(r.out, pair[0]+"|@ugly").Raw; got != pair[1] {
			r.t.Errorf("%s is %s, want %s: %s", pair[0], got, pair[1], r)
		}
	}
	return r
}

// events is json for an output of one value a line.
func (r result) events(pairs ...string) result {
	r.t.Helper()
	r.out = "[" + strings.ReplaceAll(strings.TrimSpace(r.out), "\n", ",") + "]"
	return r.json(pairs...)
}
