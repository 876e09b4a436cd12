package engine

import (
	"context"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
)

// PriceList is the source of list prices.
type PriceList interface {
	// Read gives the prices of at least these sizes, or of all if there are none. If by is not zero, it returns by then.
	Read(ctx context.Context, region string, sizes []string, by time.Time) (ops.Prices, error)
	Terms() ops.PriceTerms
	Close()
}

// PriceTerms are the configured currency and discount, for when there are no prices to carry them.
func (e *Engine) PriceTerms() ops.PriceTerms { return e.opts.Prices.Terms() }

func (e *Engine) readPrices(ctx context.Context, r facts.Request) (ops.Prices, error) {
	var by time.Time
	if r.PricesBy != nil {
		by = r.PricesBy()
	} else if r.Key != "" {
		by = time.Now().Add(facts.PricesWait)
	}
	return e.opts.Prices.Read(ctx, r.Cluster.Location, strings.Fields(r.Key), by)
}
