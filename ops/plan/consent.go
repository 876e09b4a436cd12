package plan

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const checkConsent ops.Check = "consent"

// report adds a finding to the plan, once it has been held against the consents.
func (d *draft) report(f ops.Finding) {
	switch {
	case len(f.Objects) > 0:
	case d.change.Pool == "":
		f.Objects = d.change.Nodes
	default:
		f.Objects = []string{d.change.Pool}
	}
	f.Objects = seq.Distinct(f.Objects)
	if f.Overridable {
		f = asking(f, f.Check)
	}
	if len(f.Accept) > 0 {
		f.Accept = slices.DeleteFunc(f.Accept, d.given)
		f.Accepted = len(f.Accept) == 0
	}
	if f.Accepted {
		f.Severity, f.Accept = ops.Warning, nil
	}
	d.plan.Findings = append(d.plan.Findings, f)
}

// asking has a finding ask for a consent for each of its objects.
func asking(f ops.Finding, check ops.Check) ops.Finding {
	for _, object := range f.Objects {
		f.Accept = append(f.Accept, check.For(object))
	}
	return f
}

// given reports whether the operator has agreed. Whoever goes around a budget has no need to agree to wait for it.
func (s *subject) given(consent ops.Consent) bool {
	check, object := consent.Parts()
	return s.change.Accept.Covers(check, object) || check == ops.CheckBudget && s.bypasses(object)
}

func (s *subject) bypasses(workload string) bool {
	return s.drains() && s.change.Accept.Covers(ops.CheckBypassBudget, workload)
}

// reviewConsents warns of those that cover more, or less, than the operator may think.
func (d *draft) reviewConsents() {
	for _, consent := range d.change.Accept {
		if check, object := consent.Parts(); object == "" {
			d.report(d.bareConsentWarning(check))
		}
	}
	// Those that a rotation has stored were reviewed when they were given, and may have done their work.
	for _, consent := range d.plan.Change.Accept {
		if check, object := consent.Parts(); object != "" {
			d.reviewNamed(check, object)
		}
	}
}

// narrowOffers has an offer that repeats this change name what a bare consent covers now, and leave out what a
// rotation has stored.
func (d *draft) narrowOffers() {
	named := d.plan.NamedConsents()
	narrow := func(offers []ops.Offer) {
		for i := range offers {
			change := &offers[i].Change
			if len(change.Accept) > 0 {
				change.Accept = named
			}
			if change.Kind == d.change.Kind && change.Kind.OnRotation() {
				change.Drain = d.plan.Change.Drain
			}
		}
	}
	narrow(d.plan.Offers)
	for _, f := range d.plan.Findings {
		narrow(f.Offers)
	}
}

func (d *draft) bareConsentWarning(check ops.Check) ops.Finding {
	f := warning("Leave it out: akspool names each object that needs it.",
		"the consent %s names no object, so it covers any that turns up later; nothing in this plan asks for it", check)
	if objects := d.plan.Answered(check); len(objects) > 0 {
		f = warning(fmt.Sprintf("Name each object instead, as in --accept %s.", check.For(objects[0])),
			"the consent %s names no object, so it covers any that turns up later; now it covers %s", check, strings.Join(objects, ", "))
		f.Objects = objects
	}
	f.Check = checkConsent
	return f
}

func (d *draft) reviewNamed(check ops.Check, object string) {
	unjudged := slices.ContainsFunc(d.plan.Findings, func(f ops.Finding) bool { return f.Check == check && f.Severity == ops.Unknown })
	later, known := d.mayNeed(check)
	objects := seq.Distinct(slices.Concat(d.plan.Answered(check), later))
	meant := func(named string) bool { return ops.Consents{check.For(object)}.Covers(check, named) }
	if unjudged || !known || len(d.plan.Pending) > 0 || slices.ContainsFunc(objects, meant) {
		return
	}
	fix := "Leave it out."
	if nearest := txt.Nearest(object, objects); nearest != "" {
		fix = fmt.Sprintf("Did you mean %s?", check.For(nearest))
	} else if len(objects) > 0 {
		fix = txt.Suggest(object, objects)
	}
	f := warning(fix, "the consent %s matches nothing that this change would ask about", txt.Clean(string(check.For(object))))
	f.Check = checkConsent
	d.report(f)
}

// mayNeed are the objects for which the run may come to ask for a consent, although the plan does not.
func (s *subject) mayNeed(check ops.Check) (objects []string, known bool) {
	var concerns func(*ops.Pod) bool
	switch check {
	case ops.CheckOutsideEdit:
		if s.intent != nil {
			objects = []string{s.intent.Pool, s.intent.Via}
		}
		return objects, true
	case ops.CheckUnjoined:
		return nil, false // only the run lists the machines
	case ops.CheckDeadNode:
		if s.kube() != nil {
			objects = nodeNames(s.kube().Nodes)
		}
		return objects, s.kube() != nil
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
	if s.kube() == nil {
		return nil, false
	}
	for id, w := range s.podCounts() {
		if concerns(w.sample) {
			objects = append(objects, id.String())
		}
	}
	for id, w := range s.kube().Workloads {
		if w.Template != nil && concerns(w.Template) {
			objects = append(objects, id.String())
		}
	}
	return objects, true
}
