package rotation

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

const (
	subscription = "/subscriptions/" + estate.Subscription
	group        = subscription + "/resourceGroups/" + estate.Group
	clusterID    = group + "/providers/Microsoft.ContainerService/managedClusters/" + estate.Name
	nodeGroup    = subscription + "/resourcegroups/mc_rg-main_aks-main_westeurope"
	onPools      = "Microsoft.ContainerService/managedClusters/agentPools/"
)

func scaleTo(count int) ops.Change {
	return ops.Change{Kind: ops.Scale, Pool: "apps", Edits: props.Edits{props.Set(props.Count, count)}}
}

func (s *story) removeNode() ops.Change {
	return ops.Change{Kind: ops.RemoveNodes, Nodes: []string{s.cluster.Machines("apps")[0].Name}}
}

// finds plans a change, whose first finding of a check and a severity must have all the texts.
func (s *story) finds(change ops.Change, check ops.Check, severity ops.Severity, texts ...string) {
	s.Helper()
	findings := s.operator().Plan(change).Findings
	at := slices.IndexFunc(findings, func(f ops.Finding) bool { return f.Check == check && f.Severity == severity })
	if at < 0 {
		s.Fatalf("%s has no %s %s: %+v", change.Kind, check, severity, findings)
	}
	for _, text := range texts {
		if found := findings[at].Message + ". " + findings[at].Fix; !strings.Contains(found, text) {
			s.Errorf("the finding lacks %q: %s", text, found)
		}
	}
}

// refuses is a change that a check blocks before the first write.
func (s *story) refuses(change ops.Change, check ops.Check, texts ...string) {
	s.Helper()
	s.ForgetRequests()
	s.finds(change, check, ops.Blocker, texts...)
	if _, err := s.operator().Try(change); !errs.Is(err, errs.Refused) {
		s.Errorf("%s was not refused: %v", change.Kind, err)
	}
	s.AssertNoWrites()
}

// hide makes a source unreadable, which forces a change past its check.
func (s *story) hide(path string) (show func()) {
	return s.Inject(sim.Fault{Path: path, Status: http.StatusForbidden})
}

func (s *story) lock(scope, level string) {
	s.Azure.Set(func(settings *arm.Settings) {
		settings.Locks = []arm.Lock{{Name: "keep-prod", Scope: scope, Level: level}}
	})
}

// Each change that a lock blocks must fail when it is forced, and each of the others must succeed.
func TestALockBlocksJustTheChangesThatItWouldStop(t *testing.T) {
	const removals = "rotate delete scale-in remove-node"
	for _, c := range []struct{ name, scope, level, stops string }{
		{"subscription", subscription, arm.CanNotDelete, "rotate delete"},
		{"group", strings.ToUpper(group), arm.CanNotDelete, "rotate delete"},
		{"cluster", clusterID, arm.CanNotDelete, "rotate delete"},
		{"pool", clusterID + "/agentPools/apps", arm.CanNotDelete, "rotate delete"},
		{"read-only pool", clusterID + "/agentPools/apps", arm.ReadOnly, removals + " scale-out"},
		{"node group", nodeGroup, arm.CanNotDelete, removals},
		{"read-only node group", nodeGroup, arm.ReadOnly, removals + " scale-out"},
		{"address in the node group", nodeGroup + "/providers/Microsoft.Network/publicIPAddresses/ingress", arm.ReadOnly, removals},
		{"other pool", clusterID + "/agentPools/app", arm.ReadOnly, ""},
		{"other group", subscription + "/resourceGroups/rg", arm.ReadOnly, ""},
		{"other resource", group + "/providers/Microsoft.Network/virtualNetworks/vnet", arm.ReadOnly, ""},
	} {
		for _, name := range strings.Fields(removals + " scale-out") {
			t.Run(c.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				tell(t, estate.Of("", apps(2)), func(s *story) {
					s.poll = leisurely
					s.lock(c.scope, c.level)
					change := map[string]ops.Change{"rotate": rotate, "delete": remove, "scale-in": scaleTo(1), "scale-out": scaleTo(3), "remove-node": s.removeNode()}[name]
					if !slices.Contains(strings.Fields(c.stops), name) {
						s.operator().Does(change)
						return
					}
					s.refuses(change, "lock", c.level+" lock keep-prod", "az lock delete --ids '"+c.scope)
					s.hide("/locks")
					s.finds(change, "lock", ops.Unknown)
					if run, err := s.operator().Try(change); err != nil || run.State == ops.RunDone || !strings.Contains(run.Err.Message, "locked") {
						s.Errorf("the forced change is %s: %v, %v", run.State, run.Err, err)
					}
				})
			})
		}
	}
}

