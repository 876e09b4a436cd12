package sim_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/sim/simtest"
)

func under(t *testing.T, settings arm.Settings, test func(client)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		cluster := estate.Of(manifest.Deployment("web", 3), estate.Pool("apps", "D4s_v5", 3), estate.Pool("auto", "D4s_v5", 2, estate.Autoscaled(2, 5)))
		test(client{t, simtest.Run(t, estate.Scenario(sim.Settings{Settings: settings}, cluster))})
	})
}

func (c client) wants(got answer, status int, code string) {
	c.Helper()
	if got.status != status || got.code() != code {
		c.Errorf("the answer is %d %s, not %d %s", got.status, got.body, status, code)
	}
}

func TestWritesThatAzureRefuses(t *testing.T) {
	for _, c := range []struct{ why, pool, properties, code string }{
		{"a name in capitals", "Apps2", `{"count":1}`, "InvalidParameter"},
		{"no count", "next", `{}`, "InvalidParameter"},
		{"a fixed property", "apps", `{"vmSize":"Standard_D8s_v5"}`, "PropertyChangeNotAllowed"},
		{"an older node image", "next", `{"count":1,"nodeImageVersion":"AKSUbuntu-1"}`, "InvalidParameter"},
		{"bounds without the autoscaler", "apps", `{"enableAutoScaling":false,"minCount":1,"maxCount":3}`, "InvalidParameter"},
		{"no System pool left", "system", `{"mode":"User"}`, "OperationNotAllowed"},
		{"a taint on a System pool", "system", `{"nodeTaints":["a=b:NoSchedule"]}`, "SystemPoolHasRestrictedTaint"},
		{"a reserved label", "apps", `{"nodeLabels":{"kubernetes.io/role":"x"}}`, "BadRequest"},
		{"no surge and no unavailable node", "apps", `{"upgradeSettings":{"maxSurge":"0"}}`, "InvalidParameter"},
		{"an unavailable System node", "system", `{"upgradeSettings":{"maxUnavailable":"1"}}`, "InvalidParameter"},
		{"a rollback without an upgrade", "apps", `{"nodeImageVersion":"AKSUbuntu-1"}`, "InvalidParameter"},
		{"an OS SKU that does not migrate", "apps", `{"osSKU":"CBLMariner"}`, "PropertyChangeNotAllowed"},
		{"a new Gateway mode", "apps", `{"mode":"Gateway"}`, "PropertyChangeNotAllowed"},
		{"an autoscaled gateway", "next", `{"mode":"Gateway","count":1,"enableAutoScaling":true,"minCount":1,"maxCount":2}`, "InvalidParameter"},
		{"quota", "apps", `{"count":6}`, "ErrCode_InsufficientVCPUQuota"},
		{"a newer version than the control plane", "next", `{"count":1,"orchestratorVersion":"1.34"}`, "NodePoolMcVersionIncompatible"},
	} {
		t.Run(c.why, func(t *testing.T) {
			under(t, arm.Settings{Quotas: []arm.Quota{{Name: "Standard_D4s_v5", Limit: 40}}}, func(az client) {
				before := az.Main().Properties(c.pool)
				az.wants(az.put(c.pool, c.properties), http.StatusBadRequest, c.code)
				if after := az.Main().Properties(c.pool); after != before {
					t.Errorf("the pool has changed: %s", after)
				}
			})
		})
	}
}

func TestAnETagChangesWhenAnOperationBeginsAndWhenItEnds(t *testing.T) {
	under(t, arm.Settings{}, func(az client) {
		eTag := func(a answer) string { return a.body.Get("properties.eTag").Str }
		first := eTag(az.get(az.pool("apps")))
		accepted := az.put("apps", `{"count":4}`, "If-Match", first)
		az.wants(az.put("apps", `{"count":5}`), http.StatusConflict, "OperationNotAllowed")
		az.await(accepted)
		for _, stale := range []string{first, eTag(accepted)} {
			az.wants(az.put("apps", `{"count":5}`, "If-Match", stale), http.StatusPreconditionFailed, "PreconditionFailed")
		}
		az.wants(az.put("apps", `{"count":5}`, "If-None-Match", "*"), http.StatusPreconditionFailed, "PreconditionFailed")
		az.wants(az.put("gone", `{"count":5}`, "If-Match", "*"), http.StatusPreconditionFailed, "PreconditionFailed")
		az.wants(az.put("apps", `{"count":5}`, "If-Match", eTag(az.get(az.pool("apps")))), http.StatusOK, "")
	})
}

func TestACountIsIgnoredWhileTheAutoscalerIsOn(t *testing.T) {
	under(t, arm.Settings{}, func(az client) {
		az.await(az.put("auto", `{"enableAutoScaling":true,"minCount":2,"maxCount":5,"count":4}`))
		if machines := az.Main().Machines("auto"); len(machines) != 2 {
			t.Errorf("the pool has %d machines", len(machines))
		}
	})
}

func TestAListEndsInAnEmptyPage(t *testing.T) {
	under(t, arm.Settings{PageSize: 2}, func(az client) {
		var sizes []byte
		for next := az.Main().ID() + "/agentPools"; next != ""; {
			page := az.get(next).body
			sizes, next = append(sizes, '0'+byte(len(page.Get("value").Array()))), page.Get("nextLink").Str
		}
		if string(sizes) != "210" {
			t.Errorf("the pages hold %s pools", sizes)
		}
	})
}

func TestPoolReadsShareOneAllowance(t *testing.T) {
	under(t, arm.Settings{}, func(az client) {
		for range 60 {
			az.wants(az.get(az.pool("apps")), http.StatusOK, "")
		}
		throttled := az.get(az.pool("auto"))
		az.wants(throttled, http.StatusTooManyRequests, "Throttled")
		if wait := throttled.header.Get("Retry-After"); wait != "1" {
			t.Errorf("Retry-After is %q", wait)
		}
		time.Sleep(time.Second)
		az.wants(az.get(az.pool("auto")), http.StatusOK, "")
	})
}

func TestDeletingAPoolKillsItsPodsUnderTheHarsherReading(t *testing.T) {
	for _, drains := range []bool{false, true} {
		under(t, arm.Settings{Readings: arm.Readings{DeleteDrains: drains}}, func(az client) {
			az.await(az.call(http.MethodDelete, az.pool("apps"), ""))
			harms := az.Harms()
			if killed := len(harms) > 0 && harms[0].Kind == link.PodKilled; killed == drains {
				t.Errorf("with deleteDrains %t the harm is %v", drains, harms)
			}
		})
	}
}

func TestAClusterWithAWindowsPoolTakesAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := client{t, simtest.New(t, estate.Of("", estate.Pool("win", "D4s_v5", 1, estate.Props{"osType": "windows"})))}
		c.wants(c.put("win2", `{"count":1,"osType":"Windows"}`), http.StatusCreated, "")
	})
}
