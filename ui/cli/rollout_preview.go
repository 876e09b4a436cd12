package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
)

// rolloutJSON is a plan with its pools in the shape that status gives them.
type rolloutJSON struct {
	rollout.Plan
	Pools   []poolJSON     `json:"pools"`
	Skipped []poolJSON     `json:"skipped"`
	Totals  rollout.Totals `json:"totals"`
}

func newRolloutJSON(b rollout.Board) *rolloutJSON {
	skipped := seq.Map(b.Plan.Skipped, func(s rollout.Skipped) rollout.Row {
		return rollout.Row{Standing: rollout.Standing{Target: s.Target, Detail: s.Reason}, LeftOut: s.LeftOut}
	})
	whole := rolloutJSON{*b.Plan, poolsJSON(b.Rows), poolsJSON(skipped), b.Ahead().Totals()}
	for i, m := range b.Plan.Members {
		whole.Pools[i].Plan = &m.Shown
		whole.Pools[i].Verdict, _ = m.Verdict()
	}
	return &whole
}

// previewRollout prints a plan that is not applied.
func (a *app) previewRollout(b rollout.Board) {
	switch {
	case !a.json():
		a.out.rollout(b)
	case b.Plan.Strategy == nil:
		a.preview(b.Plan.Members[0].Shown, "")
	default:
		a.out.json(newRolloutJSON(b))
	}
}

// announceRollout is announce for a saved plan or a rollout.
func (a *app) announceRollout(b rollout.Board, asking bool) {
	switch {
	case !a.json():
		a.out.rollout(b)
	case b.Plan.Strategy == nil:
		a.announce(b.Plan.Members[0].Shown, false)
	default:
		a.out.jsonLine(rolloutEventJSON{Event: rollout.Event{Event: ops.Event{Time: time.Now(), Kind: "plan", Message: b.Plan.Title}}, Plan: newRolloutJSON(b)})
	}
	if asking && a.askedElsewhere() {
		a.err.rollout(b)
	}
}

func (p *printer) rollout(b rollout.Board) {
	plan, targets := b.Plan, b.Plan.Targets()
	if plan.Strategy == nil {
		p.plan(plan.Members[0].Shown)
		p.standings(targets, b.Rows)
		return
	}
	p.write(p.paint(strong, plan.Title), "\n")
	p.line("  planned %s by %s", plan.MadeAt.UTC().Format("2006-01-02 15:04:05 MST"), plan.Author)
	ahead := b.Ahead()
	totals := ahead.Totals()
	if len(plan.Members) > 0 {
		p.line("")
		p.rolloutTable(b, ahead, totals)
		p.heading("Strategy")
		p.wrapped("  ", "", plan.StrategyWords())
	}
	if len(ahead.Members) > 0 {
		p.heading(cost.Title(totals.Cost))
		for _, sentence := range totals.Describe() {
			p.wrapped("  ", "- ", sentence)
		}
	}
	if len(plan.Skipped) > 0 {
		p.heading("Skipped")
	}
	for _, alike := range seq.Group(plan.Skipped, func(s rollout.Skipped) string { return s.Reason }) {
		p.wrapped("  ", "- ", alike[0].Reason+": "+txt.Enumerate(seq.Map(alike, func(s rollout.Skipped) string { return targets.Name(s.Target) }), mostNames))
	}
	if findings := mergedFindings(b); len(findings) > 0 {
		p.heading("Checks")
		p.findingGroups(findings)
	}
	p.standings(targets, b.Rows)
}

