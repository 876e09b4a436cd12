package arm

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/sjson"
)

// addedIn is the first stable API version that shows each of the newer properties of a pool:
// https://github.com/Azure/azure-sdk-for-go/blob/main/sdk/resourcemanager/containerservice/armcontainerservice/CHANGELOG.md
var addedIn = []struct{ path, version string }{
	{"artifactStreamingProfile", "2026-03-01"},
	{"virtualMachinesProfile.scale.autoscale", "2026-05-01"},
	{"networkProfile.dranet", "2026-06-01"},
	{"gpuProfile.nvidia", "2026-08-01"},
}

// rollbackAddedIn is the first version in which nodeImageVersion is not read-only.
const rollbackAddedIn = "2026-04-01"

func (r *request) olderThan(version string) bool {
	asked := r.URL.Query().Get("api-version")
	return asked < version && !strings.HasSuffix(asked, "-preview")
}

// hideNewer removes what the request's API version does not have from the pool properties at a path.
func (r *request) hideNewer(body json.RawMessage, at string) json.RawMessage {
	for _, added := range addedIn {
		if r.olderThan(added.version) {
			body, _ = sjson.DeleteBytes(body, at+"."+added.path) // fails only on a bad path
		}
	}
	return body
}

func (r *request) showPool(p *pool) json.RawMessage { return r.hideNewer(p.json(), "properties") }

func (r *request) showCluster(c *cluster) json.RawMessage {
	body := c.json()
	if r.olderThan(addedIn[len(addedIn)-1].version) {
		for i := range c.pools {
			body = r.hideNewer(body, "properties.agentPoolProfiles."+strconv.Itoa(i))
		}
	}
	return body
}
