package saved

import (
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// meanwhile is something that happens between saving a change and applying it.
type meanwhile struct {
	saving
	happens func(*story)
	says    []string
}

func edit(properties estate.Props) func(*story) { return func(s *story) { s.edits(properties) } }
func doing(change ops.Change) func(*story)      { return func(s *story) { s.does(change) } }
func forcing(properties estate.Props) func(*story) {
	return func(s *story) { s.forces(properties) }
}
func pausing(change ops.Change, at string) func(*story) {
	return func(s *story) { s.pauses(change, at) }
}

// future is a property that akspool has no field for.
var future = estate.Props{"future": estate.Props{"on": true, "key": "text", "a.b": []any{estate.Props{"z": 1, "y": "x"}}}}

func each(t *testing.T, cases []meanwhile, then func(*story, rollout.Plan, []string)) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.tell(t, func(s *story, file rollout.Plan) {
				c.happens(s)
				then(s, file, c.says)
			})
		})
	}
}

func TestAPoolThatHasChangedIsStale(t *testing.T) {
	owned := estate.Props{"tags": estate.Props{"team": "search"}}
	each(t, []meanwhile{
		{saving{name: "two fields", change: rotate}, edit(owned.With(estate.Props{"count": 5})), []string{`count was "3" and is now "5"`, `tags was "team=shop" and is now "team=search"`}},
		{saving{name: "a property without a field", pool: apps(future), change: rotate}, edit(estate.Props{"future": estate.Props{"on": false, "key": "new"}}),
			[]string{`future.key was "[hidden:`, `future.on was "true" and is now "false"`}},
		{saving{name: "such a property beside a field", change: of(ops.Delete)}, forcing(estate.Props{"upgradeSettings": estate.Props{"later": 2}}), []string{`upgradeSettings.later was "" and is now "2"`}},
		{saving{name: "a rotation that copies such a property", change: rotate}, func(s *story) { s.edits(future); rotating(s) }, []string{`future.on "true" instead of ""`}},
		{saving{name: "another count", change: scale}, edit(estate.Props{"count": 5}), []string{`count was "3" and is now "5"`}},
		{saving{name: "a part of one write", change: of(ops.Update, label, props.Set(props.MaxSurge, "2"))}, doing(of(ops.Update, label)), []string{"nodeLabels"}},
		{saving{name: "a scale after the end", pool: apps(scaling), change: with(scale, autoscalerOff)},
			doing(with(of(ops.Scale, props.Set(props.Count, 6)), autoscalerOff)), []string{`count was "3" and is now "6"`}},
		{saving{name: "a deleted pool", change: scale}, doing(of(ops.Delete)), []string{"no longer exists"}},
		{saving{name: "another pool of the new name", change: with(rotate, func(c *ops.Change) { c.NewName = "extra" })}, doing(add), []string{"another pool extra"}},
		{saving{name: "another pool of the added name", change: add}, doing(with(add, func(c *ops.Change) { c.Edits = nil })), []string{`count "3" instead of "1"`}},
		{saving{name: "a pool that was made again", change: of(ops.Delete)}, doing(of(ops.Rotate)), []string{"another pool of that name"}},
		{saving{name: "a node that was made again", change: replace, nodes: 1}, doing(of(ops.Rotate)), []string{"created anew"}},
		{saving{name: "the removal of another node", change: of(ops.RemoveNodes), nodes: 1},
			func(s *story) { s.does(ops.Change{Kind: ops.RemoveNodes, Nodes: s.nodes(2)[1:]}) }, []string{"had 3 nodes and now has 2"}},
		{saving{name: "a rotation to another size", change: rotate}, pausing(of(ops.Rotate, props.Set(props.VMSize, "Standard_E4s_v5")), "evicted"),
			[]string{`vmSize "Standard_E4s_v5" instead of "Standard_D8s_v5"`}},
		{saving{name: "a rotation that does more", change: rotate}, pausing(of(ops.Rotate, rotate.Edits[0], label), "Drain appstmp"), []string{"nodeLabels"}},
		{saving{name: "a rotation that does not drain", change: rotate}, pausing(with(rotate, noDrain), "Create"), []string{"drains in another way"}},
		{saving{name: "a rotation in the way of a scale", change: scale}, rotating, []string{"unfinished rotation"}},
		{saving{name: "a rollback", change: rotate}, func(s *story) { rotating(s); s.pauses(of(ops.Rollback), "Drain appstmp") }, []string{"rolling back"}},
		{saving{name: "a rollback in the way of a resume", before: rotating, change: of(ops.Resume)}, pausing(of(ops.Rollback), "Drain appstmp"), []string{"turned round"}},
		{saving{name: "a rotation that was finished, not rolled back", before: rotating, change: of(ops.Rollback)}, doing(of(ops.Resume)), []string{"ended in another way"}},
		{saving{name: "a later operation than the one to abort", before: func(s *story) { s.cluster.Change("apps", estate.Props{"count": 4}) }, change: of(ops.Abort)},
			func(s *story) { time.Sleep(time.Hour); s.cluster.Change("apps", estate.Props{"count": 5}) }, []string{"count"}},
		{saving{name: "a failure of more than the change", change: scale}, func(s *story) { s.breaks(owned.With(estate.Props{"count": 4})) }, []string{"Failed", "team=search"}},
	}, func(s *story, file rollout.Plan, says []string) {
		s.stands(file, rollout.Stale, says...)
		s.refuses(file, says...)
	})
}

