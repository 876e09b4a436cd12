package audit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/engine"
	"akspool/ops/lifecycle"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

func TestAWellKeptClusterHasNoFindingAtAnyDate(t *testing.T) {
	for _, date := range []string{"2000-01-02", "2026-12-31", "2027-02-28", "2027-05-31", "2027-09-30", "2031-03-01"} {
		synctest.Test(t, func(t *testing.T) {
			sleepUntil(t, date)
			w := simtest.New(t, at(arm.NewestVersion(), kept(web, apps(estate.Autoscaled(2, 10)), estate.Pool("spot", "D4s_v5", 0, estate.Spot, estate.Autoscaled(0, 5)))))
			(&story{t, w, operator.New(t, w)}).finds()
			w.AssertNoWrites()
		})
	}
}

func TestClustersThatAKSManagesOrThatAreStoppedHaveNoFinding(t *testing.T) {
	hosted := kept(manifest.HostedNode("hosted-0") + manifest.AutoProvisionedNode("nap-0", "default") + web).
		With(estate.Props{"hostedSystemProfile": estate.Props{"enabled": true}, "nodeProvisioningProfile": estate.Props{"mode": "Auto"}})
	hosted.Pools = nil
	tell(t, "a hosted System pool", hosted, func(s *story) { s.finds() })

	managed := kept(web, apps())
	managed.Pools[0] = estate.Pool("managed", "DS2_v2", 1, estate.Props{"mode": "ManagedSystem"})
	tell(t, "a managed System pool", managed, func(s *story) { s.finds() })

	setting{Settings: quota(8)}.tell(t, "stopped", []estate.Cluster{kept("", apps(estate.Autoscaled(3, 90))).With(estate.Stopped)}, func(s *story) {
		if s.finds(); len(s.Calls("POST", "listClusterUserCredential")) > 0 {
			s.Error("a stopped cluster was asked for its pods")
		}
		if verdict := s.verdict(engine.AuditScope{}); !strings.Contains(verdict, "of 1 stopped cluster were not audited") {
			s.Errorf("the verdict is %q", verdict)
		}
	})
}

func TestPublicAddOnsHaveNoFinding(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/workloads/*.yaml")
	more, _ := filepath.Glob("../../../shared/workloads/k*/*.yaml")
	if len(files) == 0 {
		t.Skip("the public manifests are not beside the repository")
	}
	var objects string
	for _, file := range append(files, more...) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		objects += "\n---\n" + string(text)
	}
	tell(t, "all on one pool", kept(objects, estate.Pool("apps", "D16s_v5", 4)), func(s *story) { s.finds() })
}

func listing(versions ...arm.SupportedVersion) (settings sim.Settings) {
	settings.SupportedVersions = versions
	return settings
}

func TestKubernetesSupport(t *testing.T) {
	on := func(version string, traits ...estate.Props) []estate.Cluster {
		return []estate.Cluster{at(version, kept(web, estate.Pool("apps", "D4s_v5", 3, estate.System, estate.AzureLinux))).With(traits...)}
	}
	const finding = "high kubernetes-support"
	setting{}.tell(t, "ended", on("1.33.5"), func(s *story) {
		s.says(s.finds(finding)[0], "deadline=2026-07-31", "From 2027-06-01", "1.35 is supported until 2027-03-31", "--k8s-support-plan AKSLongTermSupport",
			"`az aks upgrade --subscription "+estate.Subscription+" --resource-group rg-main --name aks-main --kubernetes-version 1.35.0`")
	})
	setting{}.tell(t, "the same version under long-term support", on("1.33.5", estate.LongTerm), func(s *story) { s.finds() })
	setting{date: "2027-08-01"}.tell(t, "which ends too", on("1.33.5", estate.LongTerm), func(s *story) {
		s.says(s.finds(finding)[0], "long-term support ended on 2027-07-31", "From 2027-09-30", "--kubernetes-version 1.34.1", "!--k8s-support-plan")
	})
	setting{}.tell(t, "not yet ending", on("1.35.0"), func(s *story) { s.finds() })
	setting{date: "2027-02-10"}.tell(t, "ending", on("1.35.0"), func(s *story) {
		s.says(s.finds("medium kubernetes-support")[0], "deadline=2027-03-31", "--kubernetes-version 1.36.0")
	})
	setting{date: "2027-03-31"}.tell(t, "on its last day", on("1.35.0"), func(s *story) { s.says(s.finds(finding)[0], "ends on 2027-03-31") })

	setting{Settings: listing(arm.SupportedVersion{Minor: "1.34"}, arm.SupportedVersion{Minor: "1.35"})}.tell(t, "Azure is later than the calendar", on("1.34.1"), func(s *story) {
		s.says(s.finds(finding)[0], "Azure still lists it", "!no security patches")
	})
	sooner := listing(arm.SupportedVersion{Minor: "1.36", LongTermOnly: true}, arm.SupportedVersion{Minor: "1.37", Preview: true}, arm.SupportedVersion{Minor: "1.38"})
	setting{Settings: sooner}.tell(t, "Azure is sooner than the calendar", on("1.36.0"), func(s *story) {
		s.says(s.finds(finding)[0], "no longer under standard support in westeurope", "deadline=.", "--kubernetes-version 1.38.0")
	})

	var denied sim.Settings
	denied.NotActions = []string{"Microsoft.ContainerService/locations/kubernetesVersions/read"}
	setting{Settings: denied}.tell(t, "the calendar stands in for Azure", on("1.33.5"), func(s *story) {
		s.says(s.finds(finding, "unread the supported versions")[0], "--kubernetes-version 1.35`")
	})
	setting{Settings: denied, date: "2033-01-01"}.tell(t, "neither knows the version", on("1.54.0"), func(s *story) {
		s.finds("unread the end of support of Kubernetes 1.54", "unread the supported versions")
	})
	setting{Settings: listing(arm.SupportedVersion{Minor: "1.54"}, arm.SupportedVersion{Minor: "1.55"})}.tell(t, "the next to end is not in the calendar", on("1.54.0"), func(s *story) {
		s.finds("unread the end of support of Kubernetes 1.54")
	})
	setting{}.tell(t, "stopped", on("1.33.5", estate.Stopped), func(s *story) { s.says(s.finds(finding)[0], "Start the cluster with `az aks start") })
}

