// Package audit lists the findings of an audit as they come in, and leads to the plans of their fixes.
package audit

import (
	"context"
	"maps"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ui/list"
	"akspool/ui/screen"
)

// Open audits a cluster, or with a zero ID all of them.
func Open(ctx *screen.Context, cluster ops.ClusterID) {
	s := &findings{ctx: ctx, cluster: cluster, stop: func() {}, ended: map[string]bool{}}
	s.Columns, s.Open, s.Same = s.columns(), s.open, same
	s.Matcher = list.Words(func(f finding) string {
		return list.Text(f.Cluster.Short(), f.Pool, f.Grade(), f.Rule, f.Brief, f.Deadline, f.Silenced)
	})
	s.Example = "cluster, pool, severity, rule or finding"
	ctx.Push(s)
	s.auditAll()
}

type finding = audit.Finding

func same(a, b finding) bool {
	return a.Rule == b.Rule && a.Pool == b.Pool && a.Brief == b.Brief && a.Cluster.Is(b.Cluster)
}

type findings struct {
	list.List[finding]
	ctx     *screen.Context
	cluster ops.ClusterID // zero for the fleet

	sweep   screen.Sweep
	err     *errs.Error
	stop    context.CancelFunc
	reports map[string][]audit.Report // by the cluster's key
	repeats map[string]*repeat        // likewise
	ended   map[string]bool           // the runs whose result the reports reflect
	summary audit.Summary

	silenced bool    // those findings are listed too
	chosen   finding // the one that choice is about
	choice   int     // among its offers
}

// repeat is the audit of a cluster on which a run has ended. It replaces whatever the sweep says about that cluster.
type repeat struct {
	stop    context.CancelFunc
	reading bool
}

func (*findings) Title() string            { return "audit" }
func (s *findings) Cluster() ops.ClusterID { return s.cluster }

// auditAll reads the clusters anew, because the lists on screen may be minutes old.
func (s *findings) auditAll() {
	s.stop()
	for _, r := range s.repeats {
		r.stop()
	}
	s.sweep, s.err, s.reports, s.repeats = screen.Sweep{}, nil, map[string][]audit.Report{}, map[string]*repeat{}
	s.newlyChanged()
	s.show()
	e, id := s.ctx.Engine, s.cluster
	s.stop = s.ctx.Go(s, func(work context.Context, post func(func())) {
		scope, clusters, err := scopeOf(work, e, id)
		if err == nil {
			post(func() { s.sweep = screen.BeginSweep(clusters) })
			screen.Batched(post, s.add, func(found func(audit.Report)) { err = e.Audit(work, scope, found) })
		}
		post(func() {
			s.sweep.Reading, s.err = false, errs.From(err)
			s.show()
		})
	})
}

func scopeOf(ctx context.Context, e *engine.Engine, id ops.ClusterID) (_ engine.AuditScope, clusters int, _ error) {
	if !id.IsZero() {
		cluster, err := e.Read(ctx, id)
		return engine.AuditScope{Cluster: &cluster}, 1, err
	}
	fleet, err := e.Fleet(ctx)
	if err != nil {
		return engine.AuditScope{}, 0, err
	}
	return engine.AuditScope{Fleet: fleet}, len(fleet.Clusters), nil
}

func (s *findings) add(reports []audit.Report) {
	for _, r := range reports {
		if r.EndsCluster() {
			s.sweep.Done++
		}
		if key := r.Cluster.Key(); s.repeats[key] == nil {
			s.reports[key] = append(s.reports[key], r)
		}
	}
	s.show()
}

// Refresh audits a cluster again when a run has ended on it.
func (s *findings) Refresh() {
	for key, id := range s.newlyChanged() {
		if earlier := s.repeats[key]; earlier != nil {
			earlier.stop()
		}
		r, e := &repeat{reading: true}, s.ctx.Engine
		s.repeats[key], r.stop = r, s.ctx.Go(s, func(work context.Context, post func(func())) {
			var reports []audit.Report
			scope, _, err := scopeOf(work, e, id)
			if err == nil {
				err = e.Audit(work, scope, func(report audit.Report) { reports = append(reports, report) })
			}
			if err != nil {
				reports = []audit.Report{{Cluster: id, Last: true, Gaps: []audit.Gap{{Cluster: id, Source: "the cluster in Azure", Reason: err.Error()}}}}
			}
			post(func() {
				s.reports[key], r.reading = reports, false
				s.show()
			})
		})
	}
}

// newlyChanged are the audited clusters on which a run has ended since the last call, by their keys.
func (s *findings) newlyChanged() map[string]ops.ClusterID {
	changed := map[string]ops.ClusterID{}
	for _, run := range s.ctx.Snapshot.Runs {
		if id := run.Plan.Change.Cluster; run.State != ops.RunActive && !s.ended[run.ID] && (s.cluster.IsZero() || s.cluster.Is(id)) {
			s.ended[run.ID], changed[id.Key()] = true, id
		}
	}
	return changed
}

func (s *findings) repeating() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.repeats)), func(r *repeat) bool { return r.reading })
}

func (s *findings) complete() bool { return s.sweep.Complete() && s.err == nil && !s.repeating() }

func (s *findings) show() {
	s.summary = audit.Summarize(slices.Concat(slices.Collect(maps.Values(s.reports))...), s.cluster, time.Now())
	s.SetAtTop(s.summary.Entries(s.silenced))
}

func (s *findings) selected() finding {
	f, _ := s.Selected()
	return f
}

// offer is the index of the selected finding's fix that enter opens.
func (s *findings) offer() int {
	if f := s.selected(); same(f, s.chosen) && s.choice < len(f.Offers) {
		return s.choice
	}
	return 0
}
