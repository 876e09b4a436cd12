package arm

import (
	"fmt"
	"maps"
	"slices"

	"akspool/sim/link"
)

// Handle lets a test change one cluster without a request, as a colleague or an accident would.
type Handle struct{ c *cluster }

// Cluster finds the first cluster with a name or GROUP/NAME.
func (a *Azure) Cluster(reference string) (Handle, bool) {
	at := slices.IndexFunc(a.clusters, func(c *cluster) bool { return c.named(reference) })
	if at < 0 {
		return Handle{}, false
	}
	return Handle{a.clusters[at]}, true
}

// Set changes the settings while Azure runs. Sizes, and the machines that are unjoined at the start, stay.
func (a *Azure) Set(change func(*Settings)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.settings)
	for _, c := range a.clusters {
		c.encoded = nil
	}
}

func (h Handle) lock() (unlock func()) {
	h.c.azure.mu.Lock()
	h.c.createMachines()
	return h.c.azure.mu.Unlock
}

// ID is the cluster's resource ID.
func (h Handle) ID() string { return h.c.id }

// Kubernetes is the cluster's Kubernetes side.
func (h Handle) Kubernetes() (link.Kubernetes, error) {
	defer h.lock()()
	return h.c.kubernetes()
}

// Pools are the names of the pools, sorted.
func (h Handle) Pools() (names []string) {
	defer h.lock()()
	for _, p := range h.c.pools {
		names = append(names, p.name)
	}
	slices.Sort(names)
	return names
}

// Properties are a pool's properties in JSON, without the ETag, or empty if there is no such pool.
func (h Handle) Properties(name string) string {
	defer h.lock()()
	if p := h.c.pool(name); p != nil {
		return string(p.properties.json())
	}
	return ""
}

// Machines are a pool's VMs.
func (h Handle) Machines(name string) []link.Machine {
	defer h.lock()()
	if p := h.c.pool(name); p != nil {
		return slices.Clone(p.machines)
	}
	return nil
}

// Put starts to create a pool, or to change one by laying JSON properties over all that it has, as az does.
func (h Handle) Put(name, properties string) error {
	defer h.lock()()
	sent, err := decodeObject([]byte(properties))
	if err != nil {
		return err
	}
	p, all := h.c.pool(name), object{}
	if p != nil {
		all = maps.Clone(p.properties)
	}
	if string(sent["enableAutoScaling"]) == "false" {
		delete(all, "minCount")
		delete(all, "maxCount")
	}
	maps.Copy(all, sent)
	if refused := h.c.admit(p); refused != nil {
		return refused
	}
	return byColleague("write")(h.c.put(name, all.json()))
}

// Delete starts to delete a pool.
func (h Handle) Delete(name string) error {
	return h.onPool(name, func(p *pool) error { return byColleague("delete")(p.delete(true)) })
}

// Abort aborts a pool's operation.
func (h Handle) Abort(name string) error {
	return h.onPool(name, func(p *pool) error { return byColleague("abort/action")(p.abort()) })
}

// Force lays JSON properties over a pool's, with no rule and no operation. Its machines stay as they are.
func (h Handle) Force(name, properties string) error {
	return h.onPool(name, func(p *pool) error {
		forced, err := decodeObject([]byte(properties))
		if err == nil {
			p.edit(func(o object) { maps.Copy(o, forced) })
			p.setState(p.spec.ProvisioningState)
		}
		return err
	})
}

// Grow adds machines to an autoscaled pool as the autoscaler does.
func (h Handle) Grow(name string, by int) error {
	h.lock()()
	return scaleSets{h.c}.Grow(name, by)
}

func (h Handle) onPool(name string, do func(*pool) error) error {
	defer h.lock()()
	if p := h.c.pool(name); p != nil {
		return do(p)
	}
	return fmt.Errorf("cluster %s has no pool %s", h.c.name, name)
}

// byColleague takes the start of an operation, and puts it in the activity log under an action on its pool.
func byColleague(action string) func(*operation, *refusal) error {
	return func(op *operation, refused *refusal) error {
		if refused != nil {
			return refused
		}
		op.logStart(newCall(Colleague, op.pool.id(), onPools+action))
		return nil
	}
}
