// Package export translates a plan into az and kubectl commands, or into Terraform configuration.
package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

type script struct {
	plan  ops.Plan
	lines []string
	// autoscaled follows each pool through the steps, as az has one flag to switch on and another to move the bounds.
	autoscaled map[string]bool
	usesKube   bool
}

// Az is the plan as az and kubectl commands for a POSIX shell.
func Az(p ops.Plan) string {
	s := &script{plan: p, autoscaled: map[string]bool{}}
	if in := p.Intent; in != nil {
		s.autoscaled[in.Pool], s.autoscaled[in.Via] = in.Will.Autoscaler.On, in.Will.Autoscaler.On
	}
	if p.From != nil {
		s.autoscaled[p.From.Name] = p.From.Autoscaler.On
	}
	for _, step := range p.Steps {
		at := len(s.lines)
		if s.step(step); len(s.lines) > at {
			s.lines = slices.Insert(s.lines, at, comment("%s", s.title(step)))
		}
	}
	head := heading(p)
	if len(s.lines) == 0 {
		return strings.Join(append(head, comment("There is nothing to run.")), "\n") + "\n"
	}
	if s.usesKube {
		if p.Intent != nil {
			head = append(head, comment("Unlike akspool, these commands do not wait for workloads to recover, and cannot be resumed."))
		}
		id := p.Change.Cluster
		s.lines = append([]string{
			comment("Use a separate kubeconfig, so that kubectl reaches only this cluster"),
			`KUBECONFIG=$(mktemp); export KUBECONFIG; trap 'rm -f "$KUBECONFIG"' EXIT`,
			quote("az", "aks", "get-credentials", "--subscription", id.Subscription, "--resource-group", id.Group, "--name", id.Name) + ` --file "$KUBECONFIG"`,
		}, s.lines...)
	}
	// The subshell stops at the first failure without closing the terminal that it is pasted into.
	return strings.Join(slices.Concat(head, []string{"(", "set -eu"}, s.lines, []string{")"}), "\n") + "\n"
}

// title omits any mention of a new intent's tags, because the script never writes them.
func (s *script) title(step ops.Step) string {
	if step.Kind == ops.Hold {
		return "Ask before " + step.Pool + " is deleted"
	}
	if in := s.plan.Intent; in == nil || in.ID != "" {
		return step.Title
	}
	return strings.NewReplacer(", noting its range in the pool's tags", "", " and remove the rotation's tags", "", ": remove the rotation's tags", "").Replace(step.Title)
}

func heading(p ops.Plan) []string {
	lines := []string{comment("%s in %s", p.Title, p.Change.Cluster.Short())}
	for _, f := range p.Blockers() {
		lines = append(lines, comment("BLOCKED (%s): %s", f.Check, f.Message))
	}
	return lines
}

// comment keeps foreign text on its line, in the shell and in HCL alike.
func comment(format string, args ...any) string {
	return "# " + txt.Clean(fmt.Sprintf(format, args...))
}

func quote(words ...string) string { return shellescape.QuoteCommand(words) }

func (s *script) add(lines ...string) { s.lines = append(s.lines, lines...) }

func (s *script) step(step ops.Step) {
	surging := s.plan.Intent != nil && s.plan.Intent.Drain.Surge > 0 && s.plan.Intent.Via != ""
	switch step.Kind {
	case ops.CreatePool:
		s.create(ops.NewPool(s.plan.Change.Cluster, step.Pool, step.Spec))
	case ops.UpdatePool:
		if !surging || !strings.HasPrefix(step.Key, "grow:") {
			s.update(step)
		}
	case ops.DeletePool:
		if opts, _ := s.drainSettings(); opts.IgnoreBudgets {
			s.run("delete", step.Pool, "--ignore-pdb")
		} else {
			s.run("delete", step.Pool)
		}
	case ops.DeleteMachines:
		if !surging {
			s.run("delete-machines", step.Pool, append([]string{"--machine-names"}, step.Nodes...)...)
		}
	case ops.AbortOperation:
		s.run("operation-abort", step.Pool)
	case ops.UpgradeImage:
		if step.Resource != "" {
			s.run("upgrade", step.Pool, "--node-image-only", "--snapshot-id", step.Resource)
		} else {
			s.run("upgrade", step.Pool, "--node-image-only")
		}
	case ops.PutSnapshot, ops.PatchSnapshot, ops.RemoveSnapshot:
		s.snapshot(step)
	case ops.CordonNodes:
		s.add(s.kubectl("cordon", nodesOf(step)...))
	case ops.UncordonNodes:
		s.uncordon(step)
	case ops.EvictPods:
		if surging {
			s.surge(step.Pool)
		} else {
			flags := s.drainFlags()
			s.add(s.kubectl("drain", append(nodesOf(step), flags...)...))
		}
	case ops.AwaitNodes:
		s.await(step)
	case ops.Soak:
		s.add(fmt.Sprintf("sleep %.0f", time.Duration(step.Estimate).Seconds()))
	case ops.Hold:
		s.hold(step.Pool)
	}
}

// hold prompts, because a script cannot be resumed. The script exits on a wrong answer or if there is no input.
func (s *script) hold(pool string) {
	s.add(quote("printf", "%s", "Type "+pool+" to continue and delete that pool: ")+" >&2", `read -r answer || exit 4`, `[ "$answer" = `+quote(pool)+` ] || exit 4`)
}

