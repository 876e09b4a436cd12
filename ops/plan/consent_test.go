package plan_test

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

var bareConsent = regexp.MustCompile(`--accept [a-z-]+($|[^a-z=-])`)

// wellFormed holds for every plan that the tests make.
func wellFormed(t *testing.T, p ops.Plan) {
	t.Helper()
	for _, f := range p.Findings {
		unanswerable := f.Severity == ops.Blocker && f.Overridable && len(f.Accept) == 0
		if len(f.Objects) == 0 || slices.Contains(f.Objects, "") || unanswerable || bareConsent.MatchString(f.Message+" "+f.Fix+" "+f.Accept.Flags()) {
			t.Errorf("%s has the finding %+v", p.Change.Command(), f)
		}
		for _, offer := range slices.Concat(f.Offers, p.Offers) {
			if command := offer.Change.Command(); bareConsent.MatchString(command) || strings.Contains(command, "=#") {
				t.Errorf("%s offers %s", p.Change.Command(), command)
			}
		}
	}
}

func TestConsentIsByObject(t *testing.T) {
	objects := manifest.Deployment("carts", 2, manifest.EmptyDir()) + manifest.Deployment("uploads", 1, manifest.EmptyDir()) +
		manifest.Deployment("ledger", 0, manifest.EmptyDir()) + manifest.Deployment("web", 2)
	cluster := estate.Of(objects, threeApps)
	accepting := func(r workloadRig, consents ...ops.Consent) ops.Plan {
		change := r.rotation("D8s_v5")
		change.Accept = consents
		return r.plan(change)
	}

	withWorkloads(t, "by name, by its hash or bare", cluster, func(r workloadRig) {
		both := ops.Consents{"local-data=default/carts", "local-data=default/uploads"}
		if missing := accepting(r, both[0]).MissingConsents(); !slices.Equal(missing, both[1:]) {
			r.Errorf("with one consent, the plan asks for %v", missing)
		}
		for _, consents := range []ops.Consents{both, both.Stored(), {"local-data"}} {
			if p := accepting(r, consents...); len(p.Blockers()) > 0 || !r.finds(p, ops.CheckLocalData, ops.Warning).Accepted {
				r.Errorf("%v leaves %+v", consents, p.Findings)
			}
		}
		r.names(r.finds(accepting(r, "local-data"), "consent", ops.Warning, "appears later"), "default/carts", "default/uploads")
	})
	withWorkloads(t, "an offer names what the bare form covers", estate.Of(manifest.Deployment("carts", 3, manifest.EmptyDir(), manifest.OnePerNode()), threeApps), func(r workloadRig) {
		offer := r.finds(r.plan(r.rotation("D8s_v5", props.Set(props.Count, 2)), ops.CheckLocalData), ops.CheckPodFit, ops.Blocker).Offers[0]
		if !slices.Equal(offer.Change.Accept, ops.Consents{"local-data=default/carts"}) {
			r.Errorf("the offer is %s", offer.Change.Command())
		}
	})
	withWorkloads(t, "a typo", cluster, func(r workloadRig) {
		r.finds(accepting(r, "local-data=default/cart"), "consent", ops.Warning, "matches nothing", "Did you mean local-data=default/carts?")
		r.finds(accepting(r, "quota=apps"), "consent", ops.Warning, "Leave it out")
		p := accepting(r, "local-data=default/ledger", "health-gate=default/web", ops.CheckDeadNode.For(r.nodes()[0].Name), "outside-edit=apps")
		if objectsOf(p, "consent") != nil {
			r.Errorf("what the run may need is taken for a typo: %+v", p.Findings)
		}
		if err := r.engine.Validate(ask(ops.Delete, "apps", "accept=local-data="), ops.Cluster{Pools: []ops.Pool{*p.From}}); !errs.Is(err, errs.Invalid) {
			r.Errorf("an empty object gives %v", err)
		}
	})
	withWorkloads(t, "an object that turns up before the apply", cluster, func(r workloadRig) {
		shown := accepting(r, "local-data=default/carts", "local-data=default/uploads")
		r.world.Main().Apply(manifest.Deployment("ledger", 1, manifest.EmptyDir()))
		r.pending()
		_, err := r.engine.Apply(r.Context(), approval.Of(shown, ""))
		if stale, is := errors.AsType[*approval.Stale](err); !is || !slices.Equal(stale.Fresh.MissingConsents(), ops.Consents{"local-data=default/ledger"}) {
			r.Errorf("the apply gives %v", err)
		}
		r.world.AssertNoWrites()
	})
	withWorkloads(t, "a check about the pool", estate.Of("", threeApps), func(r workloadRig) {
		change := r.rotation("D8pds_v5")
		r.asks(r.finds(r.plan(change), "architecture", ops.Blocker), "architecture=apps")
		change.Accept = ops.Consents{"architecture=apps"}
		r.asks(r.finds(r.plan(change), "architecture", ops.Warning))
	})
	inTeam := func(t *corev1.PodTemplateSpec) { t.Labels["team"] = "x" }
	shared := manifest.Deployment("a", 1, inTeam) + manifest.Deployment("b", 1, inTeam) +
		"\n---\n" + `{"apiVersion":"policy/v1","kind":"PodDisruptionBudget","metadata":{"name":"team","namespace":"default"},"spec":{"minAvailable":2,"selector":{"matchLabels":{"team":"x"}}}}`
	withWorkloads(t, "a blocker with two objects", estate.Of(shared, threeApps), func(r workloadRig) {
		r.asks(r.finds(accepting(r, "budget=default/a"), ops.CheckBudget, ops.Blocker), "budget=default/b")
		r.asks(r.finds(accepting(r, "budget=default/a", "bypass-budget=default/b"), ops.CheckBudget, ops.Warning, "pods of default/b will be deleted"))
	})
}
