// Package demo is the clusters of an imaginary retailer, and the incidents that the demo can start with.
package demo

import (
	"fmt"
	"os"
	"strings"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

// Speed makes a rotation take about a minute.
const Speed = 20

// Load gives the estate with a named incident, or without any for "". Any other name is a scenario's folder.
func Load(name string) (*sim.Scenario, error) {
	all := clusters()
	settings := settings(all[0])
	if name == "" {
		return estate.Scenario(settings, all...), nil
	}
	var names []string
	for _, incident := range Incidents {
		if strings.EqualFold(incident.Name, name) {
			incident.apply(&all[0], &settings)
			return estate.Scenario(settings, all...), nil
		}
		names = append(names, incident.Name)
	}
	if _, err := os.Stat(name); err != nil {
		return nil, fmt.Errorf("the scenario %q is neither a folder nor one of the incidents %s", name, strings.Join(names, ", "))
	}
	return sim.Load(name)
}

func settings(main estate.Cluster) sim.Settings {
	return sim.Settings{Settings: arm.Settings{
		Subscriptions: []arm.Subscription{
			{ID: production, Name: "Retail Production"}, {ID: development, Name: "Retail Development"},
			{ID: analytics, Name: "Data and ML"}, {ID: retired, Name: "Pilot 2023", Disabled: true},
		},
		Quotas: []arm.Quota{
			{Limit: 200}, {Name: arm.RegionalQuota, Limit: 600}, {Name: arm.SpotQuota, Limit: 200},
			{Name: "Standard_D4s_v5", Limit: 350}, {Name: "Standard_NC4as_T4_v3", Limit: 32},
			{Name: "Standard_NC24ads_A100_v4", Limit: 96}, {Name: "Standard_ND96asr_v4"},
		},
		Activity: []arm.Activity{
			{Cluster: MainCluster, Pool: MainPool, Caller: "oncall@example.com", Ago: 3 * time.Hour},
			{Cluster: MainCluster, Caller: "7c1d2a9e-4b6f-4e0a-9d35-2f8b61c0a7e4", Ago: 20 * time.Hour},
		},
		Maintenance: []arm.Maintenance{
			{Cluster: MainCluster, Name: arm.NodeOSSchedule, Window: nightly("+01:00")}, {Cluster: "shop-prod-eus", Name: arm.NodeOSSchedule, Window: nightly("-05:00")},
			{Cluster: "shop-staging", Name: arm.NodeOSSchedule, Window: arm.MaintenanceWindow{Schedule: daily, StartTime: "00:00", DurationHours: 24}},
		},
		Usage:        usage,
		Restrictions: []arm.Restriction{{Size: "Standard_NC8as_T4_v3", Zones: []string{"3"}}, {Size: "Standard_NC6s_v3"}},
		Versions: arm.Versions{Snapshots: []arm.Snapshot{{
			ID:   "/subscriptions/" + production + "/resourceGroups/rg-shop-prod/providers/Microsoft.ContainerService/snapshots/apps-tested",
			Pool: main.ID() + "/agentPools/" + MainPool, Region: mainRegion, Version: main.Version,
			Image: "AKSUbuntu-2204gen2containerd-202601.21.0", OSSKU: "Ubuntu", Size: "Standard_D4s_v5", Tags: map[string]string{"stage": "tested"},
		}}},
	}}
}

var daily = arm.Schedule{Daily: arm.Recurrence{IntervalDays: 1}}

func nightly(offset string) arm.MaintenanceWindow {
	return arm.MaintenanceWindow{Schedule: daily, StartTime: "01:00", UTCOffset: offset, DurationHours: 4}
}