func TestALockIsFoundInWhicheverListCanBeRead(t *testing.T) {
	tell(t, estate.Of("", apps(2)), func(s *story) {
		s.hide(subscription + "/providers/Microsoft.Authorization/locks")
		s.finds(rotate, "lock", ops.Unknown, "not fully checked")
		s.lock(group, arm.CanNotDelete)
		s.refuses(rotate, "lock", "on resource group rg-main", "Delete pool apps")
	})
}

func TestALockThatIsSetMidwayIsNamed(t *testing.T) {
	for _, scope := range []string{group, nodeGroup} {
		tell(t, estate.Of(web(4), apps(3)), func(s *story) {
			running := s.operator().Start(rotate).Reaches("Cordon")
			s.lock(scope, arm.CanNotDelete)
			running.Ends(ops.RunPaused, "CanNotDelete lock keep-prod", "az lock delete")
			s.refuses(resume, "lock", "Delete pool apps")
			s.refuses(rollback, "lock", "Delete pool appstmp")
			s.lock(subscription+"/resourceGroups/elsewhere", arm.CanNotDelete)
			s.operator().Does(resume)
			s.rotated()
		})
	}
}

func TestARollbackCanUncordonUnderALock(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)), func(s *story) {
		running := s.operator().Start(rotate).Reaches("Cordon")
		s.lock(group, arm.CanNotDelete)
		running.Ends(ops.RunPaused)
		s.operator().Start(with(rollback, func(c *ops.Change) { c.Accept = ops.Consents{"lock=apps"} })).Ends(ops.RunPaused, "keep-prod")
		kube, err := s.operator().Kube(s.Context(), s.operator().Cluster())
		if used := kube.UsageOf("apps"); err != nil || used.Pods < 4 || slices.ContainsFunc(kube.NodesOf("apps"), func(n *ops.Node) bool { return n.Cordoned }) {
			s.Errorf("apps has %+v: %v", used, err)
		}
	})
}

func TestALockThatWithholdsTheCredentialIsNamed(t *testing.T) {
	tell(t, estate.Of("", apps(2)), func(s *story) {
		s.lock(group, arm.ReadOnly)
		s.refuses(rotate, "kubernetes", "ReadOnly lock keep-prod on resource group rg-main")
	})
}

func (s *story) lacks(actions ...string) {
	s.Azure.Set(func(settings *arm.Settings) { settings.NotActions = actions })
}

func TestAChangeDoesNotStartWithoutTheRightsForEveryStep(t *testing.T) {
	surge := with(rotate, func(c *ops.Change) { c.Drain.Surge = 1 })
	for right, change := range map[string]ops.Change{
		onPools + "delete": rotate, onPools + "write": scaleTo(4), onPools + "deleteMachines/action": surge, onPools + "machines/read": remove,
		"Microsoft.Network/virtualNetworks/subnets/join/action": rotate,
	} {
		tell(t, estate.Of(web(6), estate.Pool("system", "D4s_v5", 2, estate.System, estate.InSubnet("nodes")), apps(3, estate.InSubnet("nodes"))), func(s *story) {
			s.lacks(right)
			s.refuses(change, "rights", right)
			s.hide("/permissions")
			s.finds(change, "rights", ops.Unknown)
			if run, err := s.operator().Try(change); err != nil || run.State == ops.RunDone || !strings.Contains(run.Err.Message, right) {
				s.Errorf("without %s, the forced change is %s: %v, %v", right, run.State, run.Err, err)
			}
		})
	}
}

func TestRightsThatAChangeDoesNotUseAreNotAskedFor(t *testing.T) {
	tell(t, estate.Of("", apps(2)), func(s *story) {
		s.lacks("*/delete", "*/deleteMachines/action", "Microsoft.Network/*/action")
		s.operator().Does(scaleTo(1))
		s.Azure.Set(func(settings *arm.Settings) {
			settings.Roles = []arm.Role{{Scope: clusterID + "/agentPools/apps", Actions: []string{onPools + "delete"}}}
		})
		s.refuses(rotate, "rights", "Delete temporary pool appstmp")
		show := s.hide("/agentPools/apps/providers/Microsoft.Authorization/permissions")
		s.finds(remove, "rights", ops.Unknown)
		show()
		s.operator().Does(remove)
	})
}

func TestSnapshotsAreHeldToLocksAndRights(t *testing.T) {
	tell(t, estate.Of("", apps(2)), func(s *story) {
		create, drop := ops.Change{Kind: ops.CreateSnapshot, Pool: "apps", Snapshot: "tested"}, ops.Change{Kind: ops.DeleteSnapshot, Snapshot: "tested"}
		s.lacks("*/snapshots/write")
		s.refuses(create, "rights", "snapshots/write on resource group rg-main")
		s.lacks()
		s.lock(group, arm.CanNotDelete)
		s.operator().Does(create)
		s.refuses(drop, "lock", "Delete snapshot tested")
		s.lock(clusterID, arm.ReadOnly)
		s.operator().Does(drop)
	})
}

