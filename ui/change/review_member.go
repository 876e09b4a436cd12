package change

import (
	"slices"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ui/screen"
)

// ReviewMember shows the plan of one pool of a rollout, which only the rollout can apply. consented is told of the consents
// that the operator gives there. If it is nil, the plan can only be read.
func ReviewMember(ctx *screen.Context, m rollout.Member, consented func(ops.Consents)) {
	shown := m.Shown
	if shown.From == nil && m.Basis.Pool != "" { // a file has the pool only once
		shown.From = new(ops.NewPool(shown.Change.Cluster, shown.Change.Pool, m.Basis.Pool))
	}
	ctx.Push(&review{ctx: ctx, change: shown.Change, plan: &shown, member: &m, consented: consented})
}

func (r *review) frozen() bool { return r.member != nil && r.consented == nil }

// offers are none in a rollout, where taking one would change this pool alone and ahead of its wave.
func (r *review) offers(all []ops.Offer) []ops.Offer {
	if r.member != nil {
		return nil
	}
	return all
}

func (r *review) ownActions() []screen.Bound {
	return seq.Filter(reviewKeys.Bind(r), func(a screen.Bound) bool {
		return r.member == nil || !slices.Contains([]string{"apply", "save", "edit-change", "refresh"}, a.Name)
	})
}
