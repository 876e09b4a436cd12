package ops

// Release is a minor version of Kubernetes that AKS offers in a region.
type Release struct {
	Minor              string
	Patch              string // the newest, such as 1.33.5
	Official, LongTerm bool   // the support plans that cover it
	Preview            bool
}

// Covers reports whether the release is supported under the cluster's support plan.
func (r Release) Covers(c Cluster) bool { return c.LongTerm && r.LongTerm || !c.LongTerm && r.Official }
