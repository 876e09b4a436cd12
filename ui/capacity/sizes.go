// Package capacity holds the screens of vCPU quota and of VM sizes.
package capacity

import (
	"context"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/txt"
	"akspool/ui/change"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// sizes lists the VM sizes of a cluster's region.
type sizes struct {
	list.List[ops.SizeOption]
	ctx     *screen.Context
	cluster ops.Cluster
	facts   change.SizeFacts
	reading ops.Reading[[]ops.SizeOption]
}

// OpenSizes compares the sizes with a pool's, unless its name is empty.
func OpenSizes(ctx *screen.Context, cluster ops.Cluster, pool string) {
	s := &sizes{ctx: ctx, cluster: cluster}
	s.Columns, s.Example = change.SizeColumns(&s.facts), change.SizeSearchExample
	s.Same = func(a, b ops.SizeOption) bool { return a.Name == b.Name }
	s.Matcher = func(query string) func(ops.SizeOption) bool { return change.SizeMatcher(s.All(), query) }
	s.Open = s.click
	ctx.Push(s)
	e := ctx.Engine
	ctx.Go(s, func(work context.Context, post func(func())) {
		current, err := e.Read(work, cluster.ID) // the list's copy may lack the pool's settings
		if err != nil {
			post(func() { s.reading.Err = errs.From(err) })
			return
		}
		model, _ := current.Pool(pool)
		show := func(reading ops.Reading[[]ops.SizeOption], complete bool) {
			reading.Value = slices.SortedFunc(slices.Values(reading.Value), sizing.ComparableFirst)
			post(func() {
				s.reading, s.facts = reading, change.SizeFacts{
					Cluster: &current, Pool: model, Zones: model.Zones(), Complete: complete, Prices: s.facts.Prices, Billed: model,
				}
				s.SetAtTop(reading.Value) // the order changes as the quota arrives
			})
		}
		show(e.SizeOptions(work, current, pool, func(reading ops.Reading[[]ops.SizeOption]) { show(reading, false) }), true)
	})
}

var sizeKeys = screen.Declare("VM sizes",
	useSize(ops.Rotate, "open", "enter", "rotate", "Rotate the pool to the selected size.", (*sizes).rotates),
	useSize(ops.Add, "open", "enter", "new pool", "Add a pool of the selected size, if there is no pool that can be rotated.", func(s *sizes) bool { return !s.rotates() }),
	useSize(ops.Add, "new", "n", "new pool", "Add a pool of the selected size, like the pool.", (*sizes).rotates),
	screen.Action[*sizes]{Name: "quota", Keys: []string{"Q"}, Label: "quota", Help: "Show the vCPU quota of the region.",
		Run: func(s *sizes) { OpenQuota(s.ctx, &s.cluster) }},
)

func useSize(kind ops.ChangeKind, name, key, label, help string, when func(*sizes) bool) screen.Action[*sizes] {
	return screen.Action[*sizes]{Name: name, Keys: []string{key}, Label: label, Help: help, Writes: true,
		When:    func(s *sizes) bool { return len(s.Rows()) > 0 && when(s) },
		Refusal: func(s *sizes) string { return s.refusal(kind) },
		Run:     func(s *sizes) { s.use(kind) }}
}

func (s *sizes) use(kind ops.ChangeKind) {
	size, _ := s.Selected()
	seed := ops.Change{Kind: kind, Cluster: s.cluster.ID, Pool: s.facts.Pool.Name, Edits: props.Edits{props.Set(props.VMSize, size.Name)}}
	if kind == ops.Add {
		seed.Pool, seed.Like = "", seed.Pool
	}
	change.Open(s.ctx, seed)
}

func (s *sizes) rotates() bool { return s.facts.Pool.Name != "" && s.refusal(ops.Rotate) == "" }

func (s *sizes) refusal(kind ops.ChangeKind) string {
	if kind == ops.Add {
		return plan.OperationOf(kind).WhyNot(s.cluster, "")
	}
	return plan.OperationOf(kind).WhyNot(s.cluster, s.facts.Pool.Name)
}

func (s *sizes) click() {
	switch refusal := s.refusal(ops.Add); {
	case s.rotates():
		s.use(ops.Rotate)
	case refusal == "":
		s.use(ops.Add)
	default:
		s.ctx.Toast(theme.Warn, screen.Sentence(refusal))
	}
}

func (s *sizes) Title() string           { return "sizes" }
func (s *sizes) Cluster() ops.ClusterID  { return s.cluster.ID }
func (s *sizes) Actions() []screen.Bound { return s.List.Actions(sizeKeys.Bind(s)) }

func (s *sizes) Refresh() {
	if current := s.ctx.Cluster(s.cluster.ID); current != nil {
		s.cluster = *current
	}
	before := s.facts.Prices.At
	if s.facts.Prices = s.ctx.Snapshot.Prices.In(s.cluster.Location); !s.facts.Prices.At.Equal(before) {
		s.SetAtTop(s.All()) // the list may be sorted by price
	}
}

func (s *sizes) View(width, height int) []widget.Line {
	switch {
	case s.reading.Err != nil:
		return widget.Notice(theme.Bad, "The VM sizes cannot be read.", s.ctx.Reword(screen.Sentence(s.reading.Err.Error())), width, height)
	case s.reading.Loading():
		return widget.Loading("Reading the VM sizes of "+s.cluster.Location, "", width, height)
	case len(s.All()) == 0:
		return widget.Notice(theme.Plain, "Azure lists no VM sizes in "+s.cluster.Location+".", "", width, height)
	}
	foot := s.facts.Foot(&s.Table, width-4, height)
	return append(widget.Tall(s.Below(s.summary(), 1, width, height-len(foot)), height-len(foot)), widget.Indent(2, foot)...)
}

func (s *sizes) summary() widget.Line {
	parts := []widget.Line{widget.Text(theme.Plain, txt.Plural(len(s.All()), "size")+" in "+s.cluster.Location)}
	if pool := s.facts.Pool; pool.Name != "" {
		ranked := seq.Count(s.All(), func(o ops.SizeOption) bool { return o.Rank > 0 })
		parts = append(parts, widget.Line{widget.F(theme.Plain, "%d comparable to pool %s", ranked, pool.Name)})
	}
	return widget.Join(widget.Dot, append(parts, widget.Text(theme.Muted, "listed "+screen.Ago(s.reading.At)))...)
}
