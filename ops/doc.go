// Package ops is akspool's vocabulary: clusters, pools, nodes, changes, plans and runs. It does no I/O.
//
// Values are immutable once published, so snapshots share them freely. Text from Azure, Kubernetes and
// users is kept as it came, because it may be written back: pass it through txt.Clean to show it.
package ops
