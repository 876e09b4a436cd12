package arm

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/sim/link"
)

// The medians of the durations in the test recordings of azure-cli and its aks-preview extension.
const (
	createTime         = 176 * time.Second
	createWindowsTime  = 355 * time.Second
	addTime            = 122 * time.Second
	removeTime         = 40 * time.Second
	updateTime         = 7 * time.Second
	reimageTime        = 120 * time.Second // of each node: 473 s is the median for a pool of three and its surge node
	deleteTime         = 37 * time.Second
	stopTime           = 44 * time.Second
	startTime          = 205 * time.Second
	deleteMachinesTime = 33 * time.Second
	abortTime          = 9 * time.Second
)

// converge gives the pool the machines that it asks for. Growing takes the given time.
func (op *operation) converge(label string, growTime time.Duration) *link.Error {
	p := op.pool
	surplus := p.surplus()
	missing := slices.ContainsFunc(p.spec.groups(), func(g group) bool { return g.Count > p.live(g.Size) })
	if !missing && len(surplus) == 0 {
		return op.wait(updateTime)
	}
	if missing {
		if err := op.grow(label, growTime, p.spec.groups()); err != nil {
			return err
		}
	}
	if len(surplus) == 0 {
		return nil
	}
	// https://learn.microsoft.com/azure/aks/scale-cluster
	return op.drained(surplus, op.drainTimeout(), "ScaleVMSSAgentPoolFailed", func() *link.Error {
		return op.after(removeTime, func() { p.scaleIn(surplus) })
	})
}

// grow reports a shortage of capacity only at the end, having added what it could.
func (op *operation) grow(label string, d time.Duration, wanted []group) *link.Error {
	const stages = 4
	p, done := op.pool, time.Now().Add(op.pool.cluster.azure.realTime(d))
	op.status = label
	if err := op.wait(d / stages); err != nil {
		return err
	}
	before, asked := p.live(""), 0
	var shortage *link.Error
	for _, g := range wanted {
		more := max(0, g.Count-p.live(g.Size))
		asked, shortage = asked+more, cmp.Or(shortage, p.allocate(g.Size, more, done))
	}
	for stage := range stages - 1 {
		op.status = fmt.Sprintf("%s: %d/%d nodes completed", label, (p.live("")-before)*stage/(stages-1), asked)
		if err := op.wait(d / stages); err != nil {
			return err
		}
	}
	return shortage
}

func (op *operation) drainTimeout() time.Duration {
	return time.Duration(cmp.Or(op.pool.spec.UpgradeSettings.DrainTimeoutInMinutes, 30)) * time.Minute
}

// drained empties nodes, does something to them, and uncordons any that are left.
// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/create-upgrade-delete/error-code-poddrainfailure
func (op *operation) drained(nodes []string, timeout time.Duration, code string, then func() *link.Error) *link.Error {
	done := make(chan error, 1)
	release := op.pool.cluster.kube.Drain(link.Drain{Nodes: nodes, Timeout: timeout, Done: func(err error) { done <- err }})
	defer release()
	blocked, interrupted := await(op, done)
	switch {
	case interrupted != nil:
		return interrupted
	case blocked != nil:
		return &link.Error{Code: code, Message: "PodDrainFailure: " + blocked.Error()}
	}
	return then()
}

// clear removes every machine, draining them first only under that reading.
func (op *operation) clear(d time.Duration, drain bool) *link.Error {
	p := op.pool
	remove := func() *link.Error { return op.after(d, func() { p.remove(p.machineNames()) }) }
	if drain && p.cluster.azure.settings.Readings.DeleteDrains {
		return op.drained(p.machineNames(), 10*time.Minute, "DeleteVMSSAgentPoolFailed", remove)
	}
	return remove()
}
