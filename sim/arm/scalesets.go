package arm

import (
	"time"

	"github.com/google/uuid"

	"akspool/sim/link"
)

// scaleSets is Azure as the cluster autoscaler sees it: it calls Compute, and AKS only notices the count.
type scaleSets struct{ *cluster }

// Grow implements link.Azure.
func (s scaleSets) Grow(name string, by int) error {
	return s.change(name, func(p *pool) *link.Error {
		after := p.spec
		after.Count = p.live("") + by
		failure := s.computeRefusal(p, after)
		if failure == nil {
			failure = p.allocate(p.spec.VMSize, by, time.Now().Add(s.azure.realTime(addTime)))
		}
		s.log(p, "write", failure)
		return failure
	})
}

// Remove implements link.Azure.
func (s scaleSets) Remove(name, machine string) error {
	return s.change(name, func(p *pool) *link.Error {
		p.scaleIn([]string{machine})
		s.log(p, "delete/action", nil)
		return nil
	})
}

func (s scaleSets) log(p *pool, action string, failure *link.Error) {
	scaleSet := s.computeID(s.spec.NodeResourceGroup, "virtualMachineScaleSets/"+p.scaleSet)
	s.azure.logCall(newCall(ClusterIdentity, scaleSet, "Microsoft.Compute/virtualMachineScaleSets/"+action), "", failure)
}

func (s scaleSets) change(name string, do func(*pool) *link.Error) error {
	s.azure.mu.Lock()
	defer s.azure.mu.Unlock()
	p := s.pool(name)
	if p == nil || p.frozen() || !p.spec.EnableAutoScaling {
		return &link.Error{Code: "OperationNotAllowed", Message: "The scale set is not open to the autoscaler."}
	}
	before := p.live("")
	failure := do(p)
	if p.live("") != before {
		if s.azure.settings.Readings.AutoscalerChangesETag {
			p.eTag = uuid.NewString()
		}
		p.recount()
	}
	if failure != nil {
		return failure
	}
	return nil
}

// computeRefusal is the limits as Compute and Network word them, which is not as AKS does.
func (c *cluster) computeRefusal(p *pool, after poolSpec) *link.Error {
	if short := c.quotaShortage(p, after); short != nil {
		return &link.Error{Code: "QuotaExceeded", Message: short.computeWording(c.region)}
	}
	if refused := c.checkAddresses(p, after); refused != nil {
		return &link.Error{Code: "SubnetIsFull", Message: refused.message}
	}
	if refused := c.checkPorts(p, after); refused != nil {
		return &link.Error{Code: refused.code, Message: refused.message}
	}
	return nil
}
