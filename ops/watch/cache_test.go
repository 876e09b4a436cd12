package watch_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/watch"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

// computer starts akspool again and again with one cache directory.
type computer struct {
	t     *testing.T
	world *simtest.World
	dir   string
}

// afterAVisit has shown the clusters an hour ago.
func afterAVisit(t *testing.T, clusters []estate.Cluster, then func(*testing.T, *computer)) {
	synctest.Test(t, func(t *testing.T) {
		c := &computer{t, simtest.Run(t, estate.Scenario(sim.Settings{}, clusters...)), t.TempDir()}
		s := c.start()
		s.showsClusters(time.Second, len(clusters))
		s.Close()
		time.Sleep(time.Hour)
		then(t, c)
	})
}

func (c *computer) start(tweaks ...func(*wire.Settings)) *screen {
	e := wiretest.Engine(c.t, c.world, append(tweaks, func(s *wire.Settings) { s.Engine.CacheDir = c.dir })...)
	return &screen{Engine: e, world: c.world, t: c.t, snapshots: e.Watch(c.t.Context())}
}

// remembers is what a start shows before Azure answers.
func (c *computer) remembers(tweaks ...func(*wire.Settings)) *ops.Fleet {
	defer c.world.Inject(sim.Fault{API: sim.Login, Delay: time.Second})()
	s := c.start(tweaks...)
	defer s.Close()
	return (<-s.snapshots).Fleet
}

func (c *computer) file() (path string, content []byte) {
	c.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(c.dir, "fleet-*"))
	if len(paths) != 1 {
		c.t.Fatalf("the cache has the files %q", paths)
	}
	content, err := os.ReadFile(paths[0])
	must(c.t, err)
	return paths[0], content
}