func TestAPoolBehindTheControlPlane(t *testing.T) {
	behind := func(version string) estate.Cluster {
		return kept(web, apps(estate.AzureLinux, estate.Props{"orchestratorVersion": version}))
	}
	tell(t, "by one version", behind("1.35"), func(s *story) { s.finds() })
	tell(t, "by two", behind("1.34").With(estate.LongTerm), func(s *story) { s.finds("low version-skew apps") })
	tell(t, "by three", behind("1.33"), func(s *story) {
		found := s.finds("high kubernetes-support apps", "high version-skew apps")
		s.says(found[1], "cannot be upgraded")
		s.fixes(found[1])
		s.finds()
	})
}

func image(name string) estate.Props { return estate.Props{"nodeImageVersion": name} }

func TestOldNodeImages(t *testing.T) {
	tell(t, "of 90 days", kept(web, apps(image("AKSUbuntu-2404gen2containerd-202610.12.0"))), func(s *story) { s.finds() })
	tell(t, "of 91 days", kept(web, apps(image("AKSUbuntu-2404gen2containerd-202610.11.0"))), func(s *story) {
		f := s.finds("medium node-image apps")[0]
		s.says(f, "91 days old", "deadline=2027-01-09")
		s.fixes(f)
		s.finds()
	})
	old := apps(image("AKSUbuntu-2404gen2containerd-202601.07.0"))
	tell(t, "of a year", kept(web, old), func(s *story) { s.finds("high node-image apps") })
	tell(t, "with live patches", kept(web, old).With(estate.Props{"autoUpgradeProfile": estate.Props{"nodeOSUpgradeChannel": "SecurityPatch"}}), func(s *story) {
		s.finds("low node-image apps")
	})
	tell(t, "in a stopped pool", kept("", old.With(estate.Stopped)), func(s *story) {
		s.says(s.finds("high node-image apps")[0], "pool apps is stopped", "akspool start", "!akspool upgrade")
	})
	tell(t, "without a date", kept(web, apps(image("custom"))), func(s *story) {
		s.finds("unread the date of pool apps's node image")
		entry := audit.Summarize(s.reports(engine.AuditScope{}), ops.ClusterID{}, time.Now()).Gaps[0]
		s.says(entry, "does not know the date", "silence the rule", "!doctor")
	})
	tell(t, "in a stopped cluster", kept("", old).With(estate.Stopped), func(s *story) { s.says(s.finds("high node-image apps")[0], "`az aks start --subscription") })
}

