package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestWhatAzureChangesByReimagingIsAnUpdate(t *testing.T) {
	for flag, property := range map[string]string{
		"os-sku=AzureLinux": "osSKU=AzureLinux", "os-sku=Ubuntu2404": "osSKU=Ubuntu2404", "enable-fips-image=true": "enableFIPS=true",
		"enable-secure-boot=true": "securityProfile.enableSecureBoot=true", "enable-vtpm=true": "securityProfile.enableVTPM=true",
		"enable-artifact-streaming=true": "artifactStreamingProfile.enabled=true", `localdns-config={"mode":"Required"}`: "localDNSProfile.mode=Required",
	} {
		story(t, flag, ample, estate.Of(pinned, threeApps), func(o operator) {
			change := ask(ops.Update, "apps", flag)
			o.blocked(change, "budget", "default/web")
			o.cluster.Apply(manifest.MaxUnavailable("web", 1))
			p := o.plan(change)
			o.notes(p, "reimages every node")
			o.offer(o.plan(o.offer(p.Offers, "Rotate instead")).Offers, "in place")
			o.apply(p)
			o.has("apps", property)
			if len(o.sent("")) != 1 || p.Peak.Nodes != 4 || !p.Steps[0].Disrupts || len(p.Impact) != 1 {
				o.Errorf("%d writes for %+v", len(o.sent("")), p)
			}
			if machine := o.cluster.Machines("apps")[0]; machine.ReadyAt.IsZero() {
				o.Errorf("%s was not reimaged", machine.Name)
			}
			o.world.AssertNoHarm()
		})
	}
	story(t, "repeating one that failed retries it", ample, estate.Of(pinned, threeApps), func(o operator) {
		change := ask(ops.Update, "apps", "os-sku=AzureLinux")
		if offers := o.forced(change, "budget").Offers; len(offers) != 1 || offers[0].Change.Kind != ops.Reconcile {
			o.Errorf("the offers are %+v", offers)
		}
		o.blocked(change, "budget")
	})
	story(t, "the surge node is not counted as upgraded", ample, estate.Of(pinned, threeApps), func(o operator) {
		log := fmt.Sprint(o.forced(ask(ops.Upgrade, "apps"), "budget").Events)
		if !strings.Contains(log, "0 of 3 nodes upgraded") || strings.Contains(log, "1 of 3 nodes upgraded") {
			o.Error(log)
		}
	})
	story(t, "GPUs that do not come back", arm.Settings{GPUsReady: 1000 * time.Hour}, pools(estate.Pool("gpu", "NC4as_T4_v3", 2)), func(o operator) {
		if run := o.follow(o.start(o.plan(ask(ops.Upgrade, "gpu")))); run.State != ops.RunFailed || !strings.Contains(run.Err.Message, "still no GPU") {
			o.Errorf("the run is %s: %s", run.State, run.Outcome)
		}
	})
	story(t, "switching off is sent as false", ample, pools(threeApps.With(estate.Props{"enableFIPS": true})), func(o operator) {
		o.do(ask(ops.Update, "apps", "enable-fips-image=false"))
		o.holds(o.sent("apps")[0], "enableFIPS=false")
	})
	story(t, "the same release is not reimaged", ample, estate.Of(pinned, threeApps), func(o operator) {
		p := o.plan(ask(ops.Update, "apps", "os-sku=Ubuntu2204"))
		o.notes(p, "no node is reimaged")
		o.apply(p)
		o.has("apps", "osSKU=Ubuntu2204")
	})
	story(t, "the rest needs a rotation", ample, pools(estate.Pool("win", "D4s_v5", 1, estate.Windows), estate.MixedPool("mixed"), threeApps), func(o operator) {
		for _, change := range []ops.Change{
			ask(ops.Update, "win", "enable-fips-image=true"), ask(ops.Update, "win", "os-sku=Windows2019"),
			ask(ops.Update, "apps", "os-sku=CBLMariner"), ask(ops.Update, "apps", "os-sku="), ask(ops.Update, "mixed", "enable-vtpm=true"),
		} {
			if f := o.blocked(change, "in-place", "needs a rotation"); (len(f.Offers) > 0) == (change.Pool == "mixed") {
				o.Errorf("%s offers %+v", change.Command(), f.Offers)
			}
		}
	})
}

