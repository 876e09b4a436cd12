// Package audit audits clusters in the simulator, and carries out the fixes that are offered.
package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/engine"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

// today is the date of most stories. The clock is simulated, so they do not age.
const today = "2027-01-10"

var web = manifest.Deployment("shop/web", 3) + manifest.MaxUnavailable("shop/web", 1)

func apps(traits ...estate.Props) estate.Props { return estate.Pool("apps", "D4s_v5", 3, traits...) }

// kept is a cluster that has no finding today, unless its objects or its pools bring one.
func kept(objects string, pools ...estate.Props) estate.Cluster {
	return estate.WellKept(objects, pools...)
}

func at(version string, c estate.Cluster) estate.Cluster {
	c.Version = version
	return c
}

type story struct {
	*testing.T
	*simtest.World
	operator *operator.Operator
}

type setting struct {
	sim.Settings
	date     string
	silences []audit.Silence
}

func tell(t *testing.T, name string, c estate.Cluster, told func(*story)) {
	setting{}.tell(t, name, []estate.Cluster{c}, told)
}

func (in setting) tell(t *testing.T, name string, clusters []estate.Cluster, told func(*story)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			if in.date == "" {
				in.date = today
			}
			sleepUntil(t, in.date)
			w := simtest.Run(t, estate.Scenario(in.Settings, clusters...))
			told(&story{t, w, operator.New(t, w, func(s *wire.Settings) { s.Engine.Silences = in.silences })})
		})
	})
}

func sleepUntil(t *testing.T, date string) {
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Until(day.Add(12 * time.Hour)))
}

func (s *story) reports(scope engine.AuditScope) (reports []audit.Report) {
	s.Helper()
	if err := s.operator.Audit(s.Context(), scope, func(r audit.Report) { reports = append(reports, r) }); err != nil {
		s.Fatal(err)
	}
	return reports
}

func (s *story) verdict(scope engine.AuditScope) string {
	return audit.Summarize(s.reports(scope), ops.ClusterID{}, time.Now()).Verdict()
}

func describe(f audit.Finding) string {
	return strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Pool))
}

// finds wants exactly these findings, each as "SEVERITY RULE POOL", and gaps as "unread SOURCE".
func (s *story) finds(want ...string) []audit.Finding {
	s.Helper()
	return s.findsIn(engine.AuditScope{}, want...)
}

func (s *story) findsIn(scope engine.AuditScope, want ...string) []audit.Finding {
	s.Helper()
	reports := s.reports(scope)
	findings, gaps := audit.Findings(reports), audit.Gaps(reports)
	if got := append(seq.Map(findings, describe), seq.Map(gaps, func(g audit.Gap) string { return "unread " + g.Source })...); !slices.Equal(got, want) {
		s.Fatalf("found %q, want %q:\n%+v\n%+v", got, want, findings, gaps)
	}
	for _, f := range findings {
		s.Logf("%s: %s\n%s\n%s\n%q", describe(f), f.Brief, f.Message, f.Fix, seq.Map(f.Offers, func(o ops.Offer) string { return o.Label + ": " + o.Change.Command() }))
		if f.Brief == "" || !strings.HasSuffix(f.Message, ".") || !strings.HasSuffix(f.Fix, ".") || !strings.HasPrefix(f.Source, "https://") {
			s.Errorf("the finding is incomplete: %+v", f)
		}
		for _, command := range f.Commands() {
			if strings.HasPrefix(command, "az aks") && !strings.Contains(command, " --name "+f.Cluster.Name) {
				s.Errorf("%q does not name its cluster", command)
			}
		}
		if slices.ContainsFunc(f.Offers, func(o ops.Offer) bool { return len(o.Change.Accept) > 0 || o.Change.Drain.None }) {
			s.Errorf("an offer carries a consent: %+v", f)
		}
	}
	return findings
}

func (s *story) says(f audit.Finding, texts ...string) {
	s.Helper()
	all := fmt.Sprint(f.Message, " ", f.Fix, " deadline=", f.Deadline, ".", seq.Map(f.Offers, func(o ops.Offer) string { return o.Change.Command() }))
	for _, text := range texts {
		if absent, negated := strings.CutPrefix(text, "!"); strings.Contains(all, absent) == negated {
			s.Errorf("want %q in: %s", text, all)
		}
	}
}

// fixes carries out the finding's first offer, which must harm no workload.
func (s *story) fixes(f audit.Finding) {
	s.Helper()
	if len(f.Offers) == 0 {
		s.Fatalf("no fix is offered: %+v", f)
	}
	s.operator.Does(f.Offers[0].Change)
	s.AssertNoHarm()
}
