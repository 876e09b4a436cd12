package engine

import (
	"path"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
)

// Access is what the operator may do to a cluster.
type Access int

// The levels of access.
const (
	Writable Access = iota
	Protected
	ReadOnly
)

// Access applies --read-only and the configured patterns.
func (e *Engine) Access(id ops.ClusterID) Access {
	switch {
	case e.opts.ReadOnly || matches(e.opts.ReadOnlyClusters, id):
		return ReadOnly
	case matches(e.opts.ProtectedClusters, id):
		return Protected
	}
	return Writable
}

// matches tries shell patterns, in any letter case, on NAME, GROUP/NAME, SUBSCRIPTION/GROUP/NAME and the resource ID.
// A malformed pattern matches every cluster, so that a typo protects too much and never too little.
func matches(patterns []string, id ops.ClusterID) bool {
	for _, pattern := range patterns {
		for _, spelling := range []string{id.Name, id.Short(), id.Key(), id.String()} {
			if match, err := path.Match(strings.ToLower(pattern), strings.ToLower(spelling)); match || err != nil {
				return true
			}
		}
	}
	return false
}

// checkAccess goes by the cluster's own name, and so trusts nothing that a plan says has to be typed.
func (e *Engine) checkAccess(id ops.ClusterID, typedName string) error {
	switch typedCluster, _, _ := strings.Cut(typedName, "/"); {
	case e.Access(id) == ReadOnly:
		return errs.Errorf(errs.Refused, "cluster %s is open read-only", id.Name).
			WithFix("Run it without --read-only; `akspool config` shows where the setting comes from.")
	case e.Access(id) == Protected && !strings.EqualFold(typedCluster, id.Name):
		return errs.Errorf(errs.Refused, "cluster %s is protected, and the plan was not confirmed with its name", id.Name).WithFix("Nothing was written.")
	}
	return nil
}