func TestAnImageThatAzureLacksIsNotAskedFor(t *testing.T) {
	old := arm.Settings{Sizes: []arm.Size{{Name: "Standard_D4_v2", Family: "standardDv2Family", VCPUs: 8, MemoryGiB: 28, Generation1: true}}}
	cluster := pools(threeApps, estate.Pool("fips", "D4s_v5", 1, estate.Props{"enableFIPS": true}), estate.Pool("arm", "D4ps_v5", 1), estate.Pool("old", "D4_v2", 1))
	story(t, "combinations", old, cluster, func(o operator) {
		for words, change := range map[string]ops.Change{
			"no FIPS image":         ask(ops.Update, "fips", "os-sku=Ubuntu2404"),
			"only on Ubuntu 22.04":  ask(ops.Update, "fips", "os-sku=AzureLinux", "enable-vtpm=true"),
			"an Arm64 size":         ask(ops.Update, "arm", "enable-secure-boot=true"),
			"only with Azure Linux": ask(ops.Add, "more", "like=arm", "enable-fips-image=true"),
			"generation 2":          ask(ops.Update, "old", "enable-vtpm=true"),
		} {
			o.blocked(change, "os-image", words)
			o.forced(change, "os-image", "these settings")
		}
		o.blocked(ask(ops.Update, "apps", "os-sku=AzureContainerLinux"), "os-version", "1.34 or later")
	})
	cluster.Version = "1.34.1"
	story(t, "Azure Container Linux", old, cluster, func(o operator) {
		o.blocked(ask(ops.Update, "apps", "os-sku=AzureContainerLinux", "enable-vtpm=false"), "os-image", "needs both")
		o.do(ask(ops.Update, "apps", "os-sku=AzureContainerLinux"))
		o.has("apps", "securityProfile.enableVTPM=true", "securityProfile.enableSecureBoot=true")
	})
}

func TestAnOSVersionEndsAtAKubernetesVersion(t *testing.T) {
	win := estate.Pool("win", "D4s_v5", 1, estate.Windows, at("1.32.4"), estate.Props{"osSKU": "Windows2019"})
	story(t, "Windows2019", ample, pools(win), func(o operator) {
		upgrade, add := ask(ops.Upgrade, "win", "kubernetes-version=1.33.5"), ask(ops.Add, "win2", "os-type=Windows", "os-sku=Windows2019")
		for _, change := range []ops.Change{upgrade, add, ask(ops.Rotate, "win", "kubernetes-version=1.33.5")} {
			o.blocked(change, "os-version", "ends with Kubernetes 1.32", "Windows2022")
		}
		o.forced(upgrade, "os-version", "Windows2019")
		o.do(o.offer(o.blocked(add, "os-version").Offers, "Windows2022"))
		o.do(ask(ops.Add, "win3", "like=win"))
		o.do(o.offer(o.blocked(upgrade, "os-version").Offers, "Rotate to Windows2022"))
		o.has("win", "osSKU=Windows2022", "currentOrchestratorVersion=1.33.5")
	})
	later := pools(threeApps.With(at("1.36.1"), estate.Props{"osSKU": "Ubuntu2204"}))
	later.Version = "1.37.0"
	story(t, "Ubuntu2204", ample, later, func(o operator) {
		upgrade := ask(ops.Upgrade, "apps", "kubernetes-version=1.37")
		o.do(o.offer(o.blocked(upgrade, "os-version", "ends with Kubernetes 1.36").Offers, "Ubuntu"))
		o.do(upgrade)
	})
}
