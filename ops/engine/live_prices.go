package engine

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

const (
	// parallelPrices is low because the price list throttles, and publishes no limit.
	parallelPrices = 3
	// A region that has failed is tried again twice as late each time.
	firstPriceRetry, longestPriceRetry = 2 * time.Minute, time.Hour
	// pricesRecheck is how often known prices are looked up again, which asks Azure only if their cache has expired.
	pricesRecheck = 10 * time.Minute
)

// livePrices keeps the prices of the fleet's regions for the snapshots.
type livePrices struct {
	engine  *Engine
	turns   chan struct{}
	readers sync.WaitGroup

	fleet   *ops.Fleet // whose regions all have a reader
	regions map[string]*pricedRegion

	storing sync.Mutex
	latest  atomic.Pointer[ops.FleetPrices]
}

type pricedRegion struct {
	again  chan struct{} // holds a token if the operator has asked for a refresh
	opened chan struct{} // holds a token if one of its clusters is on screen, which waits for no turn
}

func (e *Engine) newLivePrices() *livePrices {
	return &livePrices{engine: e, turns: make(chan struct{}, parallelPrices), regions: map[string]*pricedRegion{}}
}

// Prices reads the prices of the clusters' regions, each once. A region that fails still has the currency.
func (e *Engine) Prices(ctx context.Context, clusters []*ops.Cluster) *ops.FleetPrices {
	p := e.newLivePrices()
	p.latest.Store(&ops.FleetPrices{})
	for _, sharing := range seq.Group(clusters, func(c *ops.Cluster) string { return c.Location }) {
		p.readers.Go(func() { p.store(sharing[0].Location, p.readInTurn(ctx, nil, *sharing[0])) })
	}
	p.readers.Wait()
	return p.latest.Load()
}

// follow starts a reader for each new region, and returns what is known now. It is for one goroutine. open may be nil.
func (p *livePrices) follow(ctx context.Context, fleet *ops.Fleet, open *ops.Cluster, refresh bool) *ops.FleetPrices {
	if refresh {
		for _, region := range p.regions {
			signal(region.again)
		}
	}
	if fleet != p.fleet {
		p.fleet = fleet
		for _, c := range fleet.Clusters {
			p.region(ctx, c)
		}
	}
	if open != nil {
		signal(p.region(ctx, open).opened)
	}
	return p.latest.Load()
}

func (p *livePrices) region(ctx context.Context, c *ops.Cluster) *pricedRegion {
	region := p.regions[c.Location]
	if region == nil {
		region = &pricedRegion{again: make(chan struct{}, 1), opened: make(chan struct{}, 1)}
		p.regions[c.Location] = region
		p.readers.Go(func() { p.keepFresh(ctx, region, *c) })
	}
	return region
}

func (p *livePrices) keepFresh(ctx context.Context, region *pricedRegion, cluster ops.Cluster) {
	for retry := firstPriceRetry; ; {
		reading, wait := p.readInTurn(ctx, region.opened, cluster), pricesRecheck
		if ctx.Err() != nil {
			return
		}
		if p.store(cluster.Location, reading); reading.Err != nil {
			wait, retry = retry, min(2*retry, longestPriceRetry)
		} else {
			retry = firstPriceRetry
		}
		select {
		case <-time.After(wait):
		case <-region.again:
			if reading.Err != nil { // so that the key is seen to work
				p.store(cluster.Location, ops.Reading[ops.Prices]{})
			}
		case <-ctx.Done():
			return
		}
	}
}

func (p *livePrices) readInTurn(ctx context.Context, urgent <-chan struct{}, cluster ops.Cluster) ops.Reading[ops.Prices] {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-urgent:
	case <-ctx.Done():
	}
	reading := Read(ctx, p.engine, facts.Prices, cluster, "")
	if reading.Err != nil {
		reading.Value.PriceTerms = p.engine.PriceTerms()
	}
	return reading
}

func (p *livePrices) store(region string, reading ops.Reading[ops.Prices]) {
	p.storing.Lock()
	defer p.storing.Unlock()
	last := p.latest.Load()
	if old := last.In(region); old.Known() && reading.Known() && maps.Equal(old.Value.VMs, reading.Value.VMs) && maps.Equal(old.Value.Disks, reading.Value.Disks) {
		return // new prices make the screens price their rows again
	}
	next := &ops.FleetPrices{ByRegion: map[string]ops.Reading[ops.Prices]{}}
	if last != nil {
		maps.Copy(next.ByRegion, last.ByRegion)
	}
	next.ByRegion[region] = reading
	p.latest.Store(next)
	p.engine.publish()
}
