package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/errs"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Report is Markdown for the change ticket. The local history, newest first, tells of the pools that earlier invocations changed.
func (b Board) Report(history []journal.Record) string {
	var out markdown
	p := b.Plan
	out.heading(1, p.Title)
	out.item("Outcome", b.verdict())
	out.item("Planned", "by "+cmp.Or(p.Author, "an unknown author")+" at "+stamp(p.MadeAt))
	if b.ID == "" {
		out.item("Tried", "by "+b.By+" at "+stamp(b.Started))
	} else {
		out.item("Applied", span(b.By, b.Started, b.Ended))
	}
	out.item("Limited to", b.Options.Only)
	if p.Strategy != nil {
		out.item("Strategy", p.StrategyWords())
	}
	out.item("Consents given to apply", consentWords(b.Options.Accept))
	out.command("The command that made the plan", p.Command)

	out.heading(2, "Pools")
	targets := p.Targets()
	var rows [][]string
	for i, m := range p.Members {
		rows = append(rows, []string{strconv.Itoa(m.Wave), targets.Name(m.Target()), m.ChangeWords(), b.Rows[i].StateWords(), m.CostWords()})
	}
	out.table([]string{"wave", "pool", "change", "state", "VMs, a month"}, rows)
	out.section("Unhealthy workloads", []string{"cluster", "workload", "ready"}, seq.Map(b.Unhealthy, func(u Unhealthy) []string {
		return []string{targets.ClusterName(u.Cluster), u.Workload, fmt.Sprint(u.Ready, " of ", u.Replicas)}
	}))
	out.section("Skipped pools", []string{"pool", "reason"}, seq.Map(p.Skipped, func(s Skipped) []string { return []string{targets.Name(s.Target), s.Reason} }))
	out.section("Findings about several pools", findingTitles, seq.Map(p.Findings, findingRow))
	b.writeCost(&out)
	for i, m := range p.Members {
		out.heading(2, targets.Name(m.Target()))
		b.Rows[i].write(&out, m, history)
	}
	return out.String()
}

func (b Board) verdict() string {
	word := map[ops.RunState]string{ops.RunActive: "Still running", ops.RunDone: "Done", ops.RunPaused: "Paused", ops.RunFailed: "Failed"}[b.State]
	switch {
	case b.State == ops.RunFailed && b.Err != nil && (b.Err.Kind == errs.Refused || b.ID == ""):
		word = "Refused"
	case slices.ContainsFunc(b.Rows, func(r Row) bool { return r.Run.WorseThanPlanned() }):
		word += ", and worse than planned"
	}
	done := seq.Count(b.Rows, func(r Row) bool { return r.State == Done })
	word += fmt.Sprintf(", with %d of %s done.", done, txt.Plural(len(b.Rows), "pool"))
	if b.Err != nil {
		return word + " The cause: " + b.Err.Summary()
	}
	return word
}

// StateWords are the state, unless that would mislead.
func (r Row) StateWords() string {
	switch {
	case r.LeftOut && r.State != Done:
		return "left out"
	case r.State == Done && r.Run.WorseThanPlanned():
		return "done, worse than planned"
	}
	return cmp.Or(string(r.State), "not read")
}

func (b Board) writeCost(out *markdown) {
	done := Plan{}
	for i, row := range b.Rows {
		if row.State == Done {
			done.Members = append(done.Members, b.Plan.Members[i])
		}
	}
	all := b.Plan.Totals()
	out.heading(2, cost.Title(all.Cost))
	if len(done.Members) > 0 && len(done.Members) < len(b.Plan.Members) {
		out.item("The pools that are done", done.Totals().words())
	}
	out.item("The whole plan", all.words())
}

func (t Totals) words() string { return txt.Sentences(t.Describe()...) }

// Describe says what the members do to the bill.
func (t Totals) Describe() []string {
	sentences := cost.Describe(t.Cost)
	if t.Unpriced > 0 && t.Cost.From.Known {
		sentences = append(sentences, "This leaves out "+txt.Plural(t.Unpriced, "pool")+" without a price.")
	}
	if len(sentences) == 0 {
		return []string{"The cost is unknown."}
	}
	return sentences
}

func (r Row) write(out *markdown, m Member, history []journal.Record) {
	run := r.Run
	out.item("Cluster", m.Target().Cluster.String())
	out.item("State", strings.TrimSuffix(r.StateWords()+": "+r.Detail, ": "))
	if run.ID == "" && r.State == Done {
		run = m.finishedIn(history)
		out.item("Earlier", "This invocation found the change done.")
	}
	if run.ID != "" {
		out.item("Run", run.ID+", "+span(run.By, run.Started, run.Ended))
	}
	out.item("Consents", cmp.Or(consentWords(m.Shown.Change.Accept), "none"))
	out.item("Cost", Totals{Cost: m.Shown.Cost}.words())
	out.table([]string{"setting", "from", "to"}, seq.Map(m.Shown.Diffs, func(d props.Diff) []string {
		if d = d.InWords(); props.FieldAt(d.Field) != nil {
			d.Field = props.FieldAt(d.Field).Label
		}
		return []string{d.Field, cmp.Or(d.From, "(none)"), cmp.Or(d.To, "(none)")}
	}))
	out.table(findingTitles, seq.Map(m.Shown.Findings, findingRow))
	r.writeWorkloads(out, m.Shown, run)
	if run.ID == "" || run.State != ops.RunDone {
		return
	}
	if run.Plan.Change.Kind == ops.Reconcile { // it has no reverse of its own
		run = m.firstIn(history, func(r journal.Record) bool { return r.Change.Kind == m.Shown.Change.Kind })
	}
	if run.ID == "" {
		out.paragraph("This run only retried the change. To undo it, use the run that failed, on the computer that ran that.")
	} else {
		out.command("To undo it, on the computer that ran it", "akspool undo "+run.ID)
	}
}

