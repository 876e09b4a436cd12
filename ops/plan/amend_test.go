package plan_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestOneItemIsEditedAndTheOthersStay(t *testing.T) {
	apps := estate.Pool("apps", "D4s_v5", 2, estate.Tainted("a=1:PreferNoSchedule", "a=1:NoSchedule", "ab=2:NoSchedule"), estate.Props{
		"nodeLabels": estate.Props{"team": "shop", "tier": "web", "Tier": "kept"}, "tags": estate.Props{"Owner": "x", "cost centre": "a,b", "old": "1"},
	})
	story(t, "labels, tags and taints at once", ample, pools(apps), func(o operator) {
		change := ask(ops.Update, "apps", "add-labels=zone=a", "add-labels=team=search", "remove-labels=tier", "add-tags=owner=y", "remove-tags=OLD",
			"remove-node-taints=a", "add-node-taints=ab=3:NoSchedule,ab=3:PreferNoSchedule")
		p := o.plan(change)
		o.says(p.Change.Command(), "--add-labels zone=a,team=search --remove-labels tier")
		o.apply(p)
		o.has("apps", `nodeLabels={"Tier":"kept","team":"search","zone":"a"}`, `tags={"cost centre":"a,b","owner":"y"}`, `nodeTaints=["ab=3:NoSchedule","ab=3:PreferNoSchedule"]`)
		o.nothingToDo(change)
		o.do(p.WayBack.Change)
		o.has("apps", "nodeLabels.tier=web", "tags.Owner=x", "nodeTaints.#=3")
	})
	story(t, "one effect of a taint, and a key that is not there", ample, pools(apps), func(o operator) {
		p := o.plan(ask(ops.Update, "apps", "remove-node-taints=a:noschedule", "remove-labels=teem"))
		o.notes(p, `no "teem" to remove`)
		o.apply(p)
		o.has("apps", `nodeTaints=["a=1:PreferNoSchedule","ab=2:NoSchedule"]`, "nodeLabels.team=shop")
	})
	story(t, "only keys that are not there", ample, pools(apps, estate.Pool("bare", "D4s_v5", 1)), func(o operator) {
		change := ask(ops.Update, "apps", "remove-tags=taem,x", "remove-labels=teem", "remove-node-taints=b")
		o.nothingToDo(change)
		o.notes(o.plan(change), `Tags: apps has no "taem" or "x" to remove. It has "Owner", "cost centre", "old".`, `"teem" to remove. It has "Tier", "team", "tier".`,
			`"b" to remove. It has "a:NoSchedule", "a:PreferNoSchedule", "ab:NoSchedule".`, "Nothing to do: apps stays as it is.")
		o.notes(o.plan(ask(ops.Update, "bare", "remove-tags=team")), "It has none.")
	})
	story(t, "a colleague's label is never undone", ample, pools(apps), func(o operator) {
		p := o.plan(ask(ops.Update, "apps", "add-labels=zone=a"))
		o.cluster.Change("apps", estate.Labelled("theirs", "1"))
		o.wait(time.Minute)
		_, err := o.engine.Apply(o.Context(), approval.Of(p, ""))
		stale, is := errors.AsType[*approval.Stale](err)
		if !is {
			o.Fatal(err)
		}
		o.apply(stale.Fresh)
		o.has("apps", `nodeLabels={"theirs":"1","zone":"a"}`)
	})
	story(t, "the rules and checks of a whole set hold", ample, estate.Of(manifest.Deployment("web", 2, manifest.Selects("team", "shop"), manifest.Tolerates("a"), manifest.Tolerates("ab")), apps), func(o operator) {
		o.finding(o.plan(ask(ops.Update, "apps", "remove-labels=team")), "stranded-pods", ops.Warning, "default/web")
		o.invalid(ask(ops.Update, "apps", "add-labels=kubernetes.io/role=x"), "reserved")
		o.invalid(ask(ops.Update, "apps", "labels=a=b", "add-labels=c=d"), "replaces the whole set")
		var many []string
		for i := range 48 {
			many = append(many, fmt.Sprint("k", i, "=v"))
		}
		o.invalid(ask(ops.Update, "apps", "add-tags="+strings.Join(many, ",")), "51 tags")
	})
}
