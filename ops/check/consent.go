package check

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const checkConsent ops.Check = "consent"

// Report adds a finding to the plan. A finding whose consents have all been given becomes a warning.
func (s *Subject) Report(f ops.Finding) {
	switch {
	case len(f.Objects) > 0:
	case s.Change.Pool == "" && s.Change.Snapshot != "":
		f.Objects = []string{s.Change.Snapshot}
	case s.Change.Pool == "":
		f.Objects = s.Change.Nodes
	default:
		f.Objects = []string{s.Change.Pool}
	}
	f.Objects = seq.Distinct(f.Objects)
	s.Plan.Findings = append(s.Plan.Findings, answer(f, s.given))
}

// Answer applies consents to a finding that belongs to no single plan.
func Answer(f ops.Finding, accept ops.Consents) ops.Finding {
	f.Objects, f.Accept = seq.Distinct(f.Objects), nil
	return answer(f, func(c ops.Consent) bool { return accept.Covers(c.Parts()) })
}

func answer(f ops.Finding, given func(ops.Consent) bool) ops.Finding {
	if f.Overridable {
		f = askingConsent(f, f.Check)
	}
	if len(f.Accept) > 0 {
		f.Accept = slices.DeleteFunc(f.Accept, given)
		f.Accepted = len(f.Accept) == 0
	}
	if f.Accepted {
		f.Severity, f.Accept = ops.Warning, nil
	}
	return f
}

// askingConsent makes a finding ask for a consent for each of its objects.
func askingConsent(f ops.Finding, check ops.Check) ops.Finding {
	for _, object := range f.Objects {
		f.Accept = append(f.Accept, check.For(object))
	}
	return f
}

// given reports whether the operator has given the consent. A consent to bypass a budget implies the consent to wait for it.
func (s *Subject) given(consent ops.Consent) bool {
	check, object := consent.Parts()
	return s.Change.Accept.Covers(check, object) || check == ops.CheckBudget && s.bypasses(object)
}

func (s *Subject) bypasses(workload string) bool {
	return s.drains() && s.Change.Accept.Covers(ops.CheckBypassBudget, workload)
}

// reviewConsents warns of consents that cover more, or less, than the operator may expect.
func (s *Subject) reviewConsents() {
	for _, consent := range s.Change.Accept {
		if check, object := consent.Parts(); object == "" {
			s.Report(s.bareConsentWarning(check))
		}
	}
	// Skip the consents stored in a rotation: they were reviewed when given, and their pods may have moved since.
	for _, consent := range s.Plan.Change.Accept {
		if check, object := consent.Parts(); object != "" {
			s.reviewNamed(check, object)
		}
	}
}

func (s *Subject) bareConsentWarning(check ops.Check) ops.Finding {
	f := warning("Omit it: akspool names each object that needs consent.",
		"the consent %s names no object, so it covers any that appears later; nothing in this plan needs it", check)
	if objects := s.Plan.Answered(check); len(objects) > 0 {
		f = warning(fmt.Sprintf("Name each object instead, as in --accept %s.", check.For(objects[0])),
			"the consent %s names no object, so it covers any that appears later; now it covers %s", check, strings.Join(objects, ", "))
		f.Objects = objects
	}
	f.Check, f.Momentary = checkConsent, true // a saved plan names the objects
	return f
}

func (s *Subject) reviewNamed(check ops.Check, object string) {
	unjudged := slices.ContainsFunc(s.Plan.Findings, func(f ops.Finding) bool { return f.Check == check && f.Severity == ops.Unknown })
	later, known := s.mayNeed(check)
	objects := seq.Distinct(slices.Concat(s.Plan.Answered(check), later))
	meant := func(named string) bool { return ops.Consents{check.For(object)}.Covers(check, named) }
	if unjudged || !known || len(s.Plan.Pending) > 0 || slices.ContainsFunc(objects, meant) {
		return
	}
	fix := "Leave it out."
	if nearest := txt.Nearest(object, objects); nearest != "" {
		fix = fmt.Sprintf("Did you mean %s?", check.For(nearest))
	} else if len(objects) > 0 {
		fix = txt.Suggest(object, objects)
	}
	s.Plan.Idle = append(s.Plan.Idle, check.For(object))
	s.Report(IdleConsent(check.For(object), fix))
}

// IdleConsent is the warning of a consent that has no effect.
func IdleConsent(consent ops.Consent, fix string) ops.Finding {
	f := warning(fix, "the consent %s matches nothing that needs consent in this change", txt.Clean(string(consent)))
	f.Check, f.Objects = checkConsent, []string{}
	return f
}

// mayNeed returns the objects for which the run may ask for a consent, although the plan does not.
func (s *Subject) mayNeed(check ops.Check) (objects []string, known bool) {
	var concerns func(*ops.Pod) bool
	switch check {
	case ops.CheckOutsideEdit:
		if s.Intent != nil {
			objects = []string{s.Intent.Pool, s.Intent.Via}
		}
		return objects, true
	case ops.CheckUnjoined:
		return nil, false // only the run lists the machines
	case ops.CheckDeadNode:
		if s.Kube() != nil {
			objects = ops.NodeNames(s.Kube().Nodes)
		}
		return objects, s.Kube() != nil
	case ops.CheckBarePod:
		concerns = (*ops.Pod).Bare
	case ops.CheckLocalData:
		concerns = func(p *ops.Pod) bool { return len(p.LocalData) > 0 }
	case ops.CheckDoNotEvict:
		concerns = func(p *ops.Pod) bool { return p.DoNotEvict != "" }
	case ops.CheckBypassBudget, ops.CheckPodFit, ops.CheckHealthGate, ops.CheckReturningPod:
		concerns = (*ops.Pod).Moves
	default:
		return nil, true
	}
	if s.Kube() == nil {
		return nil, false
	}
	if check == ops.CheckHealthGate && s.Intent != nil {
		objects = append(objects, s.Intent.Pool) // for new nodes that offer no GPU
	}
	for id, w := range s.podCounts() {
		if concerns(w.sample) {
			objects = append(objects, id.String())
		}
	}
	for id, w := range s.Kube().Workloads {
		if w.Template != nil && concerns(w.Template) {
			objects = append(objects, id.String())
		}
	}
	return objects, true
}

// ParseConsent reads a value of --accept. It refuses an empty object, which usually comes from an unset shell variable.
func ParseConsent(text string) (ops.Consent, error) {
	checks := seq.Map(Names(), func(c ops.Check) string { return string(c) })
	name, object, named := strings.Cut(text, "=")
	name, object = strings.TrimSpace(name), strings.TrimSpace(object)
	check, parts := ops.Check(name), strings.Split(object, "/")
	switch {
	case !slices.Contains(checks, name):
		fix := "Write each consent as CHECK=NAMESPACE/NAME. The plan lists those that it needs."
		if nearest := txt.Nearest(name, checks); nearest != "" {
			fix = fmt.Sprintf("Did you mean %s=NAMESPACE/NAME?", nearest)
		}
		return "", errs.Errorf(errs.Invalid, "there is no check %q", name).WithFix("%s", fix)
	case !named:
		return check.ForAll(), nil
	case len(parts) > 2 || slices.Contains(parts, "") || strings.ContainsAny(txt.Clean(object), " =\uFFFD"):
		return "", errs.Errorf(errs.Invalid, "%q names no object", text).WithFix("Write %s=NAMESPACE/NAME, or the name of a node or a pool after the =.", name)
	}
	return check.For(object), nil
}
