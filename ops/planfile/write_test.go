package planfile

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rollout"
)

func write(t *testing.T, p rollout.Plan) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.json")
	if err := Write(path, p); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestAFileIsTextForAReviewer(t *testing.T) {
	p := mustRead(t, waves)
	text := write(t, p)
	if diff := cmp.Diff(p, mustRead(t, text)); diff != "" {
		t.Error(diff)
	}
	if !strings.HasPrefix(text, "{\n  \"kind\": \"akspool-plan\",\n  \"version\": 1,\n") || !strings.HasSuffix(text, "}\n") || !strings.Contains(text, `"owner=R&D café"`) {
		t.Error(text)
	}
	p.Title = "\x1b\x7f\u009b\u202e\u2028"
	if text := write(t, p); !strings.Contains(text, `"\u001b\u007f\u009b\u202e\u2028"`) {
		t.Error(text[:100])
	}
}

func TestSentencesLoseTheirSecretsAndRequestIDs(t *testing.T) {
	const id = "0f8fad5b-d9cb-469f-a165-70867728950e"
	p := mustRead(t, single)
	p.Members[0].Shown.Notes = []string{
		"denied (Forbidden, operation " + id + ", request " + id + ")", "lost (operation " + id + ", request " + id + ")",
		"GET https://a.example/b?sv=1&sig=hunter2%3D&sp=r", "dial postgres://app:hunter2@db", "DB_PASSWORD=hunter2 is wrong", "Bearer hunter2hunter2hunter2",
	}
	text := write(t, p)
	if strings.Contains(text, "hunter2") || strings.Contains(text, id) || !strings.Contains(text, `"denied (Forbidden)"`) || !strings.Contains(text, "]@db") {
		t.Error(text)
	}
	if again := write(t, mustRead(t, text)); !cmp.Equal(mustRead(t, again), mustRead(t, text)) {
		t.Errorf("saved again, it is %s", again)
	}
}

func TestOnlyAPlanIsReplaced(t *testing.T) {
	p, dir := mustRead(t, single), t.TempDir()
	path := filepath.Join(dir, "p.json")
	for old, replaced := range map[string]bool{"": true, waves: true, "<<<<<<< HEAD\n" + waves[:99]: true, "notes": false, `{"version": 1}`: false} {
		_ = os.WriteFile(path, []byte(old), 0o600)
		err := Write(path, p)
		if now, _ := os.ReadFile(path); (err == nil) != replaced || (string(now) != old) != replaced {
			t.Errorf("over %.20q: %v", old, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the folder has %v", left)
	}
	refuses(t, Write(dir, p), errs.Invalid, "is a folder")
	refuses(t, Write(filepath.Join(dir, "plans", "p.json"), p), errs.Invalid, "there is no folder")
	refuses(t, Write(filepath.Join(path, "p.json"), p), errs.Invalid, "there is no folder")
}

func TestALinkIsFollowedAndTheModeIsThatOfAnyNewFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and links need a privilege")
	}
	target, link := filepath.Join(t.TempDir(), "p.json"), filepath.Join(t.TempDir(), "link.json")
	_, _ = os.WriteFile(target, nil, 0o666), os.Symlink(target, link)
	before, _ := os.Stat(target)
	err := Write(link, mustRead(t, single))
	if after, _ := os.Stat(target); err != nil || after.Size() == 0 || after.Mode() != before.Mode() {
		t.Errorf("the file has %d bytes and the mode %v: %v", after.Size(), after.Mode(), err)
	}
}

func TestWhatCouldNotBeAppliedIsNotSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.json")
	blocked, secret, twice := mustRead(t, single), mustRead(t, single), mustRead(t, waves)
	blocked.Members[0].Shown.Findings[0].Severity = ops.Blocker
	secret.Members[0].Shown.Change.Edits = props.Edits{props.Set(props.Tags, map[string]string{"token": "hunter2"})}
	twice.Members[2] = twice.Members[1]
	refuses(t, Write(path, blocked), errs.Refused, "blocked")
	refuses(t, Write(path, secret), errs.Refused, "--tags looks like a password")
	refuses(t, Write(path, twice), errs.Bug, "listed twice")
	if _, err := os.Stat(path); err == nil {
		t.Error("a file was written")
	}
}

// fleet rotates a pool in each of so many clusters.
func fleet(clusters int) rollout.Plan {
	one, _ := source{text: single}.decode()
	p := rollout.Plan{Strategy: &rollout.Strategy{MaxParallel: 4}}
	for i := range clusters {
		m := one.Members[0]
		m.Shown.Change.Cluster.Name = fmt.Sprint("shop-", i)
		p.Members = append(p.Members, m)
	}
	return p
}

func TestAHundredClustersAreFarFromTheLimit(t *testing.T) {
	if text := write(t, fleet(100)); len(text) > MaxBytes/20 {
		t.Errorf("the file has %d bytes", len(text))
	}
}

func BenchmarkReadAHundredClusters(b *testing.B) {
	text, _ := encode(fleet(100))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := (source{text: text}).decode(); err != nil {
			b.Fatal(err)
		}
	}
}
