package demo

import (
	"fmt"
	"slices"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	e "akspool/sim/estate"
	m "akspool/sim/kubeapi/manifest"
)

// Incident is trouble with MainPool of MainCluster.
type Incident struct {
	Name, Summary string
	apply         func(*e.Cluster, *sim.Settings)
}

// Incidents are those that the demo offers.
var Incidents = []Incident{
	{"quota", "A sale begins, and the vCPU quota is exhausted", func(c *e.Cluster, s *sim.Settings) {
		c.Objects += sale()
		s.Quotas = append(s.Quotas, arm.Quota{Subscription: production, Region: mainRegion, Name: "Standard_D4s_v5", Limit: 100, UsedElsewhere: 80})
	}},
	{"zone", "A sale begins, and a zone is out of capacity", func(c *e.Cluster, s *sim.Settings) {
		c.Objects += sale()
		s.Capacity = append(s.Capacity, arm.Capacity{Size: "Standard_D4s_v5", Region: mainRegion, Zone: "2"})
	}},
	{"budget", "A disruption budget has paused a rotation", func(c *e.Cluster, _ *sim.Settings) {
		const ledger = "shop/ledger"
		c.Objects += m.Deployment(ledger, 1, on(MainPool), m.OnNode(MainPool+"/0")) + m.MinAvailable(ledger, 1)
		halfRotated(c)
	}},
	{"abandoned", "A colleague's laptop closed in the middle of a rotation", func(c *e.Cluster, _ *sim.Settings) {
		halfRotated(c)
		c.Objects += fmt.Sprintf(expiredLease, MainPool, time.Now().Add(-40*time.Minute).UTC().Format("2006-01-02T15:04:05.000000Z"))
	}},
	{"unjoined", "Two VMs run, but never joined the cluster", func(c *e.Cluster, s *sim.Settings) {
		c.Objects += m.Deployment("shop/flash-sale", 8, on(MainPool), m.Requests("1", "2Gi"))
		mainPool(c)["count"], mainPool(c)["maxCount"] = 6, 6
		s.Unjoined = append(s.Unjoined, arm.Unjoined{Cluster: MainCluster, Pool: MainPool, Machines: 2})
	}},
}

const expiredLease = `---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: kube-system, name: akspool-%s},
 spec: {holderIdentity: laptop-7/48213/5e1f0a9c27b4, leaseDurationSeconds: 30, renewTime: "%s"}}
`

func sale() string { return m.Deployment("shop/flash-sale", 12, on(MainPool), m.Requests("1", "2Gi")) }

func mainPool(c *e.Cluster) e.Props {
	return c.Pools[slices.IndexFunc(c.Pools, func(p e.Props) bool { return p["name"] == MainPool })]
}

// halfRotated leaves a rotation where the temporary pool is up and the drain is about to begin. The tags are
// written from docs/rotation.md, not by akspool's code.
func halfRotated(c *e.Cluster) {
	const temporary = MainPool + "tmp"
	original := mainPool(c)
	c.Pools = append(c.Pools, original.With(e.Autoscaled(4, 8), e.Props{
		"name": temporary, "vmSize": "Standard_D8s_v5", "orchestratorVersion": c.Version, "tags": intentTags("temporary", temporary, ""),
	}))
	original["tags"], original["enableAutoScaling"] = intentTags("original", temporary, `"edits":{"vmSize":"Standard_D8s_v5"},`), false
	delete(original, "minCount")
	delete(original, "maxCount")
}

func intentTags(role, via, edits string) e.Props {
	const settings = `{"autoscaler":{"on":true,"min":2,"max":8},"version":"1.33"}`
	intent := fmt.Sprintf(`{"v":1,"id":"5e1f0a9c27b4","goal":"keep-name","role":%q,"direction":"forward","pool":%q,"via":%q,"started":%q,"by":"oncall@laptop-7",%s"from":4,"to":4,"was":%s,"will":%[6]s}`,
		role, MainPool, via, time.Now().Add(-47*time.Minute).UTC().Format(time.RFC3339), edits, settings)
	tags := e.Props{"team": "storefront"}
	for part := range slices.Chunk([]byte(intent), 256) {
		tags[fmt.Sprint("akspool-rotation-", len(tags))] = string(part)
	}
	return tags
}
