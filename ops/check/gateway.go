package check

import (
	"cmp"

	"akspool/ops"
	"akspool/ops/txt"
)

// gateway is the changed pool, if it is a Gateway pool.
func (s *Subject) gateway() *ops.Pool {
	if pool := cmp.Or(s.To, s.From); pool != nil && pool.Gateway() {
		return pool
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/configure-static-egress-gateway
func judgeGateway(s *Subject) []ops.Finding {
	pool := s.gateway()
	if s.From != nil && s.From.Count > 0 && (s.To == nil || s.To.Stopped || s.To.Count == 0) {
		return []ops.Finding{warning("Name another Gateway pool in each StaticGatewayConfiguration first.",
			"%s is a Gateway pool, so the pods that send their egress traffic through it lose that route", pool.Name)}
	}
	addresses := resourceLimit{limit: pool.GatewayNodes(), usedBy: func(p ops.Pool) int {
		if p.Name == pool.Name {
			return p.Count
		}
		return 0
	}}
	states := s.statesWithoutSurge()
	if addresses.used = addresses.total(states[0]); addresses.allows(states) {
		return nil
	}
	return []ops.Finding{OverridableBlocker("Ask for fewer nodes, or add a Gateway pool with a lower --gateway-prefix-size.",
		"the public IP prefix of Gateway pool %s has addresses for %s, and the pool would have %d", pool.Name, txt.Plural(addresses.limit, "node"), addresses.total(addresses.peak(states)))}
}
