package watch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/atomicfile"
	"akspool/ops/seq"
)

const (
	saveEvery = 5 * time.Minute
	// cacheLife is how long a cluster is remembered, and how long the file of another login stays.
	cacheLife = 30 * 24 * time.Hour
	// These two bound the wait for the first frame.
	mostCachedPools = 30_000
	largestCache    = 32 << 20
	cachePrefix     = "fleet-"
)

// Cache is where the last known fleet is kept from one start to the next. The zero value keeps none.
type Cache struct {
	Dir string
	// Owner says who is signed in to which Azure, and which subscriptions are wanted. It returns "" if that cannot be told.
	Owner func() string
	Log   *slog.Logger
}

// key stands for the owner in the file and its name. It is empty if there is to be no cache.
func (c Cache) key() string {
	if c.Dir == "" || c.Owner == nil {
		return ""
	}
	if owner := c.Owner(); owner != "" {
		return fmt.Sprintf("%.16x", sha256.Sum256([]byte(owner)))
	}
	return ""
}

func (c Cache) path(key string) string { return filepath.Join(c.Dir, cachePrefix+key+".json") }

// Recall shows the last known fleet until Azure answers, and has Run keep the new one. It reads only local files.
func (w *Watcher) Recall() {
	w.recalled.Do(func() {
		if w.cacheKey = w.opts.Cache.key(); w.cacheKey != "" {
			w.store.recall(w.opts.Cache.load(w.cacheKey))
		}
	})
}

// load takes a file that akspool has not written for this owner as no cache.
func (c Cache) load(key string) ([]ops.Subscription, []ops.Cluster) {
	info, err := os.Lstat(c.path(key))
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestCache || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, nil
	}
	data, err := os.ReadFile(c.path(key))
	if err != nil {
		return nil, nil
	}
	return decodeFleet(data, key)
}

// keepCache saves the fleet once every subscription has answered, then now and again, and when ctx ends.
func (w *Watcher) keepCache(ctx context.Context) {
	if w.cacheKey == "" {
		return
	}
	var saved *ops.Fleet
	for answered, ended := w.store.answered, false; !ended; {
		select {
		case <-answered:
			answered = nil
		case <-time.After(saveEvery):
		case <-ctx.Done():
			ended = true
		}
		// After an `az login` in another shell, the rows may be those of another account.
		if w.opts.Cache.key() != w.cacheKey {
			return
		}
		if fleet := w.Fleet(); fleet.Listed && fleet != saved {
			saved = fleet
			if err := w.opts.Cache.save(w.cacheKey, fleet); err != nil {
				w.opts.Cache.Log.Warn("the last known fleet could not be saved", "error", err)
			}
		}
	}
}

func (c Cache) save(key string, fleet *ops.Fleet) error {
	c.prune()
	if pools := seq.Sum(fleet.Clusters, func(c *ops.Cluster) int { return len(c.Pools) }); pools > mostCachedPools {
		_ = os.Remove(c.path(key)) // an earlier one would never be replaced
		return fmt.Errorf("it has %d pools, and at most %d are kept", pools, mostCachedPools)
	}
	data, err := encodeFleet(fleet, key)
	if err != nil {
		return err
	}
	return atomicfile.Write(c.path(key), data)
}

// prune removes the files that are too old to be shown. Whatever it cannot remove does no harm.
func (c Cache) prune() {
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), cachePrefix) && time.Since(info.ModTime()) > cacheLife {
			_ = os.Remove(filepath.Join(c.Dir, entry.Name()))
		}
	}
}