func TestRetiringOperatingSystems(t *testing.T) {
	sku := func(name string) estate.Props { return estate.Props{"osSKU": name} }
	system := estate.Pool("system", "D4s_v5", 3, estate.System, estate.AddOnsOnly, sku("AzureLinux3"))
	longTerm := func(version string, pool estate.Props) estate.Cluster {
		return at(version, kept(web, system, pool)).With(estate.LongTerm)
	}
	fips := estate.Props{"enableFIPS": true}
	for name, c := range map[string]struct {
		cluster               estate.Cluster
		date, finding, change string
	}{
		"Ubuntu 22.04 by default":   {longTerm("1.34.1", apps()), today, "low", "update --os-sku Ubuntu2404"},
		"Ubuntu 22.04 by choice":    {kept(web, apps(sku("Ubuntu2204"))), "2027-04-15", "medium", "update --os-sku Ubuntu"},
		"behind its control plane":  {longTerm("1.35.0", apps(estate.Props{"orchestratorVersion": "1.34"})), "2027-06-15", "high", "upgrade --kubernetes-version 1.35.0"},
		"Azure Linux 2.0":           {longTerm("1.31.13", apps(estate.AzureLinux)), "2026-06-01", "high", "update --os-sku AzureLinux3"},
		"under its former name":     {longTerm("1.31.13", apps(sku("CBLMariner"))), "2026-06-01", "high", "rotate --os-sku AzureLinux3"},
		"an image from before":      {kept(web, apps(image("AKSUbuntu-2204gen2containerd-202612.20.0"))), today, "low", "upgrade --node-image-only"},
		"Flatcar":                   {kept(web, apps(sku("Flatcar"))), today, "high", "rotate --os-sku AzureContainerLinux"},
		"OS Guard":                  {kept(web, apps(sku("AzureLinuxOSGuard"))), today, "high", "rotate --os-sku AzureContainerLinux"},
		"Ubuntu 20.04 through FIPS": {longTerm("1.33.5", apps(fips, image("AKSUbuntu-2004gen2fipscontainerd-202605.05.0"))), "2026-06-01", "low", "update --os-sku Ubuntu2204"},
		"Windows Server 2019":       {longTerm("1.32.7", estate.Pool("apps", "D4s_v5", 0, estate.Windows, sku("Windows2019"))), today, "high", "rotate --os-sku Windows2022"},
		"Windows Server 2022":       {longTerm("1.35.0", estate.Pool("apps", "D4s_v5", 0, estate.Windows)), "2027-08-01", "low", "rotate --os-sku Windows2025"},
	} {
		setting{date: c.date}.tell(t, name, []estate.Cluster{c.cluster}, func(s *story) {
			f := s.finds(c.finding + " os-retirement apps")[0]
			kind, flags, _ := strings.Cut(c.change, " ")
			s.says(f, "akspool "+kind, flags)
			s.fixes(f)
			s.finds()
		})
	}
	tell(t, "Windows Server 2022 is not due yet", kept("", estate.Pool("win", "D4s_v5", 0, estate.Windows)), func(s *story) { s.finds() })
	setting{date: "2026-09-01"}.tell(t, "the cluster is too old for Ubuntu 24.04", []estate.Cluster{longTerm("1.31.13", apps())}, func(s *story) {
		s.says(s.finds("low os-retirement apps")[0], "Upgrade the cluster first", "az aks get-upgrades", "!FIPS")
	})
	setting{date: "2026-09-01"}.tell(t, "only the pool is too old", []estate.Cluster{longTerm("1.32.7", apps(estate.Props{"orchestratorVersion": "1.31"}))}, func(s *story) {
		s.fixes(s.finds("low os-retirement apps")[0])
		s.fixes(s.finds("low os-retirement apps")[0])
		s.finds()
	})
	tell(t, "FIPS has no later Ubuntu", longTerm("1.34.1", apps(fips)), func(s *story) {
		s.says(s.finds("low os-retirement apps")[0], "no FIPS image", "!akspool")
	})
}

func TestRetiringSizes(t *testing.T) {
	tell(t, "a scale set", kept(web, estate.Pool("apps", "D4s_v3", 3, estate.Ephemeral(100))), func(s *story) {
		f := s.finds("low size-retirement apps")[0]
		s.says(f, "deadline=2029-11-15", "no more quota", "--node-vm-size Standard_D4ds_v5")
		s.fixes(f)
		s.finds()
	})
	var tight sim.Settings
	tight.Quotas = []arm.Quota{{Name: "Standard_D4s_v5", Limit: 20}}
	setting{Settings: tight}.tell(t, "the successor has quota", []estate.Cluster{kept(web, estate.Pool("apps", "D4s_v3", 3, estate.Props{"osDiskType": "Managed"}))}, func(s *story) {
		f := s.finds("low size-retirement apps")[0]
		s.says(f, "!Standard_D4s_v5")
		s.fixes(f)
	})
	tell(t, "a retired GPU", kept(web, estate.Pool("apps", "NC6s_v3", 1)), func(s *story) {
		s.says(s.finds("high size-retirement apps")[0], "retired the NCv3 series on 2025-09-30", "NCasT4_v3", "akspool sizes")
	})
	sizes := []estate.Props{{"size": "Standard_D4s_v5", "count": 1}, {"size": "Standard_D2s_v3", "count": 2}}
	mixed := estate.MixedPool("apps", estate.Props{"osDiskType": "Managed", "virtualMachinesProfile": estate.Props{"scale": estate.Props{"manual": sizes}}})
	tell(t, "the second size of a VirtualMachines pool", kept(web, mixed), func(s *story) {
		s.fixes(s.finds("low size-retirement apps")[0])
		s.fixes(s.finds("low size-retirement apps")[0])
		s.finds()
		if pool, _ := s.operator.Cluster().Pool("apps"); pool.Count != 3 {
			s.Errorf("the pool has %s", pool.DescribeSizes())
		}
	})
}

func TestOldDatesAreSaidToBeOld(t *testing.T) {
	checked, _ := time.Parse(time.DateOnly, lifecycle.Checked())
	for days, want := range map[int]bool{-9000: false, 120: false, 121: true} {
		if text, stale := audit.Dated(checked.AddDate(0, 0, days)); stale != want || strings.Contains(text, "Update akspool") != want {
			t.Errorf("after %d days: %s", days, text)
		}
	}
}
