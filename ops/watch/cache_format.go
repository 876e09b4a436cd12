package watch

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const cacheVersion = 1

// These types list all that the cache holds, so that a new member of ops.Cluster does not reach the disk unnoticed.
type (
	cachedFleet struct {
		Version       int                  `json:"version"`
		Owner         string               `json:"owner"`
		SavedAt       time.Time            `json:"savedAt"`
		Subscriptions []cachedSubscription `json:"subscriptions"`
		Clusters      []cachedCluster      `json:"clusters"`
	}
	cachedSubscription struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		Disabled bool   `json:"disabled,omitempty"`
	}
	cachedCluster struct {
		ID       string       `json:"id"`
		ReadAt   time.Time    `json:"readAt"`
		Location string       `json:"location"`
		Version  string       `json:"version"`
		Tier     string       `json:"tier"`
		State    string       `json:"state"`
		Stopped  bool         `json:"stopped,omitempty"`
		Private  bool         `json:"private,omitempty"`
		EntraID  bool         `json:"entraID,omitempty"`
		Hybrid   bool         `json:"hybridBenefit,omitempty"`
		Partial  bool         `json:"partial,omitempty"`
		Pools    []cachedPool `json:"pools"`
	}
	cachedPool struct {
		Name       string          `json:"name"`
		Properties json.RawMessage `json:"properties"`
	}
)

// cachedProperties are those of a pool that its row shows. Labels, tags and other free text could hold a secret.
var cachedProperties = []string{
	"type", "mode", "osType", "osSKU", "vmSize", "count", "enableAutoScaling", "minCount", "maxCount", "scaleSetPriority",
	"availabilityZones", "orchestratorVersion", "currentOrchestratorVersion", "nodeImageVersion", "provisioningState", "powerState",
	"virtualMachinesProfile", "virtualMachineNodesStatus", "osDiskType", "osDiskSizeGB",
}

func encodeFleet(fleet *ops.Fleet, owner string) ([]byte, error) {
	return json.Marshal(cachedFleet{
		Version: cacheVersion, Owner: owner, SavedAt: time.Now(),
		Subscriptions: seq.Map(fleet.Subscriptions, func(s ops.Subscription) cachedSubscription {
			return cachedSubscription{s.ID, s.Name, s.Disabled}
		}),
		Clusters: seq.Map(fleet.Clusters, func(c *ops.Cluster) cachedCluster {
			return cachedCluster{
				ID: c.ID.String(), ReadAt: c.ReadAt, Location: c.Location, Version: c.Version, Tier: c.Tier, State: string(c.State),
				Stopped: c.Stopped, Private: c.Private, EntraID: c.EntraID, Hybrid: c.HybridBenefit, Partial: c.Partial, Pools: seq.Map(c.Pools, encodePool),
			}
		}),
	})
}

func encodePool(p ops.Pool) cachedPool {
	spec := p.Spec.Only(cachedProperties)
	if p.Claimed { // without a rotation's own tags, the row would hide that it is unfinished
		spec = spec.With(bareIntent(p))
	}
	return cachedPool{p.Name, json.RawMessage(spec)}
}

// bareIntent sets tags that say which rotation the pool is in. The change, the consents and the owner are the user's text.
func bareIntent(p ops.Pool) props.Edit {
	in, err := p.Intent()
	if err != nil { // the version alone gives the same error, be the tags damaged or of a newer akspool
		const first = ops.IntentTagPrefix + "1"
		return props.Set(props.Tags, map[string]string{first: fmt.Sprintf(`{"v":%d}`, gjson.Get(p.Spec.Pairs(props.Tags)[first], "v").Int())})
	}
	return ops.Intent{
		ID: in.ID, Goal: in.Goal, Role: in.Role, Direction: in.Direction, Pool: in.Pool, Via: in.Via, Started: in.Started, From: in.From, To: in.To,
		Was: ops.Settings{Autoscaler: in.Was.Autoscaler}, Will: ops.Settings{Autoscaler: in.Will.Autoscaler}, Drain: ops.DrainOptions{None: in.Drain.None},
	}.TagEdit(ops.Pool{})
}

// decodeFleet gives nothing for a file that is torn, of another version or of another owner.
func decodeFleet(data []byte, owner string) (subscriptions []ops.Subscription, clusters []ops.Cluster) {
	var file cachedFleet
	if json.Unmarshal(data, &file) != nil || file.Version != cacheVersion || file.Owner != owner {
		return nil, nil
	}
	names := map[string]string{}
	for _, s := range file.Subscriptions {
		id, name := txt.Clean(s.ID), txt.Clean(s.Name)
		subscriptions = append(subscriptions, ops.Subscription{ID: id, Name: name, Disabled: s.Disabled, Clusters: ops.Reading[int]{At: file.SavedAt}})
		names[strings.ToLower(id)] = name
	}
	for _, c := range file.Clusters {
		id, err := ops.ParseClusterID(txt.Clean(c.ID))
		name, listed := names[strings.ToLower(id.Subscription)]
		if age := time.Since(c.ReadAt); err != nil || !listed || age < 0 || age > cacheLife {
			continue
		}
		clusters = append(clusters, ops.Cluster{
			ID: id, SubscriptionName: name, ReadAt: c.ReadAt, Cached: true,
			Location: txt.Clean(c.Location), Version: txt.Clean(c.Version), Tier: txt.Clean(c.Tier), State: ops.State(txt.Clean(c.State)),
			Stopped: c.Stopped, Private: c.Private, EntraID: c.EntraID, HybridBenefit: c.Hybrid, Partial: c.Partial,
			Pools: seq.Map(c.Pools, func(p cachedPool) ops.Pool { return ops.NewPool(id, p.Name, props.Spec(p.Properties)).Cleaned() }),
		})
	}
	return subscriptions, clusters
}
