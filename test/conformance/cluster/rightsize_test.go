//go:build conformance && unix

package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestRightSizingLeavesNoPodPendingEvenWithoutANode(t *testing.T) {
	s := newStage(t, allRoles, estate.Pool("apps", "E16s_v5", 3, estate.Zonal, estate.Labelled("tier", "apps")))
	inTier := manifest.Selects("tier", "apps")
	s.Apply(manifest.Deployment("batch/large", 3, inTier, manifest.Requests("1500m", "5Gi")) +
		manifest.Deployment("batch/spread", 6, inTier, manifest.Requests("700m", "1Gi"), manifest.SpreadOverZones()) +
		manifest.Deployment("batch/apart", 3, inTier, manifest.Requests("500m", "2Gi"), manifest.OnePerNode()) +
		manifest.DaemonSet("batch/logs", inTier, manifest.Requests("300m", "512Mi")))
	s.Settle()

	search := s.start("rightsize aks-main apps -o json")
	search.exits(0)
	_, printed, _ := strings.Cut("\n"+search.output(), "\n[") // after the notes on standard error
	best := gjson.Get("["+printed, "0")
	t.Log(best.Get("command"), " ", best.Get("binds"))
	// To move each pod once takes half the time.
	s.start(strings.TrimPrefix(best.Get("command").Str, "akspool ") + " --new-name next --yes").exits(0)
	s.endsWith(fmt.Sprint("next ", strings.TrimPrefix(best.Get("vmSize").Str, "Standard_"), " ", best.Get("count").Int()))

	// The node that is lost has a pod with a zonal disk. It stays registered, as one that has failed does.
	db, err := s.Core.Pods("shop").Get(t.Context(), "db-0", metav1.GetOptions{})
	s.must(err)
	lost := db.Spec.NodeName
	s.start("cordon aks-main --yes " + lost).exits(0)
	onIt := metav1.ListOptions{FieldSelector: "spec.nodeName=" + lost}
	for _, namespace := range []string{"shop", "batch"} {
		s.must(s.Core.Pods(namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}, onIt))
	}
	s.Await("db-0 to be made again, and every pod to have a node", func() error {
		pods, err := s.Core.Pods("").List(t.Context(), metav1.ListOptions{})
		s.must(err)
		if at := slices.IndexFunc(pods.Items, func(p corev1.Pod) bool { return p.Spec.NodeName == "" }); at >= 0 {
			return fmt.Errorf("%s is Pending: %v", pods.Items[at].Name, pods.Items[at].Status.Conditions)
		}
		_, err = s.Core.Pods("shop").Get(t.Context(), db.Name, metav1.GetOptions{})
		return err
	})
	s.Settle()
}
