package export

import (
	"encoding/json"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/txt"
)

const apiVersion = "2026-01-01"

// afterAz245 are spelled as the documentation has them. The tests run az 2.45, which lacks them.
// https://learn.microsoft.com/cli/azure/aks/nodepool
var afterAz245 = []string{
	"delete-machines", "operation-abort", "--max-unavailable", "--drain-timeout", "--node-soak-duration", "--undrainable-node-behavior",
	"--gpu-driver", "--enable-secure-boot", "--enable-vtpm", "--pod-ip-allocation-mode", "--crg-id", "--workload-runtime",
	"--ssh-access", "--asg-ids", "--disable-windows-outbound-nat", "--gateway-prefix-size",
	"Ubuntu2204", "Ubuntu2404", "AzureLinux", "AzureLinux3", "Windows2025",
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
	case f.Az == "" || f.Kind == props.ObjectField:
		return nil, false
	case f.Kind == props.ToggleField:
		return []string{flag}, spec.Bool(f)
	case f == props.Taints:
		// az refuses a taint that has no value.
		return []string{flag, strings.Join(items, ",")}, !slices.ContainsFunc(items, func(t string) bool { return !strings.Contains(t, "=") || strings.Contains(t, "=:") })
	case f.Kind != props.ListField && f.Kind != props.PairsField:
		items = []string{f.Effective(spec)}
	case len(items) == 0:
		items = []string{""}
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
				quote("az", "rest", "--method", "put", "--url", pool.ID()+"?api-version="+apiVersion, "--subscription", pool.Cluster.Subscription,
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
	case s.plan.Upgrades():
		s.run("upgrade", pool, "--kubernetes-version", values.Text(props.Version))
		return
	}
	flags := s.autoscalerFlags(pool, edits)
	var raw []string
	for _, e := range edits.Without(props.Autoscale, props.MinCount, props.MaxCount, props.Count) {
		f := props.FieldAt(e.Path)
		if words, possible := flagFor(f, values); possible && f.Effect == props.InPlace {
			flags = append(flags, words...)
		} else {
			raw = append(raw, "--set", "properties."+e.Path+"="+safeJSON(e.JSON))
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
		s.add(quote(append([]string{"az", "resource", "update", "--ids", id, "--api-version", apiVersion}, raw...)...))
	}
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
