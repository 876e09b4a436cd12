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

Every plan runs the checks that concern its change. A finding names the object, shows the arithmetic and gives the fix.

| severity | meaning |
| --- | --- |
| blocker | The plan is not applied, and the command exits 3. |
| warning | The plan can be applied. |
| unknown | The check's data could not be read. It has not passed, and it stops nothing. |

A blocker that rests on a prediction gives way once each of its objects has a consent, ´--accept CHECK=OBJECT´, and stays
in the plan as a warning. ´--yes´ never overrides one. A value that Azure always refuses is no finding but an error, with
exit 2: see [fields.md](fields.md).

´´´sh
akspool rotate CLUSTER apps --node-vm-size Standard_D8pds_v5 --accept architecture=apps --accept local-data=shop/carts --dry-run
´´´

An object is a workload as ´NAMESPACE/NAME´, a pod if it has no controller, a node, or else the pool. In JSON, a finding's
´objects´ lists them all, and ´accept´ the consents that are still missing. A warning has ´accept´ if the run may pause for it.

A consent without an object covers every object, also those that turn up during the run. The plan then has a ´consent´
warning with what it covers now. It has one too for a consent that matches nothing, which is most likely a typo.

Where Azure evicts, in a plain scale-in or an upgrade, ´bare-pod´, ´local-data´ and ´do-not-evict´ only warn. If one of
them has a new object by the time that the plan is applied, nothing is written and the new plan is shown.

Quota, addresses, ports and limits are judged at the peak. For a rotation that keeps the name, that can be the
temporary pool beside the original, or beside the final one. Where an offer is made, it fits all four.

## Impact

A plan lists each workload that has to move, worst first, with its replicas and its evictions in all. A rotation that
keeps the name evicts each pod twice. Where Azure picks the nodes, each line shows the worst pick for that workload.
Under ´--no-drain´ Kubernetes is not read, so the list is empty and a note says so.

| effect | when |
| --- | --- |
| ´data-lost´ | A pod keeps data in a volume that ends with it. |
| ´down´ | A pod has no controller or runs once, it is the only Ready one, none has anywhere to go, or all are taken at once. |
| ´reduced´ | Other Ready pods serve while it moves. |
| ´none´ | No Ready pod is taken away, or the pod only serves its own node. |

A drain is estimated at 45 seconds a round. The rounds are its batches, or more if a budget needs more: its pods on the
nodes, divided by what it allows at once. Under ´--batch auto´ a workload without a budget may have a quarter of its pods
down. The plan offers ´--batch auto´ if that saves more than ten minutes.
`

func TestChecksReference(t *testing.T) {
	page := strings.ReplaceAll(checksIntro, "´", "`")
	var documented []ops.Check
	for _, part := range []struct {
		title  string
		checks []check
	}{{"The change", changeChecks}, {"Azure", azureChecks}, {"Workloads", workloadChecks}} {
		page += "\n## " + part.title + "\n\n" + row("check", "what it makes sure of", "reads", "what it cannot know") + row("---", "---", "---", "---")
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
	page += fmt.Sprintf("\n`--no-drain` skips the workload checks. `--accept` also takes %s,\n"+
		"which govern a running drain: see [draining.md](draining.md#consent).\n", strings.Join(running, ", "))
	matchesPage(t, "checks.md", page)
}

const fieldsIntro = `# Pool fields

<!-- Generated from the field table in ops/props/fields.go by "make docs". -->

´add´, ´update´ and ´rotate´ take these flags, and the forms have the same fields. Choices and VM sizes are accepted in
any letter case. A list is comma-separated or a repeated flag; an item that holds a comma goes in double quotes. An empty
value clears a list, and leaves anything else to Azure's default.

´´´sh
akspool update CLUSTER apps --labels tier=web,team=shop --tags '"owners=red,blue"' --node-taints ""
´´´

A field that changes *in place* goes to ´update´, ´scale´ or ´autoscale´. One that *reimages the nodes* goes to ´upgrade´.
´rotate´ takes them all.
`

const fieldsOutro = `
Properties that are not listed here are carried over too. Those that exist only in preview APIs are not: the stable API
does not show them.

## What a new pool starts from

| operation | starts from |
| --- | --- |
| ´add´ | 3 Linux nodes in mode User, with the VM size and subnets of the System pool that is first by name. With an autoscaler, the count is its minimum. |
| ´add --like POOL´ | All of that pool. A VirtualMachines pool gives a scale set of its first size. |
| ´rotate´ | All of the pool, at its live count. If the new nodes are smaller, the count rises to what the pods need (without Kubernetes, to the same capacity), and the autoscaler's maximum to the same capacity. |

## Rules

These are refused before any write, with exit 2. A rule that a pool already breaks does not stop other changes to it.

- A name is a lower-case letter and then lower-case letters and digits: 12 in all, or 6 on Windows.
- The autoscaler needs a scale set and both bounds, with the minimum not above the maximum.
- A cluster keeps a System pool. It runs Linux, is not spot, has at least 1 node and room for 30 pods, and takes only the
  ´CriticalAddonsOnly´ taint and ´PreferNoSchedule´ ones.
- A Windows pool needs a cluster with a Windows profile. ´Windows2025´ needs the FIPS image.
- Only a spot pool has an eviction policy and a price, and it has no max surge. Its spot label and taint are kept.
- A node with an ephemeral OS disk cannot be deallocated.
- All subnets are in one virtual network.
- The label ´agentpool´ is reserved, and so are those under ´kubernetes.azure.com´, ´kubernetes.io´ and ´k8s.io´ other than
  ´node.kubernetes.io´ and ´kubelet.kubernetes.io´. So are tags that start with ´aks-managed´ or ´akspool-rotation-´.
- A pool is never downgraded in place.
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
