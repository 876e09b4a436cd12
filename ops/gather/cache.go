package gather

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/atomicfile"
	"akspool/ops/errs"
	"akspool/ops/facts"
)

const cacheVersion = 2

// cache wraps one source's reader.
type cache[V any] struct {
	*Gatherer
	*facts.Cache[V]
	fetch   func(context.Context, facts.Request) ops.Reading[V]
	entries sync.Map // by file name
}

// entry lets one reader at a time fetch a fact, so that the others find it there.
type entry[V any] struct {
	turn chan struct{}
	ops.Reading[V]
}

func (c *cache[V]) read(ctx context.Context, r facts.Request) ops.Reading[V] {
	file := url.QueryEscape(strings.ToLower(c.Name+"-"+c.Scope(r))) + ".json"
	stored, _ := c.entries.LoadOrStore(file, &entry[V]{turn: make(chan struct{}, 1)})
	kept := stored.(*entry[V])
	select {
	case kept.turn <- struct{}{}:
		defer func() { <-kept.turn }()
	case <-ctx.Done():
		return ops.Reading[V]{Err: errs.From(ctx.Err())}
	}
	if !kept.Known() && c.cacheDir != "" {
		kept.Reading = c.load(file)
	}
	if age := time.Since(kept.At); kept.Known() && age >= 0 && age < c.MaxAge(kept.Value, r) {
		return kept.Reading
	}
	switch fresh := c.fetch(ctx, r); {
	case fresh.Known():
		kept.Reading = fresh
		if err := c.save(file, fresh); err != nil {
			c.log.Warn("the cache could not be written", "file", file, "error", err)
		}
	case !kept.Known() || fresh.Err.Kind != errs.Transient:
		return fresh
	}
	return kept.Reading
}

// load treats a file that is missing, torn or of another version as no cache.
func (c *cache[V]) load(file string) (kept ops.Reading[V]) {
	data, err := os.ReadFile(filepath.Join(c.cacheDir, file))
	doc := gjson.ParseBytes(data)
	if err != nil || doc.Get("version").Int() != cacheVersion || json.Unmarshal([]byte(doc.Get(c.Name).Raw), &kept.Value) != nil {
		return ops.Reading[V]{}
	}
	kept.At = doc.Get("readAt").Time()
	return kept
}

func (c *cache[V]) save(file string, fresh ops.Reading[V]) error {
	if c.cacheDir == "" {
		return nil
	}
	value, err := json.Marshal(fresh.Value)
	if err != nil {
		return err
	}
	data := fmt.Appendf(nil, `{"version":%d,"readAt":%q,%q:%s}`, cacheVersion, fresh.At.Format(time.RFC3339Nano), c.Name, value)
	return atomicfile.Write(filepath.Join(c.cacheDir, file), data)
}