func TestANewPoolCopiesOnlyThePropertiesThatThePlanSaw(t *testing.T) {
	saving{pool: apps(future), change: add}.tell(t, func(s *story, file rollout.Plan) {
		s.edits(estate.Props{"future": estate.Props{"on": false}})
		s.refuses(file, `future.on "false" instead of "true"`)
		s.edits(future)
		s.applies(file)
	})
}

func TestWhatMovesByItselfMakesNothingStale(t *testing.T) {
	grows := func(s *story) {
		s.Azure.Set(func(a *arm.Settings) { a.Readings.AutoscalerChangesETag = true })
		if err := s.cluster.Grow("apps", 1); err != nil {
			s.Fatal(err)
		}
		time.Sleep(5 * time.Minute)
	}
	each(t, []meanwhile{
		{saving: saving{name: "the ETag", change: scale}, happens: edit(nil)},
		{saving: saving{name: "empty properties", pool: apps(future), change: rotate}, happens: edit(estate.Props{"none": []any{}, "profile": estate.Props{"id": ""}})},
		{saving: saving{name: "the autoscaler's count", pool: apps(scaling), change: rotate}, happens: grows},
		{saving: saving{name: "the count of a pool that is rotated as it is", pool: apps(scaling), change: of(ops.Rotate)}, happens: grows},
		{saving: saving{name: "the count before the autoscaler is off", pool: apps(scaling), change: with(of(ops.Scale, props.Set(props.Count, 6)), autoscalerOff)}, happens: grows},
		{saving: saving{name: "the node image", pool: apps(outdated), change: of(ops.Update, props.Set(props.OSSKU, "AzureLinux"))}, happens: doing(of(ops.Upgrade))},
		{saving: saving{name: "a rotation that was rolled back", change: of(ops.Rotate)}, happens: func(s *story) { rotating(s); s.does(of(ops.Rollback)) }},
	}, func(s *story, file rollout.Plan, _ []string) {
		s.stands(file, rollout.Waiting)
		s.applies(file)
		s.isFinished(file)
	})
}

func TestTheSameChangeByOthersIsDoneAndStaysSo(t *testing.T) {
	amend := with(of(ops.Update), func(c *ops.Change) { c.Amendments = props.Amendments{{Path: props.Tags.Path, Add: []string{"cost=7"}}} })
	each(t, []meanwhile{
		{saving: saving{name: "a scale", change: scale}, happens: edit(estate.Props{"count": 4})},
		{saving: saving{name: "a rotation", change: rotate}, happens: doing(with(rotate, func(c *ops.Change) { c.TempName = "other" }))},
		{saving: saving{name: "a rotation without a field", change: of(ops.Rotate)}, happens: doing(of(ops.Rotate))},
		{saving: saving{name: "a tag among later ones", change: amend}, happens: edit(estate.Props{"tags": estate.Props{"team": "shop", "cost": "7", "later": "yes"}})},
		{saving: saving{name: "a version spelled in full", pool: apps(outdated), change: upgrade}, happens: edit(estate.Props{"orchestratorVersion": "1.33.5"})},
		{saving: saving{name: "an image that a later one has followed", pool: apps(outdated), change: of(ops.Upgrade)}, happens: func(s *story) {
			s.forces(estate.Props{"nodeImageVersion": "AKSUbuntu-2204gen2containerd-209901.05.0"})
		}},
	}, func(s *story, file rollout.Plan, _ []string) {
		s.isFinished(file)
		s.edits(estate.Tainted("later=yes:PreferNoSchedule"))
		s.isFinished(file)
	})
}

