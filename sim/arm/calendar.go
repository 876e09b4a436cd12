package arm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
)

func init() {
	serveRoutes(route{"GET " + atRegion + "/kubernetesversions", "Microsoft.ContainerService/locations/kubernetesVersions/read", otherCalls, (*Azure).listKubernetesVersions})
}

// SupportedVersion is a minor version that the regions list.
type SupportedVersion struct {
	Minor        string `yaml:"minor"`
	LongTermOnly bool   `yaml:"longTermOnly"`
	Preview      bool   `yaml:"preview"`
}

// lifetime is the months in which a minor version is released, and in which its two support plans end.
type lifetime struct{ released, ends, longTermEnds string }

const firstMinor = 29

// https://learn.microsoft.com/azure/aks/supported-kubernetes-versions
var calendar = []lifetime{
	{"2024-03", "2025-03", "2026-04"}, {"2024-07", "2025-08", "2026-07"}, {"2024-11", "2025-10", "2026-11"},
	{"2025-04", "2026-03", "2027-03"}, {"2025-06", "2026-07", "2027-07"}, {"2025-11", "2026-11", "2027-11"},
	{"2026-03", "2027-03", "2028-03"}, {"2026-06", "2027-06", "2028-06"}, {"2026-10", "2027-10", "2028-10"},
}

// lifetimeOf goes on beyond the calendar as its source says: a release every four months, supported for one year or two.
func lifetimeOf(minor int) lifetime {
	beyond := minor - firstMinor - len(calendar) + 1
	if beyond <= 0 {
		return calendar[minor-firstMinor]
	}
	last, _ := time.Parse("2006-01", calendar[len(calendar)-1].released)
	month := func(years int) string { return last.AddDate(years, 4*beyond, 0).Format("2006-01") }
	return lifetime{month(0), month(1), month(2)}
}

// supportedAt is oldest first. A clock that is set before February 2026 gets the versions of that month, as it does the images.
func supportedAt(now time.Time) (versions []SupportedVersion) {
	month := max("2026-02", now.UTC().Format("2006-01"))
	for minor := firstMinor; lifetimeOf(minor).released <= month; minor++ {
		if life := lifetimeOf(minor); life.longTermEnds >= month {
			versions = append(versions, SupportedVersion{Minor: fmt.Sprint("1.", minor), LongTermOnly: life.ends < month})
		}
	}
	return versions
}

// NewestVersion is the latest patch that the regions list by default.
func NewestVersion() string {
	versions := supportedAt(time.Now())
	return latestPatch(versions[len(versions)-1].Minor, "")
}

// https://learn.microsoft.com/rest/api/aks/managed-clusters/list-kubernetes-versions
func (a *Azure) listKubernetesVersions(*request) (reply, *refusal) {
	versions := a.settings.SupportedVersions
	if len(versions) == 0 {
		versions = supportedAt(time.Now())
	}
	all := slices.Clone(released)
	for _, v := range versions {
		if patch := latestPatch(v.Minor, ""); !slices.Contains(all, patch) {
			all = append(all, patch)
		}
	}
	all = slices.DeleteFunc(all, func(patch string) bool { return slices.Contains(a.settings.RemovedVersions, patch) })
	parsed := map[string]*version.Version{}
	for _, patch := range all {
		parsed[patch] = parseVersion(patch)
	}
	var values []json.RawMessage
	for _, v := range slices.Backward(versions) { // a recorded reply is not in ascending order either
		patches := object{}
		for _, patch := range all {
			if strings.HasPrefix(patch, v.Minor+".") {
				patches[patch] = object{"upgrades": encode(slices.DeleteFunc(slices.Clone(all), func(to string) bool {
					return !parsed[to].GreaterThan(parsed[patch]) || parsed[to].Minor() > parsed[patch].Minor()+1
				}))}.json()
			}
		}
		plans := either(v.LongTermOnly, []string{"AKSLongTermSupport"}, []string{"KubernetesOfficial", "AKSLongTermSupport"})
		value := object{"version": encode(v.Minor), "capabilities": object{"supportPlan": encode(plans)}.json(), "patchVersions": patches.json()}
		if v.Preview {
			set(value, "isPreview", true)
		}
		values = append(values, value.json())
	}
	return reply{body: object{"values": array(values)}.json()}, nil
}
