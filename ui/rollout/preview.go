package rollout

import (
	"context"
	"maps"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ui/change"
	"akspool/ui/rehearse"
	"akspool/ui/screen"
)

// preview is the plan of a rollout, from which it is started. It plans a request, or else reads where a saved plan stands.
type preview struct {
	table
	request *rollout.Request // nil for a saved plan, which stays as it is
	chosen  rollout.Targets  // for the request
	options rollout.Options
	stop    context.CancelFunc

	standings []rollout.Standing // of a saved plan's members, once read
	leftOut   rollout.Targets
	totals    rollout.Totals
	count     count
	consented bool // in a pool's own plan, so that the rollout has to be planned again

	begun    bool // an earlier rollout of the same request is unfinished
	checking bool
	starting bool
	failure  *errs.Error // why it could not be planned or read
	refused  *errs.Error // why it was not started
}

// count is how many pools have been planned.
type count struct{ done, total int }

type previewAction = screen.Action[*preview]

var previewKeys = screen.Declare("Rollout plan",
	previewAction{Name: "apply", Keys: []string{"y"}, Label: "apply", Writes: true, Refusal: (*preview).whyNot, Run: (*preview).confirm,
		Help: "Start the rollout. You then type the name of each protected cluster, or else the number of pools."},
	previewAction{Name: "open", Keys: []string{"enter"}, Label: "open", When: (*preview).hasMember, Run: (*preview).open,
		Help: "Show the pool's whole plan, where you can give its consents, or its progress if it has begun."},
	previewAction{Name: "leave-out", Keys: []string{"x"}, Label: "leave out", Help: "Leave the pool out, or take it back.",
		When: func(p *preview) bool {
			return !p.starting && (p.hasMember() || p.hasSelection() && p.selected().LeftOut)
		}, Run: (*preview).leaveOut},
	previewAction{Name: "accept-listed", Keys: []string{"A"}, Label: "accept", Help: "List the consents that the blockers ask for, and give them all.",
		When: func(p *preview) bool { return p.settled() && len(p.asked()) > 0 }, Run: (*preview).acceptAll},
	previewAction{Name: "rehearse", Keys: []string{"r"}, Label: "rehearse", Help: "Run the change of the selected pool on a simulated copy of its cluster.",
		When: func(p *preview) bool { return p.hasMember() && !p.starting }, Run: func(p *preview) { rehearse.OpenMember(p.ctx, p.plan.Agreed(*p.selected().member)) }},
	previewAction{Name: "save", Keys: []string{"S"}, Label: "save", Help: "Save the plan in the working directory, for `akspool apply`.",
		When: (*preview).planned, Refusal: (*preview).whyNotSave, Run: func(p *preview) { p.ctx.SavePlan(*p.plan) }},
	previewAction{Name: "copy", Keys: []string{"c"}, Label: "command", Help: "Copy the command that makes this plan.",
		When: (*preview).hasPlan, Refusal: (*preview).whyNotYet, Run: func(p *preview) { p.ctx.Copy("the command", p.plan.Command) }},
	previewAction{Name: "details", Keys: []string{"d"}, Label: "details", Help: "Show in full the findings about several pools together, and the command.",
		When: (*preview).hasPlan, Run: func(p *preview) { p.ctx.ShowDetails("details", p.details) }},
	previewAction{Name: "edit-change", Keys: []string{"e"}, Label: "edit", Help: "Return to the form.",
		When: func(p *preview) bool { return p.planned() && !p.starting }, Run: func(p *preview) { p.ctx.Close(p) }},
	previewAction{Name: "refresh", Keys: []string{"ctrl+r"}, Label: "check again", Help: "Read everything again.",
		When: func(p *preview) bool { return !p.starting }, Run: (*preview).load},
)

// Open shows the form of a change to these pools, which leads to its preview. The filter is that of their list.
func Open(ctx *screen.Context, kind ops.ChangeKind, pools []*ops.Pool, filter string) {
	last := &preview{}
	change.OpenRollout(ctx, kind, pools, func(request rollout.Request) {
		last = &preview{request: &request, chosen: request.Pools, leftOut: last.leftOut} // a return to the form takes no pool back
		// A read-only cluster keeps the plan from being applied here, but not from being saved.
		if request.Saving, request.Consents = true, map[rollout.Target]ops.Consents{}; selects(filter, request.Pools, ctx.Snapshot.Fleet) {
			request.Select, request.Pools = filter, nil
		}
		last.show(ctx)
	})
}

// selects reports whether a filter selects exactly these pools on the command line too. It then stands for their names.
func selects(filter string, pools rollout.Targets, fleet *ops.Fleet) bool {
	matches, selected := ops.ParsePoolFilter(filter).Matcher(), 0
	for _, c := range fleet.Clusters {
		for _, p := range seq.Filter(c.Pools, func(p ops.Pool) bool { return matches(c, &p) }) {
			if selected++; !pools.Has(rollout.Target{Cluster: c.ID, Pool: p.Name}) {
				return false
			}
		}
	}
	return strings.TrimSpace(filter) != "" && selected == len(pools) && fleet.Answered() && len(fleet.Failures()) == 0
}

func openSaved(ctx *screen.Context, plan rollout.Plan, options rollout.Options) {
	p := &preview{options: options}
	p.plan = &plan
	p.leftOut, _ = plan.Targets().Excluded(options.Exclude) // the engine has taken them before
	p.show(ctx)
}

