package rollout

import "akspool/ops/seq"

// ForAnyLogin is the plan as it is saved, in which the rights of the login that made it block no member.
func (p Plan) ForAnyLogin() Plan {
	p.Members = seq.Map(p.Members, func(m Member) Member {
		m.Shown = m.Shown.ForAnyLogin()
		return m
	})
	return p
}
