package capture

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
)

// scenario is the part of scenario.yaml that a snapshot writes. docs/simulator.md defines the format.
type scenario struct {
	Version           int                `json:"version"`
	Subscriptions     []subscription     `json:"subscriptions,omitempty"`
	Unreachable       []string           `json:"unreachable,omitempty"`
	Faults            []fault            `json:"faults,omitempty"`
	Actions           []string           `json:"actions,omitempty"`
	NotActions        []string           `json:"notActions,omitempty"`
	Roles             []role             `json:"roles,omitempty"`
	Locks             []lock             `json:"locks,omitempty"`
	Subnets           []subnet           `json:"subnets,omitempty"`
	Maintenance       []json.RawMessage  `json:"maintenance,omitempty"`
	Snapshots         []poolSnapshot     `json:"snapshots,omitempty"`
	RemovedVersions   []string           `json:"removedVersions,omitempty"`
	SupportedVersions []supportedVersion `json:"supportedVersions,omitempty"`
	Usage             []usage            `json:"usage"`
	Exact             []exact            `json:"exact"`
	Quotas            []quota            `json:"quotas,omitempty"`
	Restrictions      []restriction      `json:"restrictions,omitempty"`
	Catalogue         []size             `json:"catalogue,omitempty"`
}

// yaml has a line for each entry. A region has a thousand sizes, which would take ten times the lines in block style.
func (s scenario) yaml() (text []byte) {
	s.Version = 1
	for key, value := range gjson.Parse(compact(s)).ForEach {
		if !value.IsArray() {
			text = fmt.Appendf(text, "%s: %s\n", key.Str, value.Raw)
			continue
		}
		text = fmt.Appendf(text, "%s:\n", key.Str)
		for _, entry := range value.Array() {
			text = fmt.Appendf(text, "  - %s\n", entry.Raw)
		}
	}
	return text
}

type subscription struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

type role struct {
	Scope   string   `json:"scope"`
	Actions []string `json:"actions"`
}

type lock struct {
	Name  string `json:"name"`
	Scope string `json:"scope"`
	Level string `json:"level"`
}

type subnet struct {
	Name      string `json:"name"`
	Addresses int    `json:"addresses"`
	Used      int    `json:"used"`
}

type poolSnapshot struct {
	ID      string            `json:"id"`
	Pool    string            `json:"pool"`
	Region  string            `json:"region"`
	Version string            `json:"version"`
	Image   string            `json:"image"`
	OSSKU   string            `json:"osSKU"`
	Size    string            `json:"size"`
	FIPS    bool              `json:"fips,omitempty"`
	Tags    map[string]string `json:"tags,omitempty"`
}

type supportedVersion struct {
	Minor        string `json:"minor"`
	LongTermOnly bool   `json:"longTermOnly,omitempty"`
	Preview      bool   `json:"preview,omitempty"`
}

type usage struct {
	NoHistory       bool `json:"noHistory"`
	NoMetricsServer bool `json:"noMetricsServer"`
}

type exact struct {
	Cluster  string      `json:"cluster"`
	Denied   []string    `json:"denied,omitempty"`
	Versions []string    `json:"versions,omitempty"`
	Pools    []exactPool `json:"pools,omitempty"`
}

type exactPool struct {
	Name        string      `json:"name"`
	LatestImage string      `json:"latestImage,omitempty"`
	Upgrades    []string    `json:"upgrades,omitempty"`
	Earlier     usedVersion `json:"earlier,omitzero"`
	Machines    []machine   `json:"machines,omitempty"`
}

type usedVersion struct {
	Version string `json:"version"`
	Image   string `json:"image"`
	Ago     string `json:"ago"`
}

type machine struct {
	Name        string `json:"name"`
	Zone        string `json:"zone,omitempty"`
	Size        string `json:"size,omitempty"`
	Version     string `json:"version,omitempty"`
	Image       string `json:"image,omitempty"`
	Unjoined    bool   `json:"unjoined,omitempty"`
	Deallocated bool   `json:"deallocated,omitempty"`
}

type quota struct {
	Name     string `json:"name,omitempty"`
	Label    string `json:"label,omitempty"`
	Limit    int    `json:"limit"`
	Used     int    `json:"used,omitempty"`
	Unlisted bool   `json:"unlisted,omitempty"`
}

type restriction struct {
	Size  string   `json:"size"`
	Zones []string `json:"zones,omitempty"`
}

type size struct {
	Name             string   `json:"name"`
	Family           string   `json:"family"`
	VCPUs            int      `json:"vcpus"`
	UsableVCPUs      int      `json:"usableVCPUs,omitempty"`
	MemoryGiB        float64  `json:"memoryGiB"`
	GPUs             int      `json:"gpus,omitempty"`
	Arm64            bool     `json:"arm64,omitempty"`
	DataDisks        int      `json:"dataDisks"`
	TempGiB          int      `json:"tempGiB,omitempty"`
	EphemeralGiB     int      `json:"ephemeralGiB,omitempty"`
	Zones            []string `json:"zones,omitempty"`
	Generation1      bool     `json:"generation1,omitempty"`
	Generation2      bool     `json:"generation2,omitempty"`
	NoSpot           bool     `json:"noSpot,omitempty"`
	NoPremiumDisks   bool     `json:"noPremiumDisks,omitempty"`
	UltraDisks       bool     `json:"ultraDisks,omitempty"`
	NoHostEncryption bool     `json:"noHostEncryption,omitempty"`
}
