package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The cells of the preview, which the command line, the UI and the report share. They are text from outside, and still have to be cleaned or escaped.

// Verdict is the worst of a member's findings.
type Verdict string

const (
	Ready     Verdict = "ready"
	Unchecked Verdict = "unchecked" // a check could not run
	Warned    Verdict = "warning"
	Blocked   Verdict = "blocked"
)

// Verdict also returns the message of the finding that decides it.
func (m Member) Verdict() (_ Verdict, reason string) {
	for i, severity := range []ops.Severity{ops.Blocker, ops.Warning, ops.Unknown} {
		if f, found := seq.Find(m.Shown.Findings, func(f ops.Finding) bool { return f.Severity == severity }); found {
			return []Verdict{Blocked, Warned, Unchecked}[i], f.Message
		}
	}
	return Ready, ""
}

// ChangeWords are such as "Standard_D8s_v3 -> Standard_D8s_v5", "Node count 3 -> 5" or "Labels +tier=web".
func (m Member) ChangeWords() string {
	diffs := seq.Filter(m.Shown.Diffs, func(d props.Diff) bool { // an autoscaler that is switched off loses its range
		return d.To != "" || d.Field != props.MinCount.Path && d.Field != props.MaxCount.Path
	})
	if len(diffs) == 0 && m.Shown.Change.Kind == ops.Rotate && len(m.Shown.Steps) > 0 {
		return "new nodes"
	}
	return cmp.Or(txt.Enumerate(seq.Map(diffs, diffWords), 3), "-")
}

func diffWords(d props.Diff) string {
	d = d.InWords()
	f, label := props.FieldAt(d.Field), d.Field
	if f != nil {
		label = f.Label
	}
	switch {
	case f == props.VMSize:
		label = ""
	case f == props.Image: // only the date differs, unless the operating system does
		if family := d.From[:strings.LastIndex(d.From, "-")+1]; strings.HasPrefix(d.To, family) {
			d.From, d.To = d.From[len(family):], d.To[len(family):]
		}
	case f != nil && f.Amendable:
		only := func(sign, items, others string) []string {
			own := seq.Filter(strings.Split(items, ","), func(item string) bool { return item != "" && !slices.Contains(strings.Split(others, ","), item) })
			return seq.Map(own, func(item string) string { return sign + item })
		}
		return strings.Join(slices.Concat([]string{label}, only("-", d.From, d.To), only("+", d.To, d.From)), " ")
	}
	return txt.Sentences(label, cmp.Or(d.From, "none"), "->", cmp.Or(d.To, "none"))
}

// ImpactWords count the workloads by what happens to them, the worst first: "1 down, 4 reduced".
func (m Member) ImpactWords() string { return impactWords([]Member{m}) }

// ImpactWords are those of all members together.
func (p Plan) ImpactWords() string { return impactWords(p.Members) }

func impactWords(members []Member) string {
	var words []string
	for _, effect := range []struct {
		ops.Disruption
		words string
	}{{ops.DataLost, "with data loss"}, {ops.Down, "down"}, {ops.Reduced, "reduced"}, {ops.Whole, "moved"}} {
		if n := seq.Sum(members, func(m Member) int {
			return seq.Count(m.Shown.Impact, func(i ops.Impact) bool { return i.Effect == effect.Disruption })
		}); n > 0 {
			words = append(words, fmt.Sprint(n, " ", effect.words))
		}
	}
	if slices.ContainsFunc(members, func(m Member) bool { return m.Shown.ImpactUnknown || len(m.Shown.Steps) == 0 }) {
		words = append(words, "unknown")
	}
	return cmp.Or(strings.Join(words, ", "), "none")
}

// CostWords are the difference in a month's VMs, such as "+$140".
func (m Member) CostWords() string { return costWords(m.Shown.Cost) }

func (t Totals) CostWords() string { return costWords(t.Cost) }

func costWords(c ops.Cost) string { return cost.Signed(cost.Whole, c.To.Minus(c.From), c.Currency) }

// TimeWords are the typical duration, such as "25m".
func (m Member) TimeWords() string { return timeWords(m.Shown.Estimate()) }

func (t Totals) TimeWords() string { return timeWords(t.Estimate) }

func timeWords(d ops.Duration) string {
	if d == 0 {
		return "-"
	}
	return txt.Brief(time.Duration(d).Round(min(time.Duration(d), time.Minute)))
}

// Refusal is nil unless the plan is blocked. It is then Refused, and names the flags that would unblock it.
func (p Plan) Refusal() error {
	blockers, targets := ops.Plan{Findings: p.Findings}.Blockers(), p.Targets()
	reasons := seq.Map(blockers, func(f ops.Finding) string { return f.Message })
	fixes := seq.Map(blockers[:min(1, len(blockers))], func(f ops.Finding) string { return f.Fix })
	var excludes []string
	for _, m := range p.Members {
		if own := m.Shown.Blockers(); len(own) > 0 {
			name := targets.Name(m.Target())
			blockers, reasons, excludes = append(blockers, own...), append(reasons, name+": "+own[0].Message), append(excludes, "--exclude "+shellescape.Quote(name))
		}
	}
	if len(blockers) == 0 {
		return nil
	}
	if len(excludes) > 0 {
		fixes = append(fixes, "To leave out what is blocked, add "+strings.Join(excludes, " ")+".")
	}
	if consents := (ops.Plan{Findings: blockers}).MissingConsents(); len(consents) > 0 {
		fixes = append(fixes, "To agree to what a consent can lift, add "+consents.Flags()+".")
	}
	where := ""
	if len(reasons) > 1 {
		where = fmt.Sprintf(" in %d places, first", len(reasons))
	}
	return errs.Errorf(errs.Refused, "the plan is blocked%s: %s", where, reasons[0]).WithFix("%s", txt.Sentences(fixes...))
}