// rolloutTable has each pool's state in place of its verdict, once that has been read.
func (p *printer) rolloutTable(b rollout.Board, ahead rollout.Plan, totals rollout.Totals) {
	titles := []string{"WAVE", "CLUSTER", "POOL", "CHANGE", "VERDICT", "IMPACT", "COST", "TIME"}
	const verdictAt = 4
	targets := b.Plan.Targets()
	var rows [][]string
	for i, m := range b.Plan.Members {
		verdict, _ := m.Verdict()
		row := []string{
			strconv.Itoa(m.Wave), targets.ClusterName(m.Target().Cluster), m.Target().Pool, strings.ReplaceAll(m.ChangeWords(), "Standard_", ""),
			string(verdict), p.impactCell(m.ImpactWords()), m.CostWords(), m.TimeWords(),
		}
		if b.Rows[i].State != "" {
			titles[verdictAt], row[verdictAt] = "STATE", b.Rows[i].StateWords()
		}
		rows = append(rows, row)
	}
	if len(ahead.Members) > 0 {
		label := "all"
		if len(ahead.Members) < len(rows) {
			label = "to do"
		}
		rows = append(rows, []string{
			label, txt.Plural(len(ahead.Clusters()), "cluster"), txt.Plural(len(ahead.Members), "pool"), "", "",
			p.impactCell(ahead.ImpactWords()), totals.CostWords(), totals.TimeWords(),
		})
	}
	foldedTable(p, cellColumns(titles), rows)
}

// impactCell keeps only the worst effect on a narrow terminal, so that a pool takes one line where it can.
func (p *printer) impactCell(words string) string {
	if worst, _, _ := strings.Cut(words, ", "); p.width > 0 && p.width < 110 && !strings.HasSuffix(words, "unknown") {
		return worst
	}
	return words
}

// standings explain the states that are not plain.
func (p *printer) standings(targets rollout.Targets, rows []rollout.Row) {
	begun := seq.Filter(rows, func(r rollout.Row) bool {
		plain := r.State == "" || r.State == rollout.Waiting || r.State == rollout.Done && len(rows) > 1
		return !plain && (!r.LeftOut || r.State != rollout.Unknown)
	})
	if len(begun) > 0 {
		p.heading("Now")
	}
	for _, r := range begun {
		p.wrapped("  ", "- ", strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", targets.Name(r.Target), r.State, r.Detail), ": "))
	}
}

// mergedFindings are the joint findings, and those of the pools that are still to change. Pools with the same finding share it.
func mergedFindings(b rollout.Board) []ops.Finding {
	var own []ops.Finding
	targets := b.Plan.Targets()
	for i, m := range b.Plan.Members {
		if b.Rows[i].LeftOut || b.Rows[i].State == rollout.Done {
			continue
		}
		for _, f := range screen.Folded(m.Shown.Findings) {
			f.Message, f.Objects = screen.Abridged(f), []string{targets.Name(m.Target())}
			own = append(own, f)
		}
	}
	alike := seq.Group(own, func(f ops.Finding) string { return fmt.Sprint(f.Check, f.Severity, f.Accepted, f.Message) })
	merged := slices.Concat(b.Plan.Findings, seq.Map(alike, func(all []ops.Finding) ops.Finding {
		f := all[0]
		for _, other := range all[1:] {
			f.Objects, f.Accept = append(f.Objects, other.Objects...), f.Accept.With(other.Accept...)
		}
		if len(all) > 1 || f.Severity != ops.Blocker { // an offer is about one pool, and leaves the rollout
			f.Offers = nil
		}
		f.Message = txt.Enumerate(f.Objects, 3) + ": " + f.Message
		return f
	}))
	order := []ops.Severity{ops.Blocker, ops.Warning, ops.Unknown}
	slices.SortStableFunc(merged, func(a, b ops.Finding) int { return slices.Index(order, a.Severity) - slices.Index(order, b.Severity) })
	return merged
}

// counter shows on a terminal how many pools are planned, and clears its line once all are.
func (p *printer) counter(done, total int) {
	if !p.colour {
		return
	}
	if p.write("\r\x1b[K"); done < total {
		p.write(styled(fmt.Sprintf("Planning: %d of %s", done, txt.Plural(total, "pool"))))
	}
	_ = p.flush() // the count is optional
}
