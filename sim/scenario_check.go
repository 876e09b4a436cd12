package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"akspool/config/yamlfile"
)

func checkClusters(file string, text []byte) error {
	if gjson.ValidBytes(text) && gjson.GetBytes(text, "value").IsArray() {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		return &yamlfile.Error{File: file, Line: line, Message: "this is not valid JSON: " + syntax.Error()}
	}
	return &yamlfile.Error{File: file, Message: `this is not ARM's list of clusters. Put them inside {"value": [...]}.`}
}

// check finds a file or a rule for something that the scenario lacks. Mistyped, it would do nothing.
func (s *Scenario) check() error {
	var errs []error
	var sizes []string
	present := map[string][]string{}
	has := func(noun, name string) { present[noun] = append(present[noun], strings.ToLower(name)) }
	for _, c := range gjson.GetBytes(s.Clusters, "value").Array() {
		id := c.Get("id").Str
		subscription, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(id), "/subscriptions/"), "/")
		has("subscription", subscription)
		has("cluster", path.Base(id))
		has("region", c.Get("location").Str)
		for _, pool := range c.Get("properties.agentPoolProfiles").Array() {
			has("pool", pool.Get("name").Str)
			sizes = append(sizes, pool.Get("vmSize").Str)
		}
	}
	wants := func(where, noun, name string) {
		if name != "" && !slices.Contains(present[noun], strings.ToLower(path.Base(name))) { // a cluster may be GROUP/NAME
			all := slices.Compact(slices.Sorted(slices.Values(present[noun])))
			errs = append(errs, fmt.Errorf("%s: clusters.json has no %s %q, only %.200s", where, noun, name, strings.Join(all, ", ")))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Objects)) {
		wants(name+".yaml", "cluster", name)
	}
	for _, sub := range s.Settings.Subscriptions {
		if id, err := uuid.Parse(sub.Tenant); sub.Tenant != "" && (err != nil || !strings.EqualFold(id.String(), sub.Tenant)) {
			errs = append(errs, fmt.Errorf("subscriptions: the tenant %.60q is not an ID such as %s", sub.Tenant, Tenant))
		}
	}
	for _, q := range s.Settings.Quotas {
		wants("quotas", "region", q.Region)
		wants("quotas", "subscription", q.Subscription)
	}
	for _, r := range s.Settings.Restrictions {
		wants("restrictions", "region", r.Region)
	}
	for _, c := range s.Settings.Capacity {
		wants("capacity", "region", c.Region)
	}
	for _, u := range s.Settings.Unjoined {
		wants("unjoined", "cluster", u.Cluster)
		if u.Machines > 0 { // otherwise the pool may be one that is yet to be added
			wants("unjoined", "pool", u.Pool)
		}
	}
	for _, f := range s.Settings.Failures {
		wants("failures", "cluster", f.Cluster)
	}
	for _, a := range s.Settings.Activity {
		wants("activity", "cluster", a.Cluster)
	}
	for _, m := range s.Settings.Maintenance {
		wants("maintenance", "cluster", m.Cluster)
	}
	for _, u := range s.Settings.Usage {
		wants("usage", "cluster", u.Cluster)
		wants("usage", "pool", u.Pool)
	}
	for _, e := range s.Settings.Exact {
		wants("exact", "cluster", e.Cluster)
		for _, p := range e.Pools {
			wants("exact", "pool", p.Name)
		}
	}
	for _, name := range s.Settings.Unreachable {
		wants("unreachable", "cluster", name)
	}
	for _, f := range s.Settings.Faults {
		errs = append(errs, f.check())
	}
	return errors.Join(append(errs, s.Settings.Check(sizes))...)
}
