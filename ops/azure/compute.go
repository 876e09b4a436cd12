package azure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

func init() { provide(facts.Sizes, (*Client).Sizes) }

// Sizes is a region's catalogue of VM sizes, restricted ones too. The reply is megabytes.
// https://learn.microsoft.com/rest/api/compute/resource-skus/list
func (c *Client) Sizes(ctx context.Context, r facts.Request) (ops.Sizes, error) {
	subscription, region := r.Cluster.ID.Subscription, r.Cluster.Location
	items, err := c.list(ctx, "/subscriptions/"+subscription+"/providers/Microsoft.Compute/skus", "2021-07-01", "location eq "+odata(region))
	var sizes ops.Sizes
	for _, sku := range items {
		if sku.Get("resourceType").Str == "virtualMachines" && containsFold(sku.Get("locations"), region) {
			sizes = append(sizes, decodeSize(sku))
		}
	}
	return sizes, err
}

func containsFold(list gjson.Result, name string) bool {
	return slices.ContainsFunc(list.Array(), func(item gjson.Result) bool { return strings.EqualFold(item.Str, name) })
}

func decodeSize(sku gjson.Result) ops.Size {
	can := map[string]gjson.Result{}
	for _, capability := range sku.Get("capabilities").Array() {
		can[capability.Get("name").Str] = capability.Get("value")
	}
	size := ops.Size{
		Name:             text(sku.Get("name")),
		Family:           text(sku.Get("family")),
		VCPUs:            int(can["vCPUs"].Int()),
		UsableVCPUs:      int(cmp.Or(can["vCPUsAvailable"].Int(), can["vCPUs"].Int())),
		MemoryGiB:        can["MemoryGB"].Float(),
		GPUs:             int(can["GPUs"].Int()),
		Arm64:            strings.EqualFold(can["CpuArchitectureType"].Str, "Arm64"),
		Generation1:      can["HyperVGenerations"].Str == "V1",
		Generation2:      can["HyperVGenerations"].Str == "V2",
		NoSpot:           strings.EqualFold(can["LowPriorityCapable"].Str, "False"),
		NoPremiumDisks:   strings.EqualFold(can["PremiumIO"].Str, "False"),
		UltraDisks:       can["UltraSSDAvailable"].Bool() || sku.Get(`locationInfo.0.zoneDetails.#(capabilities.#(name=="UltraSSDAvailable"))`).Exists(),
		LocalGiB:         int((can["MaxResourceVolumeMB"].Int() + can["NvmeDiskSizeInMiB"].Int()) >> 10),
		MaxDataDisks:     int(can["MaxDataDiskCount"].Int()),
		EncryptionAtHost: can["EncryptionAtHostSupported"].Bool(),
	}
	// An ephemeral OS disk lives in the cache, on the temporary disk or on one NVMe disk.
	// https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks#size-requirements
	if can["EphemeralOSDiskSupported"].Bool() {
		nvme := cmp.Or(can["NvmeSizePerDiskInMiB"].Int(), can["NvmeDiskSizeInMiB"].Int())
		size.EphemeralGiB = int(max(can["CachedDiskBytes"].Int()>>30, can["MaxResourceVolumeMB"].Int()>>10, nvme>>10))
	}
	var barred []string
	for _, restriction := range sku.Get("restrictions").Array() {
		switch restriction.Get("type").Str {
		case "Location":
			size.Restricted = true
		case "Zone":
			barred = append(barred, seq.Map(restriction.Get("restrictionInfo.zones").Array(), text)...)
		}
	}
	for _, zone := range slices.Sorted(slices.Values(seq.Map(sku.Get("locationInfo.0.zones").Array(), text))) {
		if slices.Contains(barred, zone) {
			size.RestrictedZones = append(size.RestrictedZones, zone)
		} else {
			size.Zones = append(size.Zones, zone)
		}
	}
	return size
}

func init() { provide(facts.Quotas, (*Client).Quotas) }

// Quotas are a subscription's limits in one region.
// https://learn.microsoft.com/rest/api/compute/usage/list
func (c *Client) Quotas(ctx context.Context, r facts.Request) (ops.Quotas, error) {
	items, err := c.list(ctx, "/subscriptions/"+r.Cluster.ID.Subscription+"/providers/Microsoft.Compute/locations/"+r.Cluster.Location+"/usages", "2024-07-01", "")
	return seq.Map(items, func(usage gjson.Result) ops.Quota {
		return ops.Quota{
			Name: text(usage.Get("name.value")), Label: text(usage.Get("name.localizedValue")),
			Used: int(usage.Get("currentValue").Int()), Limit: int(usage.Get("limit").Int()),
		}
	}), err
}
