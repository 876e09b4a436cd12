package config

import (
	"os"
	"testing"
	"time"

	"akspool/ops"
)

// The file is the example in the manual of commit 4d0508d.
func TestAFileOfVersion1IsRead(t *testing.T) {
	content, err := os.ReadFile("testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := load(t, string(content))
	if err != nil {
		t.Fatal(err)
	}
	drain := ops.DrainOptions{Batch: ops.Batch{Nodes: 2}, Soak: ops.Duration(5 * time.Minute), Timeout: ops.Duration(time.Hour)}
	if cfg.Drain != drain || len(cfg.ProtectedClusters) != 2 || len(cfg.Keys["page-down"]) != 2 || len(cfg.Presets[0].Edits) != 6 {
		t.Errorf("it reads as %+v", cfg)
	}
}