func (p *preview) show(ctx *screen.Context) {
	p.init(ctx, p.open, wordOf(p.verdict), p.columns()...)
	ctx.Push(p)
	p.load()
}

func (p *preview) Title() string {
	if p.planned() {
		return "rollout plan"
	}
	return "saved plan"
}

func (p *preview) Actions() []screen.Bound {
	own := previewKeys.Bind(p)
	if at := slices.IndexFunc(own, func(a screen.Bound) bool { return a.Name == "leave-out" }); at >= 0 && p.selected().LeftOut {
		own[at].Label = "take back"
	}
	return p.list.Actions(own)
}

func (p *preview) planned() bool { return p.request != nil }

// settled reports whether what the screen shows is the answer to the last question.
func (p *preview) settled() bool { return p.whyNotYet() == "" }

func (p *preview) Refresh() {
	if p.consented {
		p.load()
	}
}

// load plans or reads again. What was there before stays on screen meanwhile, but cannot be applied.
func (p *preview) load() {
	if p.stop != nil {
		p.stop()
	}
	p.checking, p.consented, p.failure, p.refused, p.count = true, false, nil, nil, count{}
	p.setRows()
	e := p.ctx.Engine
	if !p.planned() {
		members := p.plan.Members
		p.stop = p.ctx.Go(p, func(ctx context.Context, post func(func())) {
			standings, err := e.Status(ctx, members)
			post(func() { p.standings = standings; p.loaded(err) })
		})
		return
	}
	request := *p.request
	request.Exclude, request.Consents = p.excluded(p.chosen), maps.Clone(request.Consents)
	p.stop = p.ctx.Go(p, func(ctx context.Context, post func(func())) {
		var made rollout.Plan
		var err error
		screen.Batched(post, func(counts []count) { p.count = counts[len(counts)-1] }, func(counted func(count)) {
			made, err = e.PlanRollout(ctx, request, func(done, total int) { counted(count{done, total}) })
		})
		request.Saving = false
		kept, _ := e.KeptRollout(ctx, request) // the list of saved plans says why it cannot be read
		post(func() {
			if p.begun = kept.Plan != nil; err == nil {
				p.plan = &made
			}
			p.loaded(err)
		})
	})
}

func (p *preview) loaded(err error) {
	first := len(p.list.All()) == 0 || !p.planned()
	p.checking, p.failure = false, errs.From(err)
	if p.setRows(); first {
		p.list.Remeasure()
		p.attend(p.inTheWay, in(rollout.Failed, rollout.Paused), (*row).pending)
	}
}

// excluded names the pools that are left out, so that no name fits another of these pools.
func (p *preview) excluded(among rollout.Targets) []string { return seq.Map(p.leftOut, among.Name) }

func (p *preview) setRows() {
	if p.plan == nil {
		return
	}
	var rows []*row
	for i := range p.plan.Members {
		m := &p.plan.Members[i]
		r := &row{member: m, Row: rollout.Row{Standing: rollout.Standing{Target: m.Target(), Wave: m.Wave}, LeftOut: p.leftOut.Has(m.Target())}}
		if i < len(p.standings) {
			r.Standing = p.standings[i]
		}
		rows = append(rows, r)
	}
	for _, s := range p.plan.Skipped {
		r := &row{Row: rollout.Row{Standing: rollout.Standing{Target: s.Target, Wave: p.plan.Waves() + 1, Detail: s.Reason}}}
		r.LeftOut = p.planned() && p.leftOut.Has(s.Target)
		rows = append(rows, r)
	}
	// A pool keeps its place when it is left out, so that no row moves under the operator.
	places := map[rollout.Target]int{}
	for i, r := range p.list.All() {
		places[r.Target] = i
	}
	if len(places) == len(rows) {
		slices.SortStableFunc(rows, func(a, b *row) int { return places[a.Target] - places[b.Target] })
	}
	p.list.Set(rows)
	p.totals = p.ahead().Totals()
}

// pending reports whether applying would change the pool.
func (r *row) pending() bool { return r.member != nil && !r.LeftOut && r.State != rollout.Done }

func (p *preview) pending() []*row { return seq.Filter(p.list.All(), (*row).pending) }

// ahead is the part of the plan that applying would carry out.
func (p *preview) ahead() rollout.Plan {
	ahead := *p.plan
	ahead.Members = members(p.pending())
	return ahead
}

func members(rows []*row) []rollout.Member {
	return seq.Map(rows, func(r *row) rollout.Member { return *r.member })
}

func (p *preview) open() {
	switch r := p.selected(); {
	case r.member == nil:
	case !p.planned():
		p.watch()
	case p.starting:
		change.ReviewMember(p.ctx, *r.member, nil)
	default:
		change.ReviewMember(p.ctx, *r.member, func(given ops.Consents) { p.request.Consents[r.Target], p.consented = given, true })
	}
}

// leaveOut plans again, as the quota and the addresses that the pool would have taken are now free for the others.
func (p *preview) leaveOut() {
	r := p.selected()
	if p.leftOut = seq.Filter(p.leftOut, func(t rollout.Target) bool { return !t.Is(r.Target) }); !r.LeftOut {
		p.leftOut = append(p.leftOut, r.Target)
	}
	if p.refused = nil; p.planned() {
		p.load()
	} else {
		p.setRows()
	}
}
