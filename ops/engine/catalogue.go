package engine

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/watch"
)

const (
	catalogueVersion = 1
	catalogueLife    = 24 * time.Hour
	// refusalLife is how long a catalogue is believed when it rules the wanted size out: a restriction may be lifted.
	refusalLife = time.Minute
)

// catalogue is a region's sizes, as it is stored.
type catalogue struct {
	Version int       `json:"version"`
	At      time.Time `json:"readAt"`
	Sizes   ops.Sizes `json:"sizes"`
}

// catalogues are kept because Azure's reply is megabytes long.
type catalogues struct{ byFile sync.Map }

// keptCatalogue lets one reader at a time fetch a catalogue, so that the others find it there.
type keptCatalogue struct {
	turn chan struct{}
	catalogue
}

// sizes is a region's catalogue, with its age. Through an outage an old one serves.
func (e *Engine) sizes(ctx context.Context, cluster ops.Cluster, wanted string) ops.Reading[ops.Sizes] {
	file := url.QueryEscape(strings.ToLower("sizes-"+cluster.ID.Subscription+"-"+cluster.Location)) + ".json"
	entry, _ := e.catalogues.byFile.LoadOrStore(file, &keptCatalogue{turn: make(chan struct{}, 1)})
	kept := entry.(*keptCatalogue)
	select {
	case kept.turn <- struct{}{}:
		defer func() { <-kept.turn }()
	case <-ctx.Done():
		return ops.Reading[ops.Sizes]{Err: errs.From(ctx.Err())}
	}
	if kept.At.IsZero() && e.opts.CacheDir != "" {
		kept.catalogue = loadCatalogue(filepath.Join(e.opts.CacheDir, file))
	}
	if !kept.serves(wanted) {
		sizes, err := watch.Within(ctx, 2*sourcePatience, "the list of VM sizes", func(ctx context.Context) (ops.Sizes, error) {
			return e.opts.Azure.Sizes(ctx, cluster.ID.Subscription, cluster.Location)
		})
		switch {
		case err == nil:
			kept.catalogue = catalogue{Version: catalogueVersion, At: time.Now(), Sizes: sizes}
			if err := kept.save(e.opts.CacheDir, file); err != nil {
				e.opts.Log.Warn("the VM sizes could not be cached", "error", err)
			}
		case kept.At.IsZero() || !errs.Is(err, errs.Transient):
			return ops.Reading[ops.Sizes]{Err: errs.From(err)}
		}
	}
	return ops.Reading[ops.Sizes]{Value: kept.Sizes, At: kept.At}
}

func (c catalogue) serves(wanted string) bool {
	life := catalogueLife
	if size, listed := c.Sizes.Find(wanted); wanted != "" && (!listed || size.Restricted || len(size.RestrictedZones) > 0) {
		life = refusalLife
	}
	age := time.Since(c.At)
	return age >= 0 && age < life
}

// loadCatalogue treats a file that is missing, torn or of another version as no cache.
func loadCatalogue(path string) catalogue {
	var c catalogue
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &c) != nil || c.Version != catalogueVersion || len(c.Sizes) == 0 {
		return catalogue{}
	}
	return c
}

func (c catalogue) save(dir, file string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, file+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(json.NewEncoder(temp).Encode(c), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), filepath.Join(dir, file))
}