func TestAResumeIsJudgedOnTheStepsThatRemain(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)), func(s *story) {
		lift := s.Inject(sim.Fault{Method: http.MethodPut, Path: "agentPools/apps", Skip: 3, Status: http.StatusBadRequest})
		s.operator().Start(rotate).Ends(ops.RunPaused)
		s.hasPools("apps", "system")
		lift()
		s.lacks(onPools + "delete")
		s.lock(group, arm.CanNotDelete)
		s.operator().Does(resume)
		s.rotated()
	})
}

func TestBypassingABudgetNeedsTheRightToDeletePods(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)), func(s *story) {
		s.cluster.Kube().Deny("delete", "pods")
		s.refuses(accepting(rotate, ops.CheckBypassBudget), "bypass-rights", "delete pods in default")
		s.operator().Does(rotate)
	})
}

func underPolicy(t *testing.T, policy arm.Policy, told func(*story)) {
	t.Helper()
	policy.Name, policy.Definition, policy.Sizes = "small-sizes", "allowed-skus", []string{newSize}
	settings := sim.Settings{Settings: arm.Settings{Policies: []arm.Policy{policy}}}
	tellUnder(t, settings, []estate.Cluster{estate.Of(web(6), apps(3, estate.Autoscaled(3, 5)))}, told)
}

func TestAPolicyThatDeniesTheSizeBlocksThePlan(t *testing.T) {
	for _, onScaleSets := range []bool{false, true} {
		underPolicy(t, arm.Policy{OnScaleSets: onScaleSets}, func(s *story) {
			s.refuses(rotate, "policy", `"small-sizes" (definition "allowed-skus")`, newSize)
			s.operator().Start(accepting(rotate, "policy")).Ends(ops.RunFailed, "small-sizes", "allowed-skus")
			s.rolledBack()
			s.operator().Does(with(rotate, func(c *ops.Change) { c.Edits = props.Edits{props.Set(props.VMSize, "Standard_E4s_v5")} }))
		})
	}
}

func TestAPolicyThatIsNotEnforcedIsNotEvaluated(t *testing.T) {
	underPolicy(t, arm.Policy{DoNotEnforce: true}, func(s *story) {
		s.operator().Does(rotate)
		if calls := s.Calls(http.MethodPost, "checkPolicyRestrictions"); len(calls) > 0 {
			s.Errorf("Azure Policy was asked %d times", len(calls))
		}
	})
}

func TestAPoolIsFreeAgainIfAzureRefusesTheFirstNewPool(t *testing.T) {
	for code, status := range map[string]int{"RequestDisallowedByPolicy": 403, "AuthorizationFailed": 403, "InvalidParameter": 400, "QuotaExceeded": 409} {
		for _, change := range []ops.Change{rotate, with(rotate, func(c *ops.Change) { c.NewName, c.Drain.None = "appstmp", true })} {
			tell(t, estate.Of(web(6), apps(3, estate.Autoscaled(3, 5))), func(s *story) {
				s.Inject(sim.Fault{Method: http.MethodPut, Path: "appstmp", Status: status, Code: code})
				run := s.operator().Start(change).Ends(ops.RunFailed, code, "Nothing was created")
				s.offers(run)
				if create, withdraw := run.Steps[1], run.Steps[2]; create.State != ops.RunFailed || withdraw.State != ops.RunDone {
					s.Errorf("the creation is %s, and %q is %s", create.State, withdraw.Title, withdraw.State)
				}
				s.rolledBack()
				if run.Err.Kind != errs.Remote || run.CanRollBack || len(s.cluster.Kube().Leases()) > 0 {
					s.Errorf("the run ended as %+v, with the Leases %v", run, s.cluster.Kube().Leases())
				}
			})
		}
	}
}

func TestARotationPausesIfTheClaimCannotBeUndoneOrPodsHaveMoved(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)), func(s *story) {
		lift := s.Inject(sim.Fault{Method: http.MethodPut, Path: "agentPools/apps", Skip: 1, Status: http.StatusBadRequest})
		s.operator().Start(rotate).Ends(ops.RunPaused, "tags could not be removed")
		lift()
		lift = s.Inject(sim.Fault{Method: http.MethodPut, Path: "appstmp", Status: http.StatusBadRequest})
		s.operator().Start(resume).Ends(ops.RunFailed, "Nothing was created")
		s.rolledBack()
		lift()
		s.Inject(sim.Fault{Method: http.MethodPut, Path: "agentPools/apps", Skip: 2, Times: 1, Status: http.StatusBadRequest})
		s.operator().Start(rotate).Ends(ops.RunPaused, "its pods are on appstmp")
	})
}
