package capacity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

type use = sizing.QuotaUse

// quota lists the vCPU quotas of a cluster's subscription and region, or of the whole fleet.
type quota struct {
	list.List[use]
	ctx     *screen.Context
	cluster *ops.Cluster // nil for the fleet
	reading ops.Reading[[]sizing.Region]
	gaps    []string
	unused  bool // they are shown too
	stop    context.CancelFunc
}

// OpenQuota shows the quotas that a cluster counts against, or with nil those of every cluster.
func OpenQuota(ctx *screen.Context, cluster *ops.Cluster) {
	s := &quota{ctx: ctx, cluster: cluster, stop: func() {}}
	s.Columns, s.Example, s.Open = s.columns(), "family, region, subscription, cluster or pool", s.openSizes
	s.Same = func(a, b use) bool {
		return a.Subscription == b.Subscription && a.Region == b.Region && a.Name == b.Name
	}
	s.Matcher = list.Words(func(u use) string {
		return list.Text(u.Name, u.Label, label(u), u.Region, u.SubscriptionName, u.Remarks(time.Now()), strings.Join(seq.Map(u.Pools, poolName), " "))
	})
	ctx.Push(s)
	s.load()
}

func (s *quota) load() {
	s.stop()
	e, cluster := s.ctx.Engine, s.cluster
	s.stop = s.ctx.Go(s, func(ctx context.Context, post func(func())) {
		var regions []sizing.Region
		var gaps []string
		var err error
		if cluster != nil {
			regions = []sizing.Region{e.QuotasOf(ctx, *cluster)}
		} else if fleet, failure := e.Fleet(ctx); failure != nil { // the list on screen may still be incomplete
			err = failure
		} else {
			regions = e.Quotas(ctx, fleet.Clusters)
			for _, f := range fleet.Failures() {
				gaps = append(gaps, f.Subject()+" "+f.Verb("was", "were")+" skipped: "+f.Err.Summary())
			}
		}
		post(func() {
			s.reading, s.gaps = ops.Reading[[]sizing.Region]{Value: regions, At: time.Now(), Err: errs.From(err)}, append(sizing.Gaps(regions), gaps...)
			s.fill()
		})
	})
}

func (s *quota) fill() {
	s.Set(seq.Filter(sizing.Uses(s.reading.Value), func(u use) bool { return s.unused || u.InUse() }))
}

var quotaKeys = screen.Declare("Quota",
	screen.Action[*quota]{Name: "open", Keys: []string{"enter"}, Label: "sizes", Help: "List the VM sizes, compared with the pool that can take the most of the quota.",
		When: func(s *quota) bool { cluster, _ := s.target(); return cluster != nil }, Run: (*quota).openSizes},
	screen.Action[*quota]{Name: "unused-quotas", Keys: []string{"a"}, Label: "unused", Help: "Show or hide the quotas that nothing uses.",
		Run: func(s *quota) { s.unused = !s.unused; s.fill() }},
	screen.Action[*quota]{Name: "reload-quota", Keys: []string{"r"}, Label: "reload", Help: "Read the quotas again.", Run: (*quota).load},
)

// target is the cluster and pool for which the selected quota's sizes are shown.
func (s *quota) target() (cluster *ops.Cluster, pool string) {
	selected, _ := s.Selected()
	pools := seq.Filter(largestFirst(selected.Pools), func(p sizing.PoolUse) bool { return s.cluster == nil || p.Cluster.Is(s.cluster.ID) })
	if len(pools) == 0 {
		return s.cluster, ""
	}
	return s.ctx.Cluster(pools[0].Cluster), pools[0].Pool
}

func (s *quota) openSizes() {
	if cluster, pool := s.target(); cluster != nil {
		OpenSizes(s.ctx, *cluster, pool)
	}
}

func largestFirst(pools []sizing.PoolUse) []sizing.PoolUse {
	return slices.SortedStableFunc(slices.Values(pools), func(a, b sizing.PoolUse) int { return b.AtMaximum - a.AtMaximum })
}

func poolName(p sizing.PoolUse) string { return p.Cluster.Name + "/" + p.Pool }

func (s *quota) Title() string           { return "quota" }
func (s *quota) Actions() []screen.Bound { return s.List.Actions(quotaKeys.Bind(s)) }

func (s *quota) columns() []widget.Column[use] {
	columns := []widget.Column[use]{list.TextColumn("QUOTA", theme.Plain, 12, 0, label)}
	if s.cluster == nil {
		columns = append(columns,
			list.TextColumn("SUBSCRIPTION", theme.Muted, 12, 2, func(u use) string { return u.SubscriptionName }),
			list.TextColumn("REGION", theme.Plain, 0, 0, func(u use) string { return u.Region }))
	}
	return append(columns,
		list.NumberColumn("USED", 0, func(u use) int { return u.Used }),
		widget.Column[use]{Title: "AT MAX", Right: true, Compare: list.By(func(u use) int { return u.AtMaximum }), Cell: func(u use) widget.Line {
			if u.AtMaximum < 0 {
				return widget.Text(theme.Muted, theme.UnknownSym)
			}
			return widget.Text(theme.Plain, strconv.Itoa(u.AtMaximum))
		}},
		list.NumberColumn("LIMIT", 0, func(u use) int { return u.Limit }),
		widget.Column[use]{Title: "SHARE USED", Drop: 3, Compare: list.By(share), Cell: func(u use) widget.Line {
			return append(widget.Bar(style(u), share(u), 10), widget.F(theme.Muted, " %3.0f%%", 100*share(u)))
		}},
		widget.Column[use]{Title: "REMARK", Min: 12, Drop: 1, Compare: list.By(use.Problem), Cell: func(u use) widget.Line {
			if u.Problem() == "" {
				return widget.Text(theme.Muted, u.Remarks(time.Now()))
			}
			return widget.Text(style(u), theme.Alert+" "+u.Remarks(time.Now()))
		}})
}

