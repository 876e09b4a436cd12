package export

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// afterAz245 are spelled as the documentation has them. The tests run az 2.45, which lacks them.
// https://learn.microsoft.com/cli/azure/aks/nodepool
var afterAz245 = []string{
	"delete-machines", "operation-abort", "--max-unavailable", "--drain-timeout", "--node-soak-duration", "--undrainable-node-behavior",
	"--gpu-driver", "--enable-secure-boot", "--enable-vtpm", "--pod-ip-allocation-mode", "--crg-id", "--workload-runtime",
	"--asg-ids", "--allowed-host-ports", "--node-public-ip-tags", "--disable-windows-outbound-nat", "--gateway-prefix-size", "--enable-artifact-streaming",
	"--ignore-pdb", "Gateway", "Ubuntu2204", "Ubuntu2404", "AzureLinux", "AzureLinux3", "AzureContainerLinux", "Windows2025",
}

// isDefault reports whether leaving the field out of a new pool has the same effect.
func isDefault(f *props.Field, spec props.Spec) bool {
	value := f.Format(spec)
	return value == "" || strings.EqualFold(value, f.Default) || f == props.MaxUnavailable && value == "0"
}

// flagFor is the field as az's arguments. It is false if az has no flag for it, or would misread the value.
func flagFor(f *props.Field, spec props.Spec) ([]string, bool) {
	flag, items := "--"+f.Az, f.Items(spec)
	switch {
	case f.Az == "" || f.Kind == props.ObjectField || f == props.Backing || f == props.Runtime && spec.Text(f) == "WasmWasi":
		return nil, false
	case f.Kind == props.ToggleField:
		return []string{flag}, spec.Bool(f)
	case f == props.Taints:
		// az refuses a taint that has no value.
		return []string{flag, strings.Join(items, ",")}, !slices.ContainsFunc(items, func(t string) bool { return !strings.Contains(t, "=") || strings.Contains(t, "=:") })
	case f.Kind != props.ListField && f.Kind != props.PairsField:
		items = []string{f.Effective(spec)}
	case len(items) == 0:
		return []string{flag, ""}, f != props.HostPorts && f != props.SecurityGroups // az cannot clear these two
	}
	return append([]string{flag}, items...), f == props.SpotPrice || !slices.ContainsFunc(items, misread)
}

// misread reports whether az would take the word for a flag, or for a local file to send in its place.
func misread(word string) bool {
	return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "@") || strings.Contains(word, "=@") || word != txt.Clean(word)
}

func (s *script) create(pool ops.Pool) {
	s.autoscaled[pool.Name] = pool.Autoscaler.On
	spec := pool.Clone()
	var flags []string
	for _, f := range props.Fields {
		if f.Effect == props.ReadOnly || isDefault(f, spec) {
			continue
		}
		words, possible := flagFor(f, spec)
		if !possible {
			s.add(comment("az aks nodepool add cannot take this pool's %s", f.Path),
				quote("az", "rest", "--method", "put", "--url", pool.ID()+"?api-version="+props.APIVersion, "--subscription", pool.Cluster.Subscription,
					"--headers", "If-None-Match=*", "--body", safeJSON(`{"properties":`+string(spec)+`}`)))
			s.run("wait", pool.Name, "--created")
			return
		}
		flags = append(flags, words...)
	}
	s.run("add", pool.Name, flags...)
}

// safeJSON is the same JSON on one line of printable characters, with no @ for az to read a file by.
func safeJSON(document string) string {
	compact, _ := json.Marshal(json.RawMessage(document)) // a Spec is valid JSON
	return strings.ReplaceAll(ops.EscapeJSON(compact), "@", `\u0040`)
}

