package demo

import (
	"time"

	"akspool/sim/arm"
	e "akspool/sim/estate"
)

// The subscriptions of a retailer.
const (
	production  = "3f6b1c52-8d0e-4a77-9b21-5c4e7a90d101"
	development = "a81d47e0-26bf-4c39-8e55-0b7f3c62d202"
	analytics   = "c5e29b74-71a3-4f08-b6dc-94a1e835d303"
	retired     = "e90a3d18-5c47-42b6-a3f9-7d28c6b1d404"
)

// The cluster and the pool on which every incident takes place.
const (
	MainCluster = "shop-prod-weu"
	MainPool    = "apps"
	mainRegion  = "westeurope"
)

// usualVersion is that of the clusters which neither follow each release nor have been left behind.
const usualVersion = "1.36.0"

var ubuntu2404 = e.Props{"osSKU": "Ubuntu2404"}

// clusters lists the clusters, the main one first. Most have something for the audit to find, but shop-prod-eus and events-prod
// are well kept. The pools that are still on Dv3 are for a rollout to move.
func clusters() []e.Cluster {
	return []e.Cluster{
		{Subscription: production, Group: "rg-shop-prod", Name: MainCluster, Region: mainRegion, Version: "1.33.5", Properties: e.TakesWindows.With(e.LongTerm), Pools: []e.Props{
			e.Pool("system", "D4ds_v5", 3, e.System, e.AddOnsOnly, e.Zonal, ubuntu2404, e.Ephemeral(150)),
			e.Pool(MainPool, "D4s_v5", 4, e.Zonal, e.Autoscaled(2, 8), hosts("apps"), e.Props{"tags": e.Props{"team": "storefront"}}),
			e.Pool("workers", "D8as_v5", 3, e.Zonal, e.AzureLinux, hosts("workers")),
			e.Pool("data", "E4s_v5", 3, e.Zonal, ubuntu2404, hosts("data"), e.Tainted("workload=data:NoSchedule")),
			e.Pool("spot", "D8as_v5", 3, e.Zonal, ubuntu2404, e.Spot, e.Autoscaled(1, 10)),
			e.Pool("gpu", "NC4as_T4_v3", 2, ubuntu2404, hosts("gpu"), e.Tainted("sku=gpu:NoSchedule")),
			e.Pool("win", "D4s_v3", 2, e.Windows),
		}, Objects: addOns() + shop(6) + backOffice(mainRegion)},

		{Subscription: production, Group: "rg-shop-prod-us", Name: "shop-prod-eus", Region: "eastus", Version: usualVersion, Pools: []e.Props{
			e.Pool("system", "D4ds_v5", 3, e.System, e.AddOnsOnly, e.Zonal),
			e.Pool("apps", "D4s_v5", 6, e.Zonal, e.Autoscaled(3, 12), hosts("apps")),
			e.Pool("spot", "D8as_v5", 3, e.Zonal, e.Spot, e.Autoscaled(0, 10)),
		}, Objects: addOns() + shop(6) + surge("shop/search", "apps", 6, "10,16,12,6,3,3,6 every 6m") + thumbnails()},

		{Subscription: production, Group: "rg-payments", Name: "payments-prod", Region: "northeurope", Version: usualVersion, Properties: e.EntraID, Pools: []e.Props{
			e.Pool("system", "D2s_v5", 3, e.System, e.AddOnsOnly, e.Zonal, e.AzureLinux),
			e.Pool("cards", "D4s_v5", 3, e.Zonal, e.AzureLinux, e.Autoscaled(3, 6), hosts("cards")),
		}, Objects: addOns() + service("payments/gateway", "cards", 6, "750m", "1Gi") + service("payments/fraud", "cards", 3, "1", "4Gi") +
			unmovable("payments/settlement", "cards")},

		{Subscription: production, Group: "rg-warehouse", Name: "warehouse-private", Region: mainRegion, Version: usualVersion, Properties: e.Private, Pools: []e.Props{
			e.Pool("system", "D2s_v5", 2, e.System, e.Zonal),
			e.Pool("picking", "D4s_v3", 4, e.Zonal, hosts("picking")),
		}, Objects: addOns() + service("warehouse/picking", "picking", 8, "1", "2Gi")},

		{Subscription: production, Group: "rg-intranet", Name: "intranet-legacy", Region: "northeurope", Version: "1.29.15", Properties: e.Legacy, Pools: []e.Props{
			e.Pool("nodepool1", "DS2_v2", 3, e.System, e.AvailabilitySet),
		}, Objects: addOns() + service("intranet/wiki", "", 2, "500m", "1Gi")},

		{Subscription: development, Group: "rg-shop-staging", Name: "shop-staging", Region: mainRegion, Version: arm.NewestVersion(), Pools: []e.Props{
			e.Pool("system", "D2s_v5", 1, e.System, e.AddOnsOnly, e.Zonal),
			e.Pool("apps", "D4s_v3", 3, e.Zonal, e.Autoscaled(1, 5), hosts("apps")),
		}, Objects: addOns() + shop(2)},

		{Subscription: development, Group: "rg-ci", Name: "ci-runners", Region: "northeurope", Version: usualVersion, Pools: []e.Props{
			e.Pool("system", "D2s_v5", 2, e.System, e.AddOnsOnly, e.Zonal),
			e.Pool("builds", "D4s_v3", 4, e.Zonal, e.Autoscaled(1, 12), imageAged(130), hosts("builds")),
			e.MixedPool("tools", hosts("tools")),
		}, Objects: addOns() + surge("ci/runner", "builds", 12, "21,30,18,6,3,3,12 every 5m") + service("ci/registry-cache", "tools", 2, "500m", "2Gi")},

		{Subscription: development, Group: "rg-sandbox", Name: "sandbox", Region: "eastus", Version: usualVersion, Properties: e.Stopped, Pools: []e.Props{
			e.Pool("system", "D2s_v5", 0, e.System, e.Zonal, e.Stopped),
			e.Pool("trial", "D4s_v3", 0, e.Zonal, e.Stopped),
		}},

		{Subscription: analytics, Group: "rg-ml", Name: "ml-training", Region: "eastus", Version: usualVersion, Properties: e.EntraID, Pools: []e.Props{
			e.Pool("system", "D4s_v5", 2, e.System, e.AddOnsOnly, e.Zonal),
			e.Pool("notebooks", "E8s_v5", 2, e.Zonal, e.Autoscaled(2, 6), hosts("notebooks")),
			e.Pool("etl", "D8s_v3", 2, e.Zonal, hosts("etl")),
			e.Pool("a100", "NC24ads_A100_v4", 2, e.Zonal, e.Autoscaled(0, 6), hosts("gpu"), e.Tainted("sku=gpu:NoSchedule")),
		}, Objects: addOns() + service("ml/notebook", "notebooks", 5, "2", "12Gi") + training()},

		{Subscription: analytics, Group: "rg-streaming", Name: "events-prod", Region: mainRegion, Version: arm.NewestVersion(), Pools: []e.Props{
			e.Pool("system", "D2s_v5", 3, e.System, e.AddOnsOnly, e.Zonal),
			e.Pool("brokers", "E8s_v5", 3, e.Zonal, hosts("data"), e.Tainted("workload=data:NoSchedule")),
			e.Pool("streams", "D8s_v5", 2, e.Zonal, e.Autoscaled(2, 8), hosts("streams")),
			e.Pool("reports", "D8as_v5", 5, e.Zonal, hosts("reports")),
		}, Objects: addOns() + service("events/reports", "reports", 10, "500m", "4Gi") + database("events/kafka", mainRegion, "4", "40Gi") + surge("events/enricher", "streams", 12, "18,26,20,10,8,12 every 8m")},
	}
}

func imageAged(days int) e.Props {
	return e.Props{"nodeImageVersion": "AKSUbuntu-2404gen2containerd-" + time.Now().AddDate(0, 0, -days).Format("200601.02") + ".0"}
}

// hosts labels a pool. Workloads select this label and not the pool's name, so that it can be rotated.
func hosts(workload string) e.Props { return e.Labelled(workloadKey, workload) }