// label is short, since Azure's labels start alike and a narrow column would show no difference.
func label(u use) string {
	if strings.EqualFold(u.Name, ops.SpotQuota) {
		return "Spot"
	}
	return strings.NewReplacer("Standard ", "", " vCPUs", "").Replace(u.Title())
}

func share(u use) float64 { return float64(u.Used) / float64(max(u.Limit, 1)) }

func style(u use) theme.Style {
	switch {
	case u.Problem() == "":
		return theme.Accent
	case u.Free() == 0:
		return theme.Bad
	}
	return theme.Warn
}

func (s *quota) View(width, height int) []widget.Line {
	switch {
	case s.reading.Loading():
		return widget.Loading("Reading the vCPU quota", "", width, height)
	case s.reading.Err != nil:
		return widget.Notice(theme.Bad, "The quota cannot be read.", s.sentence(s.reading.Err.Error()), width, height)
	case len(s.All()) == 0 && len(s.gaps) > 0:
		return widget.Notice(theme.Bad, "The quota cannot be read.", s.sentence(s.gaps[0]), width, height)
	}
	var banners []widget.Line
	for _, gap := range s.gaps[:min(len(s.gaps), 2)] {
		banners = append(banners, widget.Note(theme.Warn, theme.Alert, s.sentence(gap), width-4)...)
	}
	banners = banners[:min(len(banners), height/4)]
	return append(widget.Indent(2, banners), s.Over(s.summary(), s.pane, width, height-len(banners))...)
}

func (s *quota) sentence(text string) string { return s.ctx.Reword(screen.Sentence(text)) }

func (s *quota) summary() widget.Line {
	scope := "vCPUs of the fleet"
	if s.cluster != nil {
		scope = "vCPUs of " + cmp.Or(s.cluster.SubscriptionName, s.cluster.ID.Subscription) + " in " + s.cluster.Location
	}
	line := widget.Text(theme.Plain, scope)
	if short := seq.Count(s.All(), func(u use) bool { return u.Problem() != "" }); short > 0 {
		line = append(line, widget.Dot, widget.F(theme.Warn, "%s %s short", theme.Alert, txt.Plural(short, "quota")))
	}
	if len(s.gaps) > 0 {
		line = append(line, widget.Dot, widget.F(theme.Warn, "%s %d unread", theme.UnknownSym, len(s.gaps)))
	}
	return append(line, widget.Dot, widget.S(theme.Muted, "read "+screen.Ago(s.reading.At)))
}

func (s *quota) pane(width, height int) []widget.Line {
	u, _ := s.Selected()
	text := fmt.Sprintf("%d of %d vCPUs are free.", u.Free(), u.Limit)
	if u.AtMaximum > u.Used {
		text += fmt.Sprintf(" At their maximum, the pools need %d more.", u.AtMaximum-u.Used)
	}
	if others := u.Used - seq.Sum(u.Pools, func(p sizing.PoolUse) int { return p.Used }); others > 0 && u.AtMaximum >= 0 {
		text += fmt.Sprintf(" Other VMs use %d.", others)
	}
	advice := u.Series.NoMoreQuota(time.Now())
	if advice == "" && u.AtMaximum > u.Limit {
		advice = fmt.Sprintf("Request a limit of %d, or lower a maximum.", u.AtMaximum)
	}
	body := widget.Wrap(theme.Plain, txt.Sentences(text, advice), width-4)
	if pools, room := largestFirst(u.Pools), height-2-len(body); len(pools) > 0 && room > 1 {
		for _, line := range widget.StaticTable(poolColumns, pools, width-1, min(room, len(pools)+1)) {
			body = append(body, line.Cut(2, width-2)) // the panel has its own margin
		}
	}
	title := fmt.Sprintf("%s · %s · %s", u.Title(), u.SubscriptionName, txt.Plural(len(u.Pools), "pool"))
	return widget.Panel(theme.Faint, widget.Text(theme.Bold, title), body, width, height)
}

var poolColumns = []widget.Column[sizing.PoolUse]{
	list.TextColumn("POOL", theme.Plain, 16, 0, poolName),
	list.TextColumn("VM SIZE", theme.Plain, 0, 1, func(p sizing.PoolUse) string { return p.Size }),
	list.NumberColumn("USED", 0, func(p sizing.PoolUse) int { return p.Used }),
	list.NumberColumn("AT MAX", 0, func(p sizing.PoolUse) int { return p.AtMaximum }),
}
