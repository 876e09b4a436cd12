// Package gather reads the facts that plans and diagnoses ask for, concurrently and within each source's time limit.
package gather

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/watch"
)

// Gatherer is safe for concurrent use once every source has its reader.
type Gatherer struct {
	cacheDir string
	log      *slog.Logger
	readers  map[facts.AnySource]func(context.Context, facts.Request) ops.Reading[any]
}

// New makes a gatherer without readers. With an empty cacheDir, caches are kept in memory only.
func New(cacheDir string, log *slog.Logger) *Gatherer {
	return &Gatherer{cacheDir, log, map[facts.AnySource]func(context.Context, facts.Request) ops.Reading[any]{}}
}

func Provide[V any](g *Gatherer, source *facts.Source[V], reader func(context.Context, facts.Request) (V, error)) {
	read := func(ctx context.Context, r facts.Request) ops.Reading[V] {
		return ops.ReadingOf(watch.Within(ctx, source.Timeout, source.Phrase(r.Key), func(ctx context.Context) (_ V, err error) {
			defer errs.Recover(g.log, &err)
			return reader(ctx, r)
		}))
	}
	if source.Cache != nil {
		read = (&cache[V]{Gatherer: g, Cache: source.Cache, fetch: read}).read
	}
	g.readers[source] = func(ctx context.Context, r facts.Request) ops.Reading[any] { return facts.Untyped(read(ctx, r)) }
}

func Read[V any](ctx context.Context, g Reader, source *facts.Source[V], r facts.Request) ops.Reading[V] {
	return facts.Typed[V](g.ReadAny(ctx, source, r))
}

func (g *Gatherer) ReadAny(ctx context.Context, source facts.AnySource, r facts.Request) ops.Reading[any] {
	read, provided := g.readers[source]
	if !provided {
		return ops.Reading[any]{Err: errs.Errorf(errs.Remote, "akspool has no reader for the source %q", source.Info().Name)}
	}
	return read(ctx, r)
}

// Reader is a Gatherer, or something that saves it some reads.
type Reader interface {
	ReadAny(context.Context, facts.AnySource, facts.Request) ops.Reading[any]
}

// Evaluate calls evaluate, reads the facts that it asked for, and repeats until it asks for no new ones. If progress is not
// nil, it gets an interim result whenever a fact arrives.
func Evaluate[T any](ctx context.Context, g Reader, about facts.Request, evaluate func(*facts.Set) (T, error), progress func(T)) (result T, err error) {
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	set, arrivals, awaited := &facts.Set{Cluster: about.Cluster}, make(chan arrival, 16), 0
	for ctx.Err() == nil {
		if awaited == 0 || progress != nil && len(arrivals) == 0 { // facts that arrive together are evaluated together
			set.Now = time.Now()
			result, err = evaluate(set)
			wanted := set.TakeWanted()
			if awaited += len(wanted); err != nil || awaited == 0 {
				return result, err
			}
			for _, id := range wanted {
				readers.Go(func() {
					request := about
					request.Key = id.Key
					reading := g.ReadAny(ctx, id.Source, request)
					select {
					case arrivals <- arrival{id, reading}:
					case <-ctx.Done():
					}
				})
			}
			if progress != nil {
				progress(result)
			}
		}
		select {
		case next := <-arrivals:
			set.Put(next.id, next.reading)
			awaited--
		case <-ctx.Done():
		}
	}
	return result, ctx.Err()
}

type arrival struct {
	id      facts.ID
	reading ops.Reading[any]
}
