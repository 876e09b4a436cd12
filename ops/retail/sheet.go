package retail

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"akspool/ops"
	"akspool/ops/atomicfile"
	"akspool/ops/seq"
)

const (
	sheetVersion = 1
	life         = 24 * time.Hour
	// doubtfulLife is for prices that came with an empty page or without the disks, and may be incomplete.
	doubtfulLife = 5 * time.Minute
)

// sheet is what is known of one region's prices, before any discount. It is the format of the cache, and is never changed
// in place.
type sheet struct {
	Version      int                  `json:"version"`
	Expires      time.Time            `json:"expires"`
	Whole        bool                 `json:"whole"` // it has every size that has a price
	Illustrative bool                 `json:"illustrative,omitempty"`
	VMs          map[string]ops.Rates `json:"vms"`
	Disks        map[string]float64   `json:"disks"`
}

// current is the zero sheet once it has expired, or if the clock has been set back.
func (s sheet) current() sheet {
	if left := time.Until(s.Expires); left <= 0 || left > life || s.Version != sheetVersion || len(s.VMs) == 0 {
		return sheet{}
	}
	return s
}

// covers reports whether there is nothing to ask about these sizes. No sizes means all.
func (s sheet) covers(sizes []string) bool {
	return s.Whole || len(sizes) > 0 && len(s.lacks(sizes)) == 0
}

func (s sheet) lacks(sizes []string) []string {
	return seq.Filter(sizes, func(size string) bool { return s.VMs[size] == ops.Rates{} })
}

// with adds newer prices. The sum expires with its oldest part.
func (s sheet) with(newer sheet) sheet {
	if newer.Whole || len(s.VMs) == 0 {
		return newer
	}
	if len(newer.VMs) == 0 {
		return s
	}
	if newer.Expires.Before(s.Expires) {
		s.Expires = newer.Expires
	}
	s.VMs = maps.Clone(s.VMs)
	maps.Copy(s.VMs, newer.VMs)
	if len(s.Disks) == 0 {
		s.Disks = newer.Disks
	}
	return s
}

func (l *List) file(region string) string {
	endpoint := sha256.Sum256([]byte(l.opts.Endpoint))
	return filepath.Join(l.opts.CacheDir, url.QueryEscape(fmt.Sprintf("prices-%s-%s-%x.json", region, l.opts.Currency, endpoint[:6])))
}

// load treats a file that is missing or torn as no cache.
func (l *List) load(region string) (s sheet) {
	if l.opts.CacheDir == "" {
		return sheet{}
	}
	if data, err := os.ReadFile(l.file(region)); err != nil || json.Unmarshal(data, &s) != nil {
		return sheet{}
	}
	return s.current()
}

func (l *List) save(region string, s sheet) {
	if l.opts.CacheDir == "" {
		return
	}
	data, _ := json.Marshal(s) // its numbers came from JSON
	if err := atomicfile.Write(l.file(region), data); err != nil {
		l.opts.Log.Warn("the prices could not be cached", "error", err)
	}
}
