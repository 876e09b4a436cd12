package rotation

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/journal"
	"akspool/ops/wire"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/test/operator"
)

// testdata/v1 is what commit 4d0508d stored for a rotation with --batch 2 --soak 1m --accept local-data, which was
// paused in its first drain.

func released(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "v1", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func releasedCluster(t *testing.T) estate.Cluster {
	var pools map[string]estate.Props
	if err := json.Unmarshal(released(t, "pools.json"), &pools); err != nil {
		t.Fatal(err)
	}
	// The stored consent is bare, so it covers this workload too.
	objects := string(released(t, "nodes.yaml")) + web(3) + manifest.Deployment("carts", 2, manifest.EmptyDirAt("data", "/data"))
	return estate.Of(objects, estate.Pool("apps", "", 3, pools["apps"]), estate.Pool("appstmp", "", 3, pools["appstmp"]))
}

func TestARotationOfVersion1PausesAtAnOutsideEdit(t *testing.T) {
	tell(t, releasedCluster(t), func(s *story) {
		running := s.operator().Start(resume).Reaches("the soak to end")
		s.tag("apps", "owner", "payments")
		running.Ends(ops.RunPaused, "owner=payments", "--accept outside-edit=apps")
	})
}

func TestARotationOfVersion1GoesOnOrBack(t *testing.T) {
	for size, next := range map[string]ops.Change{newSize: resume, oldSize: rollback} {
		tell(t, releasedCluster(t), func(s *story) {
			log := operator.Log(s.operator().Does(next))
			if next.Kind == ops.Resume && (!strings.Contains(log, "2 nodes at a time") || !strings.Contains(log, "Soak for 1m")) {
				s.Errorf("the stored options are not followed:\n%s", log)
			}
			s.hasPools("apps", "system")
			for path, want := range map[string]string{"vmSize": size, "minCount": "3", "maxCount": "6", "tags": `{"team":"shop"}`} {
				s.has("apps", path, want)
			}
			s.isTidy()
			s.harmedOnly(link.LocalDataLost, "default/carts")
		})
	}
}

func TestAHistoryOfVersion1IsReadWhole(t *testing.T) {
	dir, stored := t.TempDir(), released(t, "history.jsonl")
	if err := os.WriteFile(filepath.Join(dir, "history.jsonl"), stored, 0o600); err != nil {
		t.Fatal(err)
	}
	tell(t, estate.Of("", apps(1)), func(s *story) {
		records, err := operator.New(s.T, s.World, func(w *wire.Settings) { w.Engine.StateDir = dir }).History(journal.Query{})
		if err != nil || len(records) != 2 {
			s.Fatalf("the history is %+v: %v", records, err)
		}
		for _, record := range records {
			if line, _ := json.Marshal(record); !strings.Contains(string(stored), string(line)) {
				s.Errorf("a run reads as %s", line)
			}
		}
	})
}