// finishedIn finds the run that finished the member's change. Its ID is empty if the history has none.
func (m Member) finishedIn(history []journal.Record) ops.Run {
	return m.firstIn(history, func(r journal.Record) bool {
		return r.State == ops.RunDone && (continues(r.Change) || r.Change.Kind == m.Shown.Change.Kind)
	})
}

// continues reports whether a change only takes up an earlier one.
func continues(change ops.Change) bool {
	return change.Kind == ops.Resume || change.Kind == ops.Reconcile
}

// firstIn finds the first of these runs since the plan that led to the member's values.
func (m Member) firstIn(history []journal.Record, among func(journal.Record) bool) ops.Run {
	for _, r := range slices.Backward(history) {
		if !among(r) || r.Started.Before(m.Shown.MadeAt) || !m.Target().Is(Target{r.Change.Cluster, r.Change.Pool}) {
			continue
		}
		made := r.Diffs
		if continues(r.Change) && r.After != "" { // its own diffs lack what had been written before it
			made = slices.Concat(made, props.Diffs(cmp.Or(m.Basis.Pool, "{}"), r.After))
		}
		sameEnd := len(m.Shown.Diffs) == 0 || slices.ContainsFunc(m.Shown.Diffs, func(d props.Diff) bool {
			return slices.ContainsFunc(made, func(made props.Diff) bool { return made.Field == d.Field && made.To == d.To })
		})
		if sameEnd {
			return ops.Run{ID: r.ID, By: r.By, Plan: ops.Plan{Change: r.Change}, State: r.State, Started: r.Started, Ended: r.Ended, Impact: r.Impact}
		}
	}
	return ops.Run{}
}

var effectWords = map[ops.Disruption]string{"": "not listed", ops.Whole: "unaffected", ops.Reduced: "fewer pods", ops.Down: "down", ops.DataLost: "data lost"}

func (r Row) writeWorkloads(out *markdown, shown ops.Plan, run ops.Run) {
	var rows [][]string
	unobserved := slices.Clone(shown.Impact)
	for _, seen := range run.Impact {
		// The run's own plan is made later than the one that was reviewed.
		same := func(i ops.Impact) bool { return i.Workload == seen.Workload && i.Kind == seen.Kind }
		planned, _ := seq.Find(shown.Impact, same)
		unobserved = slices.DeleteFunc(unobserved, same)
		observed := effectWords[seen.Effect]
		if seen.Worse != "" {
			observed = "worse than planned: " + seen.Worse
		}
		rows = append(rows, []string{seen.Workload, seen.Kind, effectWords[planned.Effect], observed,
			fmt.Sprint(seen.LowestReady, " of ", seen.Replicas), strconv.Itoa(seen.ReadyAfter), strconv.Itoa(seen.Moves)})
	}
	for _, i := range unobserved {
		rows = append(rows, []string{i.Workload, i.Kind, effectWords[i.Effect], "not observed", "", "", ""})
	}
	switch {
	case len(rows) == 0 && shown.ImpactUnknown:
		out.paragraph("The impact on workloads is not known, because Kubernetes was not read.")
	case len(rows) == 0 && len(shown.Steps) > 0:
		out.paragraph("The plan moves no workload.")
	case continues(run.Plan.Change) && len(rows) > 0:
		out.paragraph("This run only finished the change. The table lacks what an earlier run did to the workloads.")
	case len(unobserved) == 0:
	case r.Run.ID == "" && r.State == Done && len(run.Impact) == 0:
		out.paragraph("An earlier invocation changed this pool, so only the planned impact is known.")
	case run.ID == "":
		out.paragraph("This invocation did not work on the pool, so only the planned impact is known.")
	default:
		out.paragraph("A workload is observed only if this run saw its pods move. Azure or an earlier run may have moved the others.")
	}
	out.table([]string{"workload", "kind", "planned", "observed", "least ready", "ready after", "moves"}, rows)
}

var findingTitles = []string{"check", "grade", "finding"}

func findingRow(f ops.Finding) []string {
	if f.Accepted {
		f.Severity = "accepted"
	}
	return []string{string(f.Check), string(f.Severity), f.Message}
}

func consentWords(consents ops.Consents) string {
	return strings.Join(seq.Map(consents, func(c ops.Consent) string { return string(c) }), ", ")
}

func stamp(t time.Time) string { return t.UTC().Format(time.DateTime + " UTC") }

func span(by string, started, ended time.Time) string {
	if ended.IsZero() {
		return "by " + by + " since " + stamp(started)
	}
	return "by " + by + " from " + stamp(started) + " to " + stamp(ended) + " (" + txt.Brief(ended.Sub(started)) + ")"
}
