package facts

import (
	"strings"

	"akspool/ops"
	"akspool/ops/props"
)

// Locks are the management locks in the cluster's subscription. A key limits the reading to one scope's list.
var Locks = declare(Source[ops.Locks]{
	Name: "resource locks", Lost: "the lock check",
	Probes: func(c ops.Cluster) []string { return []string{string(c.ID.SubscriptionScope())} },
	Rights: []Right{{Action: "Microsoft.Authorization/locks/read", Scope: OnSubscription}},
})

// Roles are the login's roles at the scope that is the key.
var Roles = declare(Source[ops.AzureRoles]{
	Name: "login's roles", Phrase: func(scope string) string { return "the login's rights on " + ops.Scope(scope).Phrase() },
})

// PolicyDenials are the policies that would deny a new pool. PolicyKey makes the key.
var PolicyDenials = declare(Source[[]ops.Policy]{
	Name: "Azure Policy", Phrase: func(string) string { return "Azure Policy" }, Lost: "the policy check",
	Rights: []Right{
		{Action: "Microsoft.Authorization/policyAssignments/read", Scope: OnSubscription},
		{Action: "Microsoft.PolicyInsights/checkPolicyRestrictions/read", Scope: OnSubscription},
	},
})

// PolicyKey leaves out a rotation's tags, which hold the time and so would make a new key whenever the plan is made.
func PolicyKey(p ops.Pool) string {
	return p.Name + " " + string(p.Spec.With(props.Set(props.Tags, p.OwnTags())).Writable())
}

// PolicyPool reverses PolicyKey.
func PolicyPool(r Request) ops.Pool {
	name, spec, _ := strings.Cut(r.Key, " ")
	return ops.NewPool(r.Cluster.ID, name, props.Spec(spec))
}
