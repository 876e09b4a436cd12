package ops

import "akspool/ops/errs"

// Snapshot is everything that the screen shows, at one moment.
type Snapshot struct {
	Fleet *Fleet // never nil; the same pointer for as long as nothing in it changes
	Focus ClusterID
	Kube  Reading[*Kube] // of the cluster in focus; may be incomplete
	Runs  []Run          // of this process, oldest first
}

// Fleet is every cluster that the login can see.
type Fleet struct {
	Listed        bool        // the subscriptions are known
	Err           *errs.Error // why they are not, or are no longer refreshed
	Subscriptions []Subscription
	Clusters      []*Cluster // by name
}

// Subscription is one subscription, with how its listing went.
type Subscription struct {
	ID, Name string
	Disabled bool
	Clusters Reading[int]
}

// Cluster finds a cluster, or returns nil.
func (f *Fleet) Cluster(id ClusterID) *Cluster {
	for _, c := range f.Clusters {
		if c.ID.Is(id) {
			return c
		}
	}
	return nil
}
