package capture

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"akspool/ops"
	"akspool/ops/seq"
)

// The annotations by which a scenario says how a pod behaves. docs/simulator.md has them all.
const (
	simulated = "sim.akspool/"
	startup   = simulated + "startup"
	starting  = simulated + "starting"
	crashesOn = simulated + "crashes-on"
	waits     = simulated + "waits"
	roles     = simulated + "roles"
)

const (
	safeToEvict  = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	selectedNode = "volume.kubernetes.io/selected-node"
)

var (
	truth      = regexp.MustCompile(`^(?i:true|false)$`)
	volumeName = regexp.MustCompile(`^[a-z0-9-]{1,63}$`)
	duration   = regexp.MustCompile(`^(\d{1,9}(\.\d+)?(ms|s|m|h))+$`)
)

// plainAnnotations are kept if their values have these forms, which leave no room for a name or a secret.
var plainAnnotations = map[string]*regexp.Regexp{
	safeToEvict: truth, "karpenter.sh/do-not-disrupt": truth, "karpenter.sh/do-not-evict": truth,
	"cluster-autoscaler.kubernetes.io/scale-down-disabled": truth,
	startup: duration, simulated + "shutdown": duration, simulated + "runs-for": duration, simulated + "unbound": truth,
	simulated + "operator": regexp.MustCompile(`^(recreate|switchover|on-eviction|deny-eviction|never)$`),
	waits:                  identifier,
}

func (r *renamer) annotations(all map[string]string) map[string]string {
	kept := map[string]string{}
	for key, value := range all {
		switch form := plainAnnotations[key]; {
		case form != nil && form.MatchString(value):
			kept[key] = value
		case key == corev1.MirrorPodAnnotationKey, key == selectedNode && value != "": // only that they are there counts
			kept[key] = "true"
		case key == safeToEvict+"-local-volumes", key == simulated+"scratch":
			kept[key] = strings.Join(seq.Map(seq.Filter(items(value), volumeName.MatchString), r.name), ",")
		case key == crashesOn:
			kept[key] = r.selectorText(value)
		case key == ops.DrainAnnotationKey:
			kept[key] = r.drainAnnotation(value)
		}
	}
	if declared, has := all[roles]; has || r.on && kept[simulated+"operator"] == "switchover" {
		if !has {
			declared = "cnpg.io/instanceRole=primary,replica"
		}
		key, values, _ := strings.Cut(declared, "=")
		kept[roles] = r.key(key) + "=" + strings.Join(r.labelValues(key, items(values)), ",")
	}
	return kept
}

func items(commaSeparated string) []string {
	return seq.Map(strings.Split(commaSeparated, ","), strings.TrimSpace)
}

// selectorText is empty for a text that is no selector.
func (r *renamer) selectorText(text string) string {
	parsed, _ := labels.ParseToRequirements(text)
	var renamed labels.Requirements
	for _, was := range parsed {
		r.comparedKeys[was.Key()] = r.comparedKeys[was.Key()] || slices.Contains([]string{"gt", "lt"}, string(was.Operator()))
		if now, err := labels.NewRequirement(r.key(was.Key()), was.Operator(), r.labelValues(was.Key(), was.ValuesUnsorted())); err == nil {
			renamed = append(renamed, *now)
		}
	}
	return renamed.String()
}

func (r *renamer) drainAnnotation(text string) string {
	var mark *ops.DrainAnnotation
	if json.Unmarshal([]byte(text), &mark) != nil || mark == nil {
		return ""
	}
	mark.Owner, mark.Found = unless([]string{"drain"}, mark.Owner, r.whole), seq.Map(mark.Found, r.uuid)
	for i, w := range mark.Workloads {
		mark.Workloads[i].WorkloadID = ops.WorkloadID{Kind: r.kind(w.Kind), Namespace: r.namespace(w.Namespace), Name: r.name(w.Name)}
	}
	return compact(mark)
}
