package ops

// Release is a minor version of Kubernetes that AKS offers in a region.
type Release struct {
	Minor              string
	Patch              string // the newest, such as 1.33.5
	Official, LongTerm bool   // the support plans that cover it
	Preview            bool
}

// Covers reports whether the release is supported under one of the two support plans.
func (r Release) Covers(longTerm bool) bool { return longTerm && r.LongTerm || !longTerm && r.Official }
