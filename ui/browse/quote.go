package browse

import (
	"time"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// quote is what a row costs in a month. It is made only for a row that is shown or sorted, so that the arrival of
// prices costs a large fleet nothing.
type quote struct {
	cost.Tally
	loading bool

	from *ops.FleetPrices
	at   time.Time // of the region's prices
}

// quoted is the row of a pool or of a cluster.
type quoted interface{ quote(*screen.Context) *quote }

func (r *poolRow) quote(ctx *screen.Context) *quote {
	r.quoted = r.quoted.renewed(ctx, r.cluster, func(p cost.Pricer) cost.Tally { return p.Tally(*r.Pool) })
	return r.quoted
}

func (r *clusterRow) quote(ctx *screen.Context) *quote {
	r.quoted = r.quoted.renewed(ctx, r.Cluster, func(p cost.Pricer) cost.Tally {
		sum := cost.Beyond(r.Cluster)
		for _, pool := range r.Pools {
			sum = sum.Plus(p.Tally(pool))
		}
		return sum
	})
	return r.quoted
}

// renewed is q for as long as the prices of the cluster's region stay the same. q may be nil.
func (q *quote) renewed(ctx *screen.Context, c *ops.Cluster, tally func(cost.Pricer) cost.Tally) *quote {
	all := ctx.Snapshot.Prices
	if q != nil && q.from == all {
		return q
	}
	prices := all.In(c.Location)
	if q == nil || !q.at.Equal(prices.At) {
		q = &quote{Tally: tally(cost.For(*c, prices.Value, nil)), at: prices.At}
	}
	q.from, q.loading = all, prices.Loading()
	return q
}

// reprice keeps the order of a list that is sorted by cost.
func (b *browser[T]) reprice() {
	if b.prices != b.ctx.Snapshot.Prices && b.list.SortedBy == monthlyTitle {
		b.list.Set(b.list.All())
	}
	b.prices = b.ctx.Snapshot.Prices
}

const monthlyTitle = "MONTHLY"

func monthlyColumn[T quoted](ctx *screen.Context, drop int) widget.Column[T] {
	return sumColumn[T](ctx, monthlyTitle, drop, func(q *quote) cost.Sum { return q.Total() })
}

func sumColumn[T quoted](ctx *screen.Context, title string, drop int, pick func(*quote) cost.Sum) widget.Column[T] {
	return widget.Column[T]{Title: title, Right: true, Drop: drop,
		Compare: func(a, b T) int { return pick(a.quote(ctx)).Compare(pick(b.quote(ctx))) },
		Cell: func(row T) widget.Line {
			q := row.quote(ctx)
			return q.cell(pick(q))
		}}
}

func (q *quote) cell(sum cost.Sum) widget.Line {
	if q.loading && sum.Unknown() {
		return loading
	}
	return widget.Text(choose(sum.Amount == 0, theme.Muted, theme.Plain), sum.Write(cost.Whole, q.Currency))
}

// aMonth is the total in words.
func (q *quote) aMonth() widget.Line {
	if q.Total().Unknown() {
		return widget.Concat(muted("cost "), q.cell(q.Total()))
	}
	return widget.Concat(q.cell(q.Total()), muted(" a month"))
}

// breakdown says what the total consists of. It is empty if that is unknown.
func (q *quote) breakdown(width int) []widget.Line {
	if q.Total().Unknown() {
		return nil
	}
	return widget.Flow(width, 0, append(q.parts(), muted(cost.Basis(q.PriceTerms)))...)
}

func (q *quote) parts() []widget.Line {
	return []widget.Line{
		widget.Concat(muted("VMs "), q.cell(q.VMs), choose(q.Range() == "", nil, muted(", autoscaled "+q.Range()))),
		widget.Concat(muted("OS disks "), q.cell(q.Disks)),
	}
}

// addTo adds one fact, because the others need a pane's few lines more.
func (q *quote) addTo(fs *widget.Facts) {
	text := q.cell(q.Total()).String()
	if !q.Total().Unknown() {
		text += " at " + cost.Basis(q.PriceTerms) + ": " + widget.Join(widget.S(theme.Plain, "; "), q.parts()...).String()
	}
	fs.Add("Monthly cost", text)
}

// priceGap says why a pool's cost is not known in full. It is empty if it is, or while the prices are loading.
func priceGap(ctx *screen.Context, r *poolRow) string {
	switch prices := ctx.Snapshot.Prices.In(r.cluster.Location); {
	case prices.Err != nil:
		return ctx.Reword(screen.Sentence(prices.Err.Error()))
	case prices.Known():
		return screen.Sentence(cost.For(*r.cluster, prices.Value, nil).Gap(*r.Pool))
	}
	return ""
}
