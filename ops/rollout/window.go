package rollout

import (
	"fmt"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ops/window"
)

// CheckWindow is the check of the findings about windows.
const CheckWindow ops.Check = "window"

// MaintenanceReading has a cluster's maintenance configurations. It is needed only if the strategy names one.
type MaintenanceReading = ops.Reading[[]window.Maintenance]

// Opening is the first time, from now on, at which a change of the cluster may start.
func (s Strategy) Opening(id ops.ClusterID, read MaintenanceReading, now time.Time) (time.Time, error) {
	h, err := s.hold(read, now)
	if err != nil {
		err = new(*err)
		err.Message = "cluster " + id.Name + ": " + err.Message
		return time.Time{}, err
	}
	return h.opens, nil
}

// hold is what holds back the changes of one cluster.
type hold struct {
	windows     window.All
	maintenance window.Maintenance
	opens       time.Time
}

func (s Strategy) hold(read MaintenanceReading, now time.Time) (h hold, _ *errs.Error) {
	if s.Window != "" {
		typed, err := window.Parse(s.Window)
		if err != nil {
			return h, errs.From(err)
		}
		h.windows = append(h.windows, typed)
	}
	if s.Maintenance != "" {
		var err error
		if h.maintenance, err = s.choose(read); err != nil {
			return h, errs.From(err)
		}
		own, err := h.maintenance.Window()
		if err != nil {
			return h, errs.From(err)
		}
		h.windows = append(h.windows, own)
	}
	var ever bool
	switch h.opens, ever = h.windows.Opens(now); {
	case ever:
		return h, nil
	case len(h.windows) > 1:
		return h, errs.Errorf(errs.Refused, "the window %q and the maintenance window %s do not meet in %d years", s.Window, h.maintenance.Name, window.HorizonYears).
			WithFix("Change --window, or use only one of the two.")
	}
	return h, errs.Errorf(errs.Refused, "the maintenance window %s does not open in %d years", h.maintenance.Name, window.HorizonYears).
		WithFix("Check its schedule and the dates that it excludes, or use --window instead.")
}

func (s Strategy) choose(read MaintenanceReading) (window.Maintenance, error) {
	name, err := window.ParseName(s.Maintenance)
	if err != nil {
		return window.Maintenance{}, err
	}
	if read.Err != nil {
		unread := *read.Err
		unread.Message = "the maintenance window could not be read: " + unread.Message
		return window.Maintenance{}, &unread
	}
	const fix = "Add one with `az aks maintenanceconfiguration add`, use --window instead, or leave the pools out with --exclude."
	chosen, has := window.Choose(read.Value, name)
	switch other, hasOther := window.Choose(read.Value, window.Auto); {
	case has:
		return chosen, nil
	case hasOther:
		return chosen, errs.Errorf(errs.Refused, "there is no maintenance configuration %s", name).WithFix("There is one for --maintenance-window=%s. %s", other.Name, fix)
	}
	return chosen, errs.Errorf(errs.Refused, "there is no maintenance configuration").WithFix(fix)
}

// WindowFindings judge the strategy's windows. There is a reading for each of the plan's Clusters.
// Clusters with the same finding share it.
func (p Plan) WindowFindings(readings []MaintenanceReading, now time.Time) []ops.Finding {
	var findings []ops.Finding
	if p.Strategy.Window == "" && p.Strategy.Maintenance == "" {
		return nil
	}
	all := p.Targets()
	for i, id := range p.Clusters() {
		name := all.ClusterName(id)
		report := func(severity ops.Severity, object, fix, format string, args ...any) {
			findings = append(findings, ops.Finding{Check: CheckWindow, Severity: severity, Objects: []string{object}, Fix: fix, Message: fmt.Sprintf(format, args...)})
		}
		h, err := p.Strategy.hold(readings[i], now)
		if err != nil {
			report(ops.Blocker, name, err.Fix, "%s", err.Message)
			continue
		}
		if h.opens.After(now) {
			report(ops.Warning, name, "No change starts before then.", "the window next opens on %s, in %s", h.opens.Format("Mon 2 Jan 2006 at 15:04 MST"), txt.Brief(h.opens.Sub(now)))
			findings[len(findings)-1].Momentary = true
		}
		if h.maintenance.SkipsSome() {
			report(ops.Warning, name, "akspool counts from the first occurrence on or after its start date.",
				"%s has an interval above one, and Azure does not document from when it is counted", h.maintenance.Name)
		}
		open := h.windows.Longest(now)
		for _, m := range p.Members {
			if m.Target().Cluster.Is(id) && time.Duration(m.Shown.Estimate()) > open {
				report(ops.Warning, all.Name(m.Target()), "A change that has started goes on after the window has closed.",
					"the change takes longer than the window, which is open for %s", txt.Brief(open))
			}
		}
	}
	return seq.Map(seq.Group(findings, func(f ops.Finding) string { return f.Message + f.Fix }), func(alike []ops.Finding) ops.Finding {
		f := alike[0]
		f.Objects = seq.Map(alike, func(f ops.Finding) string { return f.Objects[0] })
		f.Message = txt.Enumerate(f.Objects, 4) + ": " + f.Message
		return f
	})
}