func (s *story) forces(properties estate.Props) {
	if err := s.cluster.Force("apps", properties.JSON()); err != nil {
		s.Fatal(err)
	}
}

func TestARotationThatLeavesNoTraceIsNotGuessedAt(t *testing.T) {
	saving{change: with(of(ops.Rotate), noDrain)}.tell(t, func(s *story, file rollout.Plan) {
		s.applies(file)
		s.refuses(file, "may have been rotated already")
	})
}

func TestARotationToSmallerNodesEndsAtTheCountThatWasShown(t *testing.T) {
	workers := func(replicas int) string {
		return manifest.Deployment("workers", replicas, manifest.Requests("1", "1Gi"))
	}
	tell(t, estate.Of(workers(6), apps()), func(s *story) {
		file := s.save(of(ops.Rotate, props.Set(props.VMSize, "Standard_D2s_v5")))
		s.cluster.Apply(workers(2))
		time.Sleep(time.Minute)
		s.applies(file)
		s.shows("apps", "count", "6")
	})
}

func TestAPlanWithoutStepsNeverWrites(t *testing.T) {
	tell(t, estate.Of(web, apps()), func(s *story) {
		file := s.save(of(ops.Scale, props.Set(props.Count, 3)))
		s.edits(estate.Labelled("tier", "web"))
		s.isFinished(file)
		s.edits(estate.Props{"count": 4})
		s.refuses(file, `count was "3" and is now "4"`)
	})
}

func TestAClusterThatIsGoneIsStaleAndOneThatCannotBeReadIsUnknown(t *testing.T) {
	clusters := []estate.Cluster{estate.Of("", apps()), estate.Of("", apps()).Named("other", "closed")}
	tellOf(t, clusters, func(s *story) {
		member := s.save(scale).Members[0]
		closed, gone := member, member
		closed.Shown.Change.Cluster.Group, closed.Shown.Change.Cluster.Name, gone.Shown.Change.Cluster.Name = "other", "closed", "gone"
		s.Inject(sim.Fault{Path: "/closed", Status: 403, Code: "AuthorizationFailed"})
		found, err := s.operator().Status(s.Context(), []rollout.Member{closed, gone, member})
		if err == nil {
			s.Fatal("there is no error")
		}
		s.says(err.Error(), []string{"closed/apps is unknown"})
		for i, want := range []rollout.State{rollout.Unknown, rollout.Stale, rollout.Waiting} {
			if found[i].State != want {
				s.Errorf("%s is %s, not %s", found[i].Target, found[i].State, want)
			}
		}
	})
}

func TestABugInOneClustersJudgementLeavesItUnknown(t *testing.T) {
	tell(t, estate.Of("", apps()), func(s *story) {
		broken := s.save(scale).Members[0]
		broken.Shown.Change.Kind = "no such operation"
		if found, err := s.operator().Status(s.Context(), []rollout.Member{broken}); !errs.Is(err, errs.Bug) || found[0].State != rollout.Unknown {
			s.Errorf("it is %s: %v", found[0].State, err)
		}
	})
}

func TestAHarmThatAppearsLaterHasNoConsent(t *testing.T) {
	onApps := manifest.Selects("kubernetes.azure.com/agentpool", "apps")
	tell(t, estate.Of(manifest.Pod("debug", onApps), apps(), spare), func(s *story) {
		file := s.save(with(of(ops.Delete), func(c *ops.Change) { c.Accept = ops.Consents{ops.CheckBarePod.ForAll()} }))
		if f, found := seq.Find(file.Members[0].Shown.Findings, func(f ops.Finding) bool { return f.Check == "consent" }); found {
			s.Errorf("the file says: %s", f.Message)
		}
		s.cluster.Apply(manifest.Pod("later", onApps))
		time.Sleep(time.Minute)
		s.refuses(file, "bare-pod=default/later")
		file.Members[0].Shown.Change.Accept = ops.Consents{ops.CheckBarePod.ForAll()}
		s.refuses(file, "names no object")
	})
}