// update splits one write among the commands that az has for its parts.
func (s *script) update(step ops.Step) {
	pool, edits, values := step.Pool, step.Edits, step.Edits.Spec()
	// The script writes no rotation tags, but it has to remove them when it finishes an existing rotation.
	if in := s.plan.Intent; in != nil && (in.ID == "" || ops.NewPool(ops.ClusterID{}, pool, values).Claimed) {
		if edits = edits.Without(props.Tags); len(edits) == 0 && len(step.Edits) > 0 {
			return
		}
	}
	switch {
	case edits.Has(props.Power):
		s.run(map[string]string{"Stopped": "stop", "Running": "start"}[values.Text(props.Power)], pool)
		return
	case edits.Has(props.Image):
		s.add(comment("Unchecked, because az 2.45 does not have it: rollback"), s.nodepool("rollback", pool))
		return
	case edits.Has(props.Version) && s.plan.Intent == nil:
		s.upgrade(pool, edits)
		return
	}
	flags := s.autoscalerFlags(pool, edits)
	var raw []string
	for _, e := range edits.Without(props.Autoscale, props.MinCount, props.MaxCount, props.Count) {
		f := props.FieldAt(e.Path)
		if words, possible := flagFor(f, values); possible && f.Effect == props.InPlace {
			flags = append(flags, words...)
		} else if f == props.SourceSnapshot {
			raw = append(raw, "--remove", "properties.creationData")
		} else {
			at := s.settablePath(e.Path)
			raw = append(raw, "--set", "properties."+at+"="+safeJSON(values.At(at).Raw))
		}
	}
	if len(flags) > 0 {
		s.run("update", pool, flags...)
	}
	if edits.Has(props.Count) {
		s.run("scale", pool, "--node-count", props.Count.Format(values))
	}
	// With no edits, this is the documented way to reconcile.
	if len(raw) > 0 || len(edits) == 0 {
		id := ops.Pool{Cluster: s.plan.Change.Cluster, Name: pool}.ID()
		// az sends back what it has read, and Azure takes an image in a request as asking for a rollback.
		raw = append(raw, "--remove", "properties."+props.Image.Path)
		s.add(quote(append([]string{"az", "resource", "update", "--ids", id, "--api-version", props.APIVersion}, raw...)...))
	}
}

// settablePath shortens a path to the first object that the pool lacks, because --set creates none.
func (s *script) settablePath(property string) string {
	for i, c := range property {
		if c == '.' && s.plan.From != nil && !s.plan.From.Spec.At(property[:i]).IsObject() {
			return property[:i]
		}
	}
	return property
}

// upgrade leaves out the removal of a snapshot, which az does by itself.
func (s *script) upgrade(pool string, edits props.Edits) {
	var flags []string
	for _, e := range edits {
		if words, _ := flagFor(props.FieldAt(e.Path), edits.Spec()); !e.Unsets() {
			flags = append(flags, words...)
		}
	}
	s.run("upgrade", pool, append(flags, "--yes")...)
}

func (s *script) autoscalerFlags(pool string, edits props.Edits) []string {
	if !edits.Has(props.Autoscale) {
		return nil
	}
	values, was := edits.Spec(), s.autoscaled[pool]
	s.autoscaled[pool] = values.Bool(props.Autoscale)
	bounds := []string{"--min-count", props.MinCount.Format(values), "--max-count", props.MaxCount.Format(values)}
	switch {
	case !s.autoscaled[pool]:
		return []string{"--disable-cluster-autoscaler"}
	case was:
		return append([]string{"--update-cluster-autoscaler"}, bounds...)
	}
	return append([]string{"--enable-cluster-autoscaler"}, bounds...)
}

// snapshot uses az rest for the tags, which az aks nodepool snapshot would misread in the same cases as those of a pool.
func (s *script) snapshot(step ops.Step) {
	id := s.plan.Change.Cluster
	rest := []string{"az", "rest", "--url", step.Resource + "?api-version=" + props.APIVersion, "--subscription", id.Subscription, "--method"}
	switch step.Kind {
	case ops.RemoveSnapshot:
		s.add(quote(append(rest, "delete")...))
		return
	case ops.PutSnapshot:
		s.add(quote("az", "aks", "nodepool", "snapshot", "create", "--subscription", id.Subscription, "--resource-group", id.Group,
			"--name", path.Base(step.Resource), "--nodepool-id", s.plan.From.ID(), "--location", s.plan.Location))
	default:
	}
	if step.Edits.Has(props.Tags) {
		s.add(quote(append(rest, "patch", "--body", safeJSON(string(step.Edits.Spec())))...))
	}
}