// nodepool is one `az aks nodepool` command.
func (s *script) nodepool(verb, pool string, flags ...string) string {
	id := s.plan.Change.Cluster
	return quote(append([]string{
		"az", "aks", "nodepool", verb, "--subscription", id.Subscription, "--resource-group", id.Group, "--cluster-name", id.Name, "--name", pool,
	}, flags...)...)
}

func (s *script) run(verb, pool string, flags ...string) {
	s.markUnchecked(append([]string{verb}, flags...)...)
	s.add(s.nodepool(verb, pool, flags...))
}

func (s *script) markUnchecked(words ...string) {
	if newer := slices.DeleteFunc(words, func(w string) bool { return !slices.Contains(afterAz245, w) }); len(newer) > 0 {
		s.add(comment("Unchecked, because az 2.45 does not have it: %s", strings.Join(newer, " ")))
	}
}

func (s *script) kubectl(verb string, args ...string) string {
	s.usesKube = true
	return quote(append([]string{"kubectl", verb}, args...)...)
}

func selector(pool string) string { return "--selector=kubernetes.azure.com/agentpool=" + pool }

func nodesOf(step ops.Step) []string {
	if len(step.Nodes) > 0 {
		return slices.Clone(step.Nodes)
	}
	return []string{selector(step.Pool)}
}

func (s *script) drainSettings() (ops.DrainOptions, ops.Consents) {
	if in := s.plan.Intent; in != nil {
		return in.Drain, in.Accept
	}
	return s.plan.Change.Drain, s.plan.Change.Accept
}

func (s *script) timeout() string {
	opts, _ := s.drainSettings()
	return "--timeout=" + cmp.Or(time.Duration(opts.Timeout), rotate.DefaultTimeout).String()
}

func (s *script) uncordon(step ops.Step) {
	s.add(s.kubectl("uncordon", nodesOf(step)...))
	if s.plan.Intent != nil {
		s.add(s.kubectl("label", "nodes", selector(step.Pool), ops.ExcludeLabel+"-"), s.kubectl("annotate", "nodes", selector(step.Pool), ops.DrainAnnotationKey+"-"))
	}
}

// await waits only where pods are about to move. Other changes need Azure alone.
func (s *script) await(step ops.Step) {
	switch {
	case strings.HasPrefix(step.Key, "busy:") && step.Pool != s.plan.Change.Cluster.Name:
		s.run("wait", step.Pool, "--updated")
	case s.plan.Change.Replace:
		s.awaitReplacements(step.Pool)
	case strings.HasPrefix(step.Key, "ready:"):
		s.add(s.ready(step.Pool))
	}
}

// awaitReplacements waits only for the newest nodes, because other nodes may be unhealthy too.
func (s *script) awaitReplacements(pool string) {
	added := len(s.plan.Change.Nodes)
	list := s.kubectl("get", "nodes", selector(pool), "--sort-by=.metadata.creationTimestamp", "--output=name")
	s.add(
		fmt.Sprintf(`until [ "$(%s | wc -l)" -ge %d ]; do sleep 10; done`, list, s.plan.To.Count+added),
		fmt.Sprintf(`%s $(%s | tail -n %d)`, s.kubectl("wait", "--for=condition=Ready", s.timeout()), list, added),
	)
}

func (s *script) ready(pool string) string {
	return s.kubectl("wait", "nodes", selector(pool), "--for=condition=Ready", s.timeout())
}

// surge deletes each machine once it is drained, and grows the other pool just before the pods need it. The last machine is
// deleted with its pool.
func (s *script) surge(from string) {
	in := s.plan.Intent
	to, full := in.Via, in.To
	if from == in.Via {
		to = in.Pool
	}
	if in.Direction == ops.Back {
		full = in.From
	}
	grow := s.nodepool("scale", to) + ` --node-count "$want"`
	if s.autoscaled[to] {
		most := max(full, in.Will.Autoscaler.Max)
		grow = s.nodepool("update", to, "--update-cluster-autoscaler", "--max-count", fmt.Sprint(most)) + ` --min-count "$want"`
	}
	list := func(pool string) string { return s.kubectl("get", "nodes", selector(pool), "--output=name") }
	s.markUnchecked("delete-machines")
	flags := s.drainFlags()
	s.add(
		"have=$("+s.nodepool("show", to, "--query", "count", "--output", "tsv")+")",
		"nodes=$("+list(from)+"); set -- $nodes; total=$#",
		"for node do",
		fmt.Sprintf("  want=$(( %d - %d * ($# - 1) / total ))", full, full),
		`  if [ "$want" -gt "$have" ]; then`,
		"    "+grow,
		`    until [ "$(`+list(to)+` | wc -l)" -ge "$want" ]; do sleep 10; done`,
		"    "+s.ready(to),
		"    have=$want",
		"  fi",
		"  "+s.kubectl("drain", flags...)+` "$node"`,
		"  shift",
		"  [ $# -eq 0 ] || "+s.nodepool("delete-machines", from)+` --machine-names "${node#node/}"`,
		"done",
	)
}
