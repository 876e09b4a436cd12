package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"akspool/ops/plan"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// saves runs a change with --out, and returns the file's path.
func (sh *shell) saves(change string, more ...string) string {
	sh.t.Helper()
	path := filepath.Join(sh.home, "plan.json")
	sh.ForgetRequests()
	sh.run(change, append(more, "--out", path)...).exits(0).complains("Nothing was written", "akspool apply "+path)
	sh.AssertNoWrites()
	return path
}

func content(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestEveryChangeTakesOut(t *testing.T) {
	on(t, shop(), func(_ *testing.T, sh *shell) {
		for _, op := range plan.Operations {
			command := string(op.Kind)
			if op.Target == plan.UnfinishedRotation {
				command = "rotation " + command
			}
			sh.run(command + " --help").prints("--out FILE")
		}
	})
}

func TestOutSavesWhateverTheOtherFlags(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		const scale = "scale shop apps --node-count 5"
		for _, flags := range []string{"", " --yes", " --dry-run", " --export az", " --read-only"} {
			path := sh.saves(scale + flags)
			sh.run("status", path).exits(0).prints("waiting")
			_ = os.Remove(path)
		}
		path := filepath.Join(sh.home, "my plan.json")
		sh.run(scale+" --out", path).prints("Node count  3 -> 5").complains("akspool apply '" + path + "'")
		sh.run(scale+" -o json --out", path).exits(0).json("changes.0.to", `"5"`)

		sh.run("apply --yes", sh.saves("scale shop apps --node-count 3")).exits(0)
		sh.AssertNoWrites()
	})
}

func TestOutLosesNoFile(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		path := sh.saves("scale shop apps --node-count 5")
		saved := content(path)
		sh.Main().Apply(manifest.Deployment("cache", 1, manifest.EmptyDir()))
		time.Sleep(time.Minute)
		sh.run("rotate shop apps --max-pods 50 --out", path).exits(3).prints("blocker").complains("--accept local-data=", "--out "+path)
		sh.run("scale shop apps --node-count 900 --out", path+".new").exits(3)
		if _, err := os.Stat(path + ".new"); err == nil || content(path) != saved {
			t.Error("a blocked plan was saved")
		}

		sh.write("notes.txt", "mine")
		sh.ForgetRequests()
		for out, want := range map[string]string{
			filepath.Join(sh.home, "notes.txt"): "is not a plan", filepath.Join(sh.home, "none", "p.json"): "there is no folder",
			sh.home: "is a folder", "": "empty", "json": "-o sets the format",
		} {
			sh.run("scale shop apps --node-count 5 --out", out).exits(2).complains(want)
		}
		if len(sh.Requests()) > 0 || content(filepath.Join(sh.home, "notes.txt")) != "mine" {
			t.Error("a path was refused too late")
		}
	})
}

func TestAReaderSavesWhatOnlyAWriterApplies(t *testing.T) {
	on(t, shop(), func(_ *testing.T, sh *shell) {
		const rotate = "rotate shop apps --max-pods 50 --new-name next"
		sh.configure("clusters: {readOnly: shop}")
		sh.Azure.Set(func(s *arm.Settings) { s.NotActions = []string{"*/write", "*/delete"} })
		allow := sh.Main().Kube().Deny("patch", "nodes")
		sh.run(rotate + " --dry-run").exits(3)
		path := sh.saves(rotate)

		sh.run("apply --yes", path).exits(3).complains("read-only")
		sh.configure("")
		sh.run("apply --yes", path).exits(3).complains("the login")
		sh.AssertNoWrites()
		sh.Azure.Set(func(s *arm.Settings) { s.NotActions = nil })
		allow()
		sh.run("apply --yes", path).exits(0)
		sh.hasCount("next", 3)
	})
}

func TestTheSameWorldGivesTheSameFile(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		unstamped := regexp.MustCompile(`"(madeAt|checksum)": .*`)
		for _, change := range []string{"rotate shop apps --max-pods 50 --labels b=1,a=2", "rollout update --select shop --add-tags b=1,a=2 --window 05:00-06:00,UTC"} {
			first := content(sh.saves(change))
			time.Sleep(time.Hour)
			if second := content(sh.saves(change)); first == second || unstamped.ReplaceAllString(first, "") != unstamped.ReplaceAllString(second, "") {
				t.Errorf("first %s, then %s", first, second)
			}
		}
	})
}

func TestAFileHoldsNoSecretAndStillNoticesItsChange(t *testing.T) {
	tags := func(password string) estate.Props {
		return estate.Props{"tags": estate.Props{"db-password": password, "backup": "https://a.example/b?sp=r&sig=hunter2", "team": "shop"}}
	}
	const greeting = "aHVudGVyMg==" // hunter2
	pool := estate.Pool("vault", "D4s_v5", 1, tags("hunter2, really"), estate.Props{"messageOfTheDay": greeting, "futureProfile": estate.Props{"key": "hunter2"}})
	on(t, shop(pool), func(t *testing.T, sh *shell) {
		path := sh.saves("scale shop vault --node-count 2")
		retag := func(password string) {
			sh.Main().Change("vault", tags(password))
			time.Sleep(time.Minute)
		}
		retag("another")
		sh.run("apply --yes", path).exits(3).complains("tags was")
		retag("hunter2, really")

		for _, change := range []string{"update shop vault --add-tags a=b", "add shop copy --like vault", "rotate shop vault --max-pods 50", "update shop copy --remove-tags db-password"} {
			if text := content(sh.saves(change)); strings.Contains(text, "hunter2") || strings.Contains(text, "really") || strings.Contains(text, greeting) || !strings.Contains(text, "shop") {
				t.Errorf("%s saves %s", change, text)
			}
			sh.run("apply --yes", path).exits(0)
			sh.run("status -o json", path).json("0.state", `"done"`)
		}
		if now := sh.Main().Pool("vault"); now.Get("tags.db-password").Str != "hunter2, really" || now.Get("messageOfTheDay").Str != greeting || !now.Get("futureProfile").Exists() {
			t.Errorf("the pool is %s", now)
		}
		sh.run("update shop vault --add-tags token=hunter2 --out", path).exits(3).complains("--add-tags looks like a password")
	})
}

func TestAnObjectInARequestSurvivesTheSortingOfItsKeys(t *testing.T) {
	on(t, shop(), func(_ *testing.T, sh *shell) {
		for _, change := range []string{`add shop more --kubelet-config {"podMaxPids":4096,"cpuManagerPolicy":"static"}`, "update shop apps --allowed-host-ports 443/tcp"} {
			path := sh.saves(change)
			sh.run("apply --yes", path).exits(0)
			sh.run("status -o json", path).json("0.state", `"done"`)
		}
	})
}

func TestAnUndoIsNotSavedIfItWouldWriteAPossibleSecret(t *testing.T) {
	unknown := func(value any) estate.Props { return estate.Props{"futureProfile": estate.Props{"keys": []any{value}}} }
	on(t, shop(estate.Pool("vault", "D4s_v5", 0, unknown("hunter2")), estate.Pool("plain", "D4s_v5", 0, unknown(true))), func(_ *testing.T, sh *shell) {
		sh.run("delete shop plain --yes").exits(0)
		path := sh.saves("undo")
		sh.run("delete shop vault --yes").exits(0)
		sh.run("undo --out", path).exits(3).complains("holds no secret")
		sh.run("apply --yes", path).exits(0).prints("Create pool plain")
	})
}
