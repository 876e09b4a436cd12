package kube_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/kube"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func label(node, pair string) string {
	return "apiVersion: v1\nkind: Node\nmetadata: {name: " + node + ", labels: {" + pair + "}}\n"
}

func TestChangeNode(t *testing.T) {
	story(t, label("apps1", ops.ExcludeLabel+": theirs"), func(t *testing.T, r *rig) {
		conn := r.connect()
		mark := &ops.DrainAnnotation{Version: ops.DrainAnnotationVersion, Owner: "r1", Cordoned: true, Began: time.Now().UTC()}
		for i, value := range []string{"true", "theirs"} {
			r.must(conn.ChangeNode(t.Context(), ops.NodeChange{Node: r.view(conn).Nodes[i], Cordoned: true, Excluded: true, DrainAnnotation: mark}))
			shown, _ := conn.View()
			n := shown.Value.Nodes[i]
			same(t, "shown on return", []any{n.Cordoned, n.Labels[ops.ExcludeLabel], n.DrainAnnotation}, []any{true, value, mark})
		}
		r.must(conn.ChangeNode(t.Context(), ops.NodeChange{Node: r.view(conn).Nodes[0]}))
		undone := r.Nodes()[0]
		same(t, "undone", []any{undone.Spec.Unschedulable, undone.Labels[ops.ExcludeLabel], undone.Annotations[ops.DrainAnnotationKey]}, []any{false, "", ""})

		read := r.view(conn).Nodes
		r.must(r.Cordon("apps0", true))
		failed(t, conn.ChangeNode(t.Context(), ops.NodeChange{Node: read[0], Cordoned: true, DrainAnnotation: mark}), errs.Conflict, "apps0")
		r.must(r.Apply(label("apps2", "team: shop")))
		failed(t, conn.ChangeNode(t.Context(), ops.NodeChange{Node: read[2], Cordoned: true}), errs.Conflict, "apps2")
		shown, _ := conn.View()
		r.must(conn.ChangeNode(t.Context(), ops.NodeChange{Node: shown.Value.Nodes[2], Cordoned: true}))
		same(t, "a second try, on the view as the conflict left it", r.Nodes()[2].Spec.Unschedulable, true)

		r.Sync([]link.Pool{pool("apps", 2)})
		r.must(conn.ChangeNode(t.Context(), ops.NodeChange{Node: read[2]}))
	})
}

func TestEvictAsksOnce(t *testing.T) {
	story(t, web+manifest.MinAvailable("web", 2), func(t *testing.T, r *rig) {
		conn := r.connect()
		pods := podsOf(r.view(conn), "web")
		r.must(conn.Evict(t.Context(), pods[0]))
		shown, _ := conn.View()
		same(t, "terminating on return", shown.Value.Nodes[0].Pods[0].Terminating, true)
		failed(t, conn.Evict(t.Context(), pods[1]), errs.BudgetDenied, "budget web needs 2 healthy pods")

		// This refusal has a Retry-After, which client-go by itself would sit out ten times.
		resume, began := r.PauseBudgets(), time.Now()
		r.must(r.Apply(manifest.MinAvailable("web", 1)))
		failed(t, conn.Evict(t.Context(), pods[1]), errs.BudgetDenied, "still being processed")
		same(t, "time taken", time.Since(began), 0)
		resume()

		r.must(r.Apply(strings.Replace(manifest.MinAvailable("web", 1), `"name":"web"`, `"name":"twin"`, 1)))
		failed(t, conn.Evict(t.Context(), pods[1]), errs.BudgetDenied, "more than one")
		r.fail("eviction", http.StatusTooManyRequests)
		failed(t, conn.Evict(t.Context(), pods[1]), errs.Transient, "cannot evict pod")
		same(t, "requests", r.count("eviction"), 5)

		r.must(conn.DeletePod(t.Context(), pods[1]))
		shown, _ = conn.View()
		same(t, "terminating on return", shown.Value.Nodes[1].Pods[0].Terminating, true)
	})
}

func TestARedirectedWriteIsNotFollowed(t *testing.T) {
	for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect} {
		story(t, web, func(t *testing.T, r *rig) {
			conn := r.connect()
			pod := podsOf(r.view(conn), "web")[0]
			r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
				first := strings.HasSuffix(request.URL.Path, "/eviction") && !request.URL.Query().Has("again")
				if first {
					http.Redirect(w, request, request.URL.Path+"?again", status)
				}
				return first
			})
			failed(t, conn.Evict(t.Context(), pod), errs.Remote, "redirected")
			same(t, "requests", r.count("eviction"), 1)
		})
	}
}

