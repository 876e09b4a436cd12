package kubeapi

import (
	"time"
)

// Availability is how a workload has fared since the start. Ready pods are those that are not terminating.
type Availability struct {
	Name, Kind            string // namespace/name, and such as Deployment
	Wanted, Ready, Lowest int
	Downtime              time.Duration // without a Ready pod, after it had one
	Stops                 int           // of pods that were evicted or killed, other than by the autoscaler
	LostData              bool          // with one of those
}

// Availabilities are those of every controller of pods, and of each pod that was lost for want of one, in no order.
func (c *Cluster) Availabilities() (all []Availability) {
	c.do(func() {
		for id, w := range c.workloads {
			all = append(all, w.report(id.key, id.kind.Kind, w.wanted()))
		}
		all = append(all, c.lostPods...)
		for id, g := range c.podGroups {
			all = append(all, g.report(id.key, id.kind, g.size))
		}
	})
	return all
}

func (a availability) report(workload, kind string, wanted int) Availability {
	report := Availability{Name: workload, Kind: kind, Wanted: wanted, Ready: a.ready, Lowest: a.ready, Downtime: a.downtime, Stops: a.stops, LostData: a.lostData}
	if a.dipped {
		report.Lowest = a.lowest
	}
	if !a.downSince.IsZero() {
		report.Downtime += time.Since(a.downSince)
	}
	return report
}