func (c *computer) replace(pairs ...string) {
	path, content := c.file()
	must(c.t, os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(string(content))), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheFirstSnapshotHasTheLastKnownFleet(t *testing.T) {
	afterAVisit(t, fleetOf(2, 2, estate.Pool("apps", "D4s_v5", 2, estate.Autoscaled(2, 8)), estate.MixedPool("tools")), func(t *testing.T, c *computer) {
		old := c.remembers()
		if old.Listed || old.Cached.Value != 4 || time.Since(old.Cached.At) < time.Hour || len(old.Subscriptions) != 2 {
			t.Fatalf("the first snapshot is %+v", old)
		}
		fresh := c.start().showsClusters(2*time.Second, 4)
		if fresh.Cached.Value != 0 || fresh.Clusters[0].Cached {
			t.Errorf("%d clusters are still from the cache", fresh.Cached.Value)
		}
		for i, want := range fresh.Clusters[0].Pools {
			got := old.Clusters[0].Pools[i]
			sameSizes := slices.Equal(got.Sizes(), want.Sizes())
			if got.Spec, got.ETag = want.Spec, want.ETag; got != want || !sameSizes {
				t.Errorf("the cache has %+v, and Azure %+v", got, want)
			}
		}
	})
}

func TestWhatIsGoneLeavesTheScreenAndTheCache(t *testing.T) {
	for name, subscriptions := range map[string]int{"lists": 2, "Resource Graph": watch.GraphFrom + 1} {
		t.Run(name, func(t *testing.T) {
			afterAVisit(t, fleetOf(subscriptions, 2), func(t *testing.T, c *computer) {
				c.replace(idOf(0, 1).Name, "deleted", subscription(1), subscription(99))
				if old := c.remembers(); old.Cluster(ops.ClusterID{Subscription: subscription(0), Group: "rg", Name: "deleted"}) == nil {
					t.Fatal("the cache lacks the cluster")
				}
				fleet := c.start().showsClusters(2*time.Second, 2*subscriptions)
				if _, content := c.file(); len(fleet.Subscriptions) != subscriptions || bytes.Contains(content, []byte("deleted")) {
					t.Errorf("there are %d subscriptions, and the cache is %s", len(fleet.Subscriptions), content)
				}
			})
		})
	}
}

func TestASubscriptionThatFailsKeepsItsOldRowsUnlessItIsForbidden(t *testing.T) {
	afterAVisit(t, fleetOf(3, 1), func(t *testing.T, c *computer) {
		c.world.Inject(sim.Fault{Path: subscription(0), Status: http.StatusBadGateway})
		c.world.Inject(sim.Fault{Path: subscription(1), Status: http.StatusForbidden, Code: "AuthorizationFailed"})
		s := c.start()
		if fleet := s.showsClusters(time.Minute, 2); !fleet.Cluster(idOf(0, 0)).Cached || fleet.Cached.Value != 1 || fleet.RefreshFailure(idOf(0, 0)) == nil {
			t.Errorf("the fleet is %+v", fleet)
		}
		s.Close()
		if old := c.remembers(); len(old.Clusters) != 2 || time.Since(old.Cluster(idOf(0, 0)).ReadAt) < time.Hour {
			t.Errorf("saving has made the row younger, or lost it: %+v", old)
		}
	})
}

func TestNothingButTheScreenReliesOnTheCache(t *testing.T) {
	afterAVisit(t, fleetOf(1, 1), func(t *testing.T, c *computer) {
		c.world.Inject(sim.Fault{Method: http.MethodGet, Status: http.StatusBadGateway})
		before, s, id := len(c.world.Requests()), c.start(), idOf(0, 0)
		s.Focus(id)
		shown := s.after(time.Minute)
		_, planned := s.Plan(t.Context(), ops.Change{Kind: ops.Scale, Cluster: id, Pool: "system", Edits: props.Edits{props.Set(props.Count, 4)}}, nil)
		_, listed := s.Fleet(t.Context())
		_, found := s.FindToLook(t.Context(), id.Name)
		_, connected := s.Kube(t.Context(), *shown.Fleet.Cluster(id))
		if planned == nil || listed == nil || found == nil || connected == nil || shown.Kube.Err == nil {
			t.Errorf("plan: %v, list: %v, find: %v, connect: %v, screen: %v", planned, listed, found, connected, shown.Kube.Err)
		}
		for _, r := range c.world.Requests()[before:] {
			if r.API == sim.Kube || strings.Contains(r.Path, "Credential") {
				t.Errorf("%s was asked for", r.Path)
			}
		}
	})
}

func TestTheCacheKeepsARotationWithoutTheUsersText(t *testing.T) {
	in := ops.Intent{ID: "5e1f", Goal: ops.KeepName, Role: ops.Original, Direction: ops.Forward, Pool: "apps", Via: "appstmp", By: "hunter2@laptop",
		Edits: props.Edits{props.Set(props.Labels, map[string]string{"key": "hunter2"})}, Accept: ops.Consents{"local-data=hunter2"}}
	tagged := func(name, text string) estate.Props {
		return estate.Pool(name, "D4s_v5", 1, estate.Props{"tags": estate.Props{ops.IntentTagPrefix + "1": text}})
	}
	pools := []estate.Props{
		estate.Pool("apps", "D4s_v5", 1, estate.Props{"tags": ops.Pool{}.Spec.With(in.TagEdit(ops.Pool{})).Pairs(props.Tags)}),
		tagged("torn", `{"v":2,"edits":"hunter2`), tagged("newer", `{"v":99,"edits":"hunter2"}`),
	}
	afterAVisit(t, fleetOf(1, 1, pools...), func(t *testing.T, c *computer) {
		old := c.remembers().Clusters[0]
		if r, _ := old.RotationOf("appstmp"); r.ID != in.ID || !r.CanRollBack() || len(r.Edits)+len(r.Accept)+len(r.By) > 0 {
			t.Errorf("the rotation is %+v", r)
		}
		if _, content := c.file(); bytes.Contains(content, []byte("hunter2")) {
			t.Errorf("the cache is %s", content)
		}
		for name, want := range map[string]string{"torn": "damaged", "newer": "format 99"} {
			pool, _ := old.Pool(name)
			if _, err := pool.Intent(); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("the tags of %s give %v", name, err)
			}
		}
	})
}

func TestTheCacheIsPrivateAndHasNoSecret(t *testing.T) {
	pool := estate.Pool("apps", "D4s_v5", 1, estate.Labelled("key", "hunter2"), estate.Props{"tags": estate.Props{"password": "hunter2", ops.IntentTagPrefix + "1": "{"}})
	afterAVisit(t, fleetOf(1, 1, pool), func(t *testing.T, c *computer) {
		s := c.start()
		s.Focus(idOf(0, 0))
		s.after(time.Minute)
		s.Close()
		path, content := c.file()
		info, err := os.Stat(path)
		if must(t, err); info.Mode() != 0o600 {
			t.Errorf("its mode is %s", info.Mode())
		}
		for _, secret := range []string{"hunter2", c.world.Secret, c.world.ClientID, "eyJ", "certificate"} {
			if bytes.Contains(content, []byte(secret)) {
				t.Errorf("it has %q: %s", secret, content)
			}
		}
		if apps, _ := c.remembers().Clusters[0].Pool("apps"); !apps.Claimed {
			t.Error("it has lost the rotation's tags")
		}
	})
}