func TestNamesakeIsSpared(t *testing.T) {
	story(t, manifest.StatefulSet("db", []string{""})+manifest.Pod("tool"), func(t *testing.T, r *rig) {
		conn := r.connect()
		k := r.view(conn)
		for range 2 {
			for p := range k.Pods {
				r.must(conn.Evict(t.Context(), p))
				r.must(conn.DeletePod(t.Context(), p))
			}
			time.Sleep(10 * time.Minute)
		}
		down := r.Downtime("db")
		r.must(conn.Evict(t.Context(), podsOf(k, "db")[0]))
		time.Sleep(time.Minute)
		same(t, "the replacement", []any{r.Ready("db"), r.Downtime("db")}, []any{1, down})
	})
}

func (r *rig) lease(conn *kube.Conn, holder string) (held context.Context, release func(), waitedFor string) {
	r.t.Helper()
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	held, release, err := conn.HoldLease(ctx, ops.LeaseClaim{Name: "akspool-apps", Holder: holder, Waiting: func(rival string) { waitedFor = rival }})
	r.must(err)
	return held, release, waitedFor
}

func TestLeaseHasOneHolder(t *testing.T) {
	story(t, "", func(t *testing.T, r *rig) {
		first, second := r.connect(), r.connect()
		held, _, _ := r.lease(first, "first")
		time.Sleep(time.Hour)
		_, _, err := second.HoldLease(t.Context(), ops.LeaseClaim{Name: "akspool-apps", Holder: "second", Waiting: func(string) {}})
		failed(t, err, errs.Refused, "another akspool, first,")
		r.must(held.Err())

		first.Close()
		began := time.Now()
		_, release, waitedFor := r.lease(second, "second")
		same(t, "a dead holder is waited out", []any{waitedFor, time.Since(began)}, []any{"first", 30 * time.Second})
		release()
		same(t, "leases", len(r.Leases()), 0)
	})
}

func TestAHolderWithASlowClockKeepsItsLease(t *testing.T) {
	story(t, "", func(t *testing.T, r *rig) {
		renewals := 0
		r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
			if !strings.Contains(request.URL.Path, "/leases/") {
				return false
			}
			renewals++
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"apiVersion":"coordination.k8s.io/v1","kind":"Lease","metadata":{"resourceVersion":"%d"},`+
				`"spec":{"holderIdentity":"first","renewTime":%q}}`, renewals, time.Now().Add(-time.Hour).UTC().Format("2006-01-02T15:04:05.000000Z"))
			return true
		})
		_, _, err := r.connect().HoldLease(t.Context(), ops.LeaseClaim{Name: "akspool-apps", Holder: "second", Waiting: func(string) {}})
		failed(t, err, errs.Refused, "another akspool, first,")
	})
}

func TestAnErrorPageThatQuotesTheTokenIsRedacted(t *testing.T) {
	story(t, "", func(t *testing.T, r *rig) {
		r.useCredential(kubeconfig("https://127.0.0.1", `{"token": "0123456789abcdef0123456789abcdef"}`))
		r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
			http.Error(w, "no route for Authorization: "+request.Header.Get("Authorization"), http.StatusBadGateway)
			return true
		})
		_, err := r.connect().ReadNodes(t.Context(), "apps")
		failed(t, err, errs.Transient, "Authorization: [token]")
	})
}

func TestLapsedLeaseHoldsItsHolderBack(t *testing.T) {
	story(t, "", func(t *testing.T, r *rig) {
		conn := r.connect()
		held, release, _ := r.lease(conn, "first")
		r.fail("leases", http.StatusBadGateway)
		failed(t, after(26*time.Second, conn).Err, errs.Transient, "could not be renewed")
		time.Sleep(5 * time.Minute)
		r.intercept(nil)
		time.Sleep(5 * time.Second)
		r.view(conn)
		r.must(held.Err())

		r.must(r.Apply(`{"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "akspool-apps", "namespace": "kube-system"}, "spec": {"holderIdentity": "rival"}}`))
		<-held.Done()
		failed(t, context.Cause(held), errs.Remote, "rival, has taken over")
		release()
		same(t, "the rival's Lease stays", len(r.Leases()), 1)

		held, _, _ = r.lease(conn, "first")
		r.fail("leases", http.StatusBadGateway)
		<-held.Done()
		failed(t, context.Cause(held), errs.Transient, "cannot hold the Lease")
	})
}
