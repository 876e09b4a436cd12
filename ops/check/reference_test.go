package check

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
)

func matchesPage(t *testing.T, name, want string) {
	t.Helper()
	path := "../../docs/" + name
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != want {
		t.Errorf("docs/%s is out of date (%v): run `make docs`", name, err)
	}
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func sourcesOf(c check) string {
	names := seq.Map(slices.Concat(c.needs, c.alsoReads), func(s facts.AnySource) string { return s.Info().Name })
	return strings.Join(append([]string{"cluster"}, names...), ", ")
}

const checksIntro = `# Checks

<!-- Generated from ops/check by "make docs". -->

akspool runs the relevant checks every time it plans a change. A check that does not pass reports a *finding*, which names
the object, gives the figures and suggests a fix. Each finding has one of three severities.

| severity | meaning |
| --- | --- |
| blocker | The plan is not applied, and the command exits with code 3. |
| warning | The plan can be applied. |
| unknown | The check's data could not be read. The check has not passed, but it does not block the plan. |

You can override a blocker that is based on a prediction by giving a consent, ´--accept CHECK=OBJECT´, for each of its
objects. The finding then stays in the plan, marked ´accepted´. In JSON it is a warning with ´"accepted": true´. ´--yes´ never
overrides a blocker. A value that Azure always refuses is an error, not a finding, and the command exits with code 2.
[Fields](fields.md#rules) lists those rules.

´´´sh
akspool rotate CLUSTER apps --node-vm-size Standard_D8pds_v5 --accept architecture=apps --dry-run
´´´

An object is a workload (´NAMESPACE/NAME´), a pod that has no controller, a node, or the pool. In JSON, a finding's
´objects´ lists all its objects, and ´accept´ lists the consents that are still missing. A warning has ´accept´ if the run
may pause to ask for that consent.

A consent without an object covers every object, including those that appear during the run. The plan then has a ´consent´
warning that lists what it covers at present. A [saved plan](saved-plans.md#consents) keeps only those objects. The plan also warns
of a consent that matches nothing, which is usually a typo.

In an upgrade, or a scale-in without ´--drain´, Azure evicts the pods, so ´bare-pod´, ´local-data´ and ´do-not-evict´ only
warn. If one of them finds a new object when the plan is applied, akspool writes nothing and shows the new plan.

Quota, addresses, ports and limits are checked at the peak of the change. In a rotation that keeps the pool's name, the peak
is while the temporary pool exists together with the original or the final pool. An offered alternative passes all four checks.
A [rollout](rollouts.md#read-the-preview) runs the checks for each pool, and also judges the quota and the addresses that its pools
share. Its findings about [windows](rollouts.md#windows) have the name ´window´.

A check that counts something gives its figures, such as the quota that stays free at the peak. The text of a plan lists them
under "Figures", and JSON in ´figures´. On the plan screen, one line counts the passed checks, and ´p´ shows what each has verified.
If one error keeps several checks from running, the text and the screen give it once. JSON has a finding for each check.

## Impact

A plan lists each workload that has to move, worst first, with its replicas, its evictions and its disruption budget. A rotation that
keeps the name evicts each pod twice. If Azure picks the nodes, each line shows the worst case for that workload.
With ´--no-drain´, akspool does not read Kubernetes, so the list is empty and a note says so. JSON has ´impactUnknown´ whenever
pods have to move and Kubernetes was not read.

| effect | when |
| --- | --- |
| ´data-lost´ | A pod keeps data in a volume that is deleted with the pod. |
| ´down´ | A pod has no controller, runs only once, or is the only Ready one. Or no pod fits elsewhere, or all are evicted at once. |
| ´reduced´ | Other Ready pods keep serving while a pod moves. |
| ´none´ | No Ready pod is evicted, or the pod only serves its own node. |

akspool estimates 45 seconds for each round of a drain. There is one round per batch, or more if a budget needs more: the
number of its pods on the nodes, divided by the evictions that it allows at once. With ´--batch auto´, a quarter of the pods of
a workload without a budget may be down at once. The plan offers ´--batch auto´ if that saves more than ten minutes.
`

func TestChecksReference(t *testing.T) {
	page := strings.ReplaceAll(checksIntro, "´", "`")
	var documented []ops.Check
	for _, part := range []struct {
		title  string
		checks []check
	}{{"The change", changeChecks}, {"An undo", undoChecks}, {"The outcome", outcomeChecks}, {"Azure", azureChecks}, {"Workloads", workloadChecks}} {
		page += "\n## " + part.title + "\n\n" + row("check", "what it checks", "reads", "what it cannot know") + row("---", "---", "---", "---")
		for _, c := range part.checks {
			if c.about == "" || c.cannotKnow == "" || slices.Contains(documented, c.name) {
				t.Errorf("check %s is undocumented or declared twice", c.name)
			}
			documented = append(documented, c.name)
			page += row(code(string(c.name)), c.about, sourcesOf(c), c.cannotKnow)
		}
	}
	var running []string
	for _, name := range Names() {
		if !slices.Contains(documented, name) {
			running = append(running, code(string(name)))
		}
	}
	page += fmt.Sprintf("\n`--no-drain` skips the workload checks. `--accept` also takes these [consents](draining.md#consent), which apply\n"+
		"while a drain is running: %s.\n", strings.Join(running, ", "))
	matchesPage(t, "checks.md", page)
}

const fieldsIntro = `# Pool fields

<!-- Generated from the field table in ops/props/fields.go by "make docs". -->

These flags set the properties of a pool, and the UI's forms have the same fields. ´add´ takes all of them, and the column
"change" says how each can be changed later. Choices and VM sizes are accepted in any letter case.
For a list, use commas or repeat the flag; put an item that contains a comma in double quotes. An empty
value clears a list, and sets any other field to Azure's default.

´´´sh
akspool update CLUSTER apps --labels tier=web,team=shop --tags '"owners=red,blue"' --node-taints ""
´´´

To change an *in place* field, use ´update´, ´scale´ or ´autoscale´. ´update´ also changes those that
[*reimage the nodes*](upgrades.md#settings-that-reimage-the-nodes), except the version, for which there is ´upgrade´. ´rotate´
can change any field but those that make another [kind of pool](pools.md). The sizes of a VirtualMachines pool are changed with
´scale-profiles´. ´rollout update´ and ´rollout rotate´ take the same flags for [many pools](rollouts.md), and [´undo´](undo.md) takes
them to override a value that it would restore.

´--labels´, ´--tags´ and ´--node-taints´ replace the whole set, and the plan warns of each entry that is lost.
To change some items and keep the others, ´update´ has
´--add-labels´ and ´--remove-labels´, and the same for the other two. The ´--remove´ flags take keys. A taint's key removes it with
every effect, and ´KEY:EFFECT´ only with that one. A key that the pool does not have is noted in the plan, and is no error.

´´´sh
akspool update CLUSTER apps --add-labels tier=api --remove-tags owner --remove-node-taints dedicated
´´´

A JSON object or a message of the day can be given as it is or, as with az, as the name of a file.
`

const fieldsOutro = `
A rotation also copies the properties that are not listed here, except those that exist only in preview APIs: the stable API
does not show them.

## What a new pool starts from

| operation | starts from |
| --- | --- |
| ´add´ | 3 Linux nodes in mode User, with the VM size and subnets of the System pool that is first by name. With an autoscaler, the count is its minimum. A Gateway pool gets no more nodes than its prefix has addresses. |
| ´add --like POOL´ | All settings of that pool. A VirtualMachines pool is copied with its scale profiles. If you give a size, a count, a range, zones, a priority, an OS type or a pool snapshot, the copy is a scale set instead. |
| ´rotate´ | All settings of the pool, and its current count. If the new nodes are smaller or take fewer pods, the count rises to what the pods need (without Kubernetes, to the same capacity), and the autoscaler's maximum to the same capacity. |

## Rules

akspool refuses a change that breaks one of these rules. It writes nothing and exits with code 2.
A rule that a pool already breaks does not stop other changes to it.

- A name starts with a lower-case letter and has only lower-case letters and digits: at most 12, or 6 on Windows.
- The autoscaler needs both bounds, with the minimum not above the maximum.
- A cluster must have a System pool. That runs Linux, is not spot, has at least 1 node and room for 30 pods, and takes only the
  ´CriticalAddonsOnly´ taint and ´PreferNoSchedule´ ones.
- A Windows pool needs a cluster with a Windows profile. ´Windows2025´ needs the FIPS image.
- Only a spot pool has an eviction policy and a price, and it has no max surge or max unavailable.
- The max surge and the max unavailable are not both 0, and a System pool has no max unavailable above 0.
- A VirtualMachines pool has 1 to 5 sizes, either all or none of the N family. It is not a Windows or spot pool, and has no
  zones or pool snapshot.
- A Gateway pool has no autoscaler, Windows or pod subnet. No pool becomes a Gateway pool or stops being one.
- A node with an ephemeral OS disk cannot be deallocated.
- All subnets are in one virtual network.
- The label ´agentpool´ is reserved, and so are those under ´kubernetes.azure.com´, ´kubernetes.io´ and ´k8s.io´ other than
  ´node.kubernetes.io´ and ´kubelet.kubernetes.io´. So are tags that start with ´aks-managed´ or ´akspool-rotation-´.
- ´upgrade´ does not take an older version.
`

func TestFieldsReference(t *testing.T) {
	settable := row("flag", "meaning", "change", "ARM property", "Terraform") + row("---", "---", "---", "---", "---")
	shown := row("field", "meaning", "ARM property", "Terraform") + row("---", "---", "---", "---")
	for _, f := range props.Fields {
		if f.Flag == "" {
			shown += row(f.Label, f.Help, code(f.Path), code(f.Terraform))
			continue
		}
		help := f.Help
		if len(f.Choices) > 0 {
			help += ": " + strings.Join(f.Choices, ", ")
		}
		settable += row(code("--"+f.Flag), cmp.Or(help, f.Label), string(f.Effect), code(f.Path), code(f.Terraform))
	}
	page := fieldsIntro + "\n" + settable + "\n## Shown and carried over\n\n" + shown + fieldsOutro
	matchesPage(t, "fields.md", strings.ReplaceAll(page, "´", "`"))
}