func TestTheCacheIsNotWrittenOnEveryRefresh(t *testing.T) {
	afterAVisit(t, fleetOf(1, 1), func(t *testing.T, c *computer) {
		s, versions := c.start(), map[string]bool{}
		for range 11 * 12 {
			s.after(5 * time.Second)
			_, content := c.file()
			versions[string(content)] = true
		}
		if len(versions) != 3 {
			t.Errorf("it was written %d times in 11 minutes", len(versions))
		}
	})
}

func TestEachLoginCloudAndFilterHasItsOwnCache(t *testing.T) {
	afterAVisit(t, fleetOf(2, 1), func(t *testing.T, c *computer) {
		for name, other := range map[string]func(*wire.Settings){
			"application":  func(s *wire.Settings) { s.Login.ClientID = subscription(7) },
			"tenant":       func(s *wire.Settings) { s.Login.Tenant = subscription(7) },
			"cloud":        func(s *wire.Settings) { s.Cloud = "china" },
			"endpoint":     func(s *wire.Settings) { s.ARMEndpoint += "/other" },
			"subscription": func(s *wire.Settings) { s.Engine.Subscriptions = []string{subscription(0)} },
		} {
			if fleet := c.remembers(other); len(fleet.Clusters) > 0 {
				t.Errorf("another %s is shown %d clusters", name, len(fleet.Clusters))
			}
		}
		if fleet := c.remembers(); len(fleet.Clusters) != 2 {
			t.Errorf("the first login has %d clusters left", len(fleet.Clusters))
		}
	})
}

func TestTheFleetIsNotSavedForALoginThatHasChanged(t *testing.T) {
	afterAVisit(t, fleetOf(1, 1), func(t *testing.T, c *computer) {
		_, before := c.file()
		var login *wire.Login
		c.world.Inject(sim.Fault{Delay: time.Second})
		s := c.start(func(s *wire.Settings) { login = s.Login })
		login.ClientID = subscription(7)
		s.after(time.Minute)
		s.Close()
		if _, after := c.file(); !bytes.Equal(before, after) {
			t.Error("the file has changed")
		}
	})
}

func TestAFileThatIsNotAkspoolsOwnIsIgnoredAndReplaced(t *testing.T) {
	for name, spoil := range map[string]func(c *computer, path string){
		"torn":            func(c *computer, path string) { must(c.t, os.Truncate(path, 300)) },
		"empty":           func(c *computer, path string) { must(c.t, os.Truncate(path, 0)) },
		"oversized":       func(c *computer, _ string) { c.replace(`"owner"`, strings.Repeat(" ", 32<<20)+`"owner"`) },
		"later version":   func(c *computer, _ string) { c.replace(`"version":1`, `"version":2`) },
		"another owner's": func(c *computer, _ string) { c.replace(`"owner":"`, `"owner":"0`) },
		"open to others":  func(c *computer, path string) { must(c.t, os.Chmod(path, 0o666)) },
		"from the future": func(c *computer, _ string) { c.replace(`"readAt":"2`, `"readAt":"3`) },
		"too old":         func(*computer, string) { time.Sleep(30 * 24 * time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			afterAVisit(t, fleetOf(1, 1), func(t *testing.T, c *computer) {
				path, _ := c.file()
				if spoil(c, path); len(c.remembers().Clusters) > 0 {
					t.Error("it was shown")
				}
				if c.start().showsClusters(2*time.Second, 1); len(c.remembers().Clusters) != 1 {
					t.Error("it was not replaced")
				}
			})
		})
	}
}

func TestTextFromTheCacheIsCleaned(t *testing.T) {
	afterAVisit(t, fleetOf(1, 1), func(t *testing.T, c *computer) {
		c.replace(`"name":"`, `"name":"\u001b`, "aks-00", `\u001b`, "Succeeded", `\u001b`, "westeurope", `\u001b`, "Standard_", `\u001b`)
		got := c.remembers().Clusters[0]
		pool := got.Pools[0]
		for _, text := range []string{got.ID.Name, got.SubscriptionName, got.Location, string(got.State), pool.Name, pool.Size, string(pool.State)} {
			if !strings.HasPrefix(text, "\ufffd") {
				t.Errorf("%q was not cleaned", text)
			}
		}
	})
}
