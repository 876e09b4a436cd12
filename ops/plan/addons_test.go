package plan_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"akspool/ops"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestTheSystemPoolsScratchNeedsNoConsent(t *testing.T) {
	addOns := manifest.Deployment("kube-system/dns", 2, emptyDirAt("/tmp")) + manifest.MinAvailable("kube-system/dns", 1)
	withWorkloads(t, "and is listed", estate.Of(addOns, estate.Pool("system", "D4s_v5", 2, estate.System)), func(r workloadRig) {
		p := r.plan(r.rotation("D8s_v5"))
		r.finds(p, ops.CheckScratch, ops.Warning, "kube-system/dns (files)")
		r.passes(p, ops.CheckLocalData)
		r.succeeds(p)
	})
}

func TestPublicManifestsNeedConsentOnlyForTheirData(t *testing.T) {
	const folder = "../../../shared/workloads/"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the public manifests are not beside the repository")
	}
	manifests := func(patterns ...string) (objects string) {
		for _, pattern := range patterns {
			files, _ := filepath.Glob(folder + pattern + ".yaml")
			if len(files) == 0 {
				t.Fatalf("there is no %s", pattern)
			}
			for _, file := range files {
				text, err := os.ReadFile(file)
				if err != nil {
					t.Fatal(err)
				}
				objects += "\n---\n" + string(text)
			}
		}
		return objects
	}
	apps := estate.Pool("apps", "D16s_v5", 4)
	all := manifests("argo-cd-ha", "flux", "kube-prometheus/*", "istio*", "keda/*", "calico-typha", "tigera-operator", "cert-manager", "ingress-nginx", "aks-store-demo")
	withWorkloads(t, "all on one pool", estate.Of(all, apps), func(r workloadRig) {
		p := r.plan(r.rotation("D32s_v5"))
		want := ops.Consents{
			"local-data=default/argocd-redis-ha-server", "local-data=flux-system/image-reflector-controller", "local-data=flux-system/source-controller",
			"local-data=istio-system/prometheus", "local-data=monitoring/grafana",
		}
		if got := p.MissingConsents(); !slices.Equal(got, want) {
			r.Errorf("the plan asks for %v", got)
		}
		r.finds(p, ops.CheckScratch, ops.Warning, "istio-system/istiod")
	})
	withWorkloads(t, "plain Argo CD", estate.Of(manifests("argo-cd"), apps), func(r workloadRig) {
		r.passes(r.plan(r.rotation("D32s_v5")), ops.CheckLocalData)
	})
}
