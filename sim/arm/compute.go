package arm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (a *Azure) listUsages(r *request) (reply, *refusal) {
	labels := map[string]string{RegionalQuota: "Total Regional vCPUs", SpotQuota: "Total Regional Low-priority vCPUs"}
	for _, size := range a.sizes {
		series := strings.TrimSpace(strings.TrimSuffix(familyPrefix.ReplaceAllString(size.Family, ""), "Family"))
		labels[size.Family] = "Standard " + series + " Family vCPUs"
	}
	for _, q := range a.settings.Quotas {
		if q.Label != "" {
			labels[a.quotaName(q.Name)] = q.Label
		}
	}
	region := r.PathValue("region")
	used := a.vCPUsInUse(r.subscription(), region)
	var usages []json.RawMessage
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		q := a.quota(r.subscription(), region, name)
		if q.Unlisted {
			continue
		}
		usages = append(usages, fmt.Appendf(nil, `{"limit":%d,"unit":"Count","currentValue":%d,"name":{"value":%s,"localizedValue":%s}}`,
			q.Limit, used[name]+q.UsedElsewhere, encode(name), encode(labels[name])))
	}
	answer := listReply(usages)
	answer.headers = map[string]string{"x-ms-ratelimit-remaining-resource": "Microsoft.Compute/GetSubscriptionInfoSubscriptionMaximum;359"}
	return answer, nil
}

var (
	familyPrefix   = regexp.MustCompile(`(?i)^standard`)
	locationFilter = regexp.MustCompile(`(?i)location eq '([^']*)'`)
)

// https://learn.microsoft.com/rest/api/compute/resource-skus/list
func (a *Azure) listSizes(r *request) (reply, *refusal) {
	regions := map[string]bool{}
	if filter := locationFilter.FindStringSubmatch(r.URL.Query().Get("$filter")); filter != nil {
		regions[filter[1]] = true
	} else {
		for _, c := range a.clusters {
			regions[c.region] = true
		}
	}
	var skus []json.RawMessage
	for _, region := range slices.Sorted(maps.Keys(regions)) {
		skus = append(skus, fmt.Appendf(nil, `{"resourceType":"disks","name":"Premium_LRS","tier":"Premium","size":"P10","locations":[%s],"restrictions":[]}`, encode(region)))
		for _, name := range slices.Sorted(maps.Keys(a.sizes)) {
			if size := a.sizes[name]; !size.unlisted {
				skus = append(skus, a.sku(size, region))
			}
		}
	}
	return listReply(skus), nil
}

func (a *Azure) sku(s Size, region string) json.RawMessage {
	type capability struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	}
	truth := func(b bool) string { return either(b, "True", "False") }
	// Only a size with several NVMe disks has more local storage than an ephemeral OS disk can use.
	nvme := s.ephemeralGiB() > 0 && s.ephemeralGiB() < s.TempGiB
	cache := either(s.catalogued && s.EphemeralGiB > s.TempGiB, s.EphemeralGiB, s.CacheGiB)
	capabilities := []capability{
		{"MaxResourceVolumeMB", strconv.Itoa(either(nvme, 0, s.TempGiB<<10))}, {"OSVhdSizeMB", "1047552"},
		{"vCPUs", strconv.Itoa(s.VCPUs)}, {"vCPUsAvailable", strconv.Itoa(cmp.Or(s.UsableVCPUs, s.VCPUs))},
		{"MemoryGB", strconv.FormatFloat(s.MemoryGiB, 'f', -1, 64)}, {"MaxDataDiskCount", strconv.Itoa(s.DataDisks)},
		{"CpuArchitectureType", either(s.Arm64, "Arm64", "x64")}, {"HyperVGenerations", either(s.Generation1, "V1", either(s.Generation2, "V2", "V1,V2"))},
		{"LowPriorityCapable", truth(!s.NoSpot)}, {"PremiumIO", truth(s.premium())}, {"UltraSSDAvailable", truth(s.Ultra || !s.catalogued && s.premium())},
		{"EphemeralOSDiskSupported", truth(s.ephemeralGiB() > 0)}, {"EncryptionAtHostSupported", truth(!s.NoHostEncryption)},
	}
	if nvme {
		capabilities = append(capabilities, capability{"NvmeDiskSizeInMiB", strconv.Itoa(s.TempGiB << 10)}, capability{"NvmeSizePerDiskInMiB", strconv.Itoa(s.EphemeralGiB << 10)})
	}
	if cache > 0 {
		capabilities = append(capabilities, capability{"CachedDiskBytes", strconv.Itoa(cache << 30)})
	}
	if s.GPUs > 0 {
		capabilities = append(capabilities, capability{"GPUs", strconv.Itoa(s.GPUs)})
	}
	here, restrictions := encode(region), ""
	const restriction = `{"type":%q,"values":[%s],"restrictionInfo":{"locations":[%[2]s]%s},"reasonCode":"NotAvailableForSubscription"}`
	switch everywhere, zones := a.restriction(s.Name, region); {
	case everywhere:
		restrictions = fmt.Sprintf(restriction, "Location", here, "")
	case len(zones) > 0:
		restrictions = fmt.Sprintf(restriction, "Zone", here, `,"zones":`+string(encode(zones)))
	}
	return fmt.Appendf(nil,
		`{"resourceType":"virtualMachines","name":%s,"tier":"Standard","size":%s,"family":%s,"locations":[%s],"locationInfo":[{"location":%[4]s,"zones":%s,"zoneDetails":[]}],"capabilities":%s,"restrictions":[%s]}`,
		encode(s.Name), encode(strings.TrimPrefix(s.Name, "Standard_")), encode(s.Family), here, encode(s.zones(region)), encode(capabilities), restrictions)
}
