package kubeapi

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/sim/link"
)

var dumpedName = regexp.MustCompile(`^aks-([a-z0-9]+)-\d+-`)

// renaming gives each node of a dump the name of its machine here, or an empty one if it has none.
type renaming map[string]string

// mapDumpToMachines moves a dump of a real cluster onto the machines of this one.
func (c *Cluster) mapDumpToMachines(docs []document) []document {
	names := c.matchNodes(docs)
	var skipped []string
	docs = slices.DeleteFunc(docs, func(doc document) bool {
		switch o := doc.obj.(type) {
		case *corev1.Node:
			if names.skips(o.Name) {
				skipped = append(skipped, o.Name)
				return true
			}
			names.rename(&o.Name)
		case *corev1.Pod:
			if names.skips(o.Spec.NodeName) && (&pod{obj: o}).daemon() {
				return true
			}
			names.renameInPod(&o.Spec)
		case *corev1.PersistentVolume:
			if o.Spec.NodeAffinity != nil {
				names.renameInSelector(o.Spec.NodeAffinity.Required)
			}
		default:
			if doc.kind.scalable() || doc.kind == daemonSets || doc.kind == jobs {
				names.renameInPod(&templateOf(o).Spec)
			}
		}
		return false
	})
	if len(skipped) > 0 && c.cfg.Note != nil {
		c.cfg.Note(fmt.Sprintf("cluster %s has no machine for these dumped nodes, so they are skipped and their pods are scheduled anew: %s",
			c.cfg.Name, strings.Join(skipped, ", ")))
	}
	return docs
}

// matchNodes pairs the dumped nodes of each pool with its machines, in order. If every one of them
// names a machine by itself, they keep those.
func (c *Cluster) matchNodes(docs []document) renaming {
	byPool := map[string]set[string]{}
	for _, doc := range docs {
		name, labels, named := doc.obj.GetName(), doc.obj.GetLabels(), ""
		if m := dumpedName.FindStringSubmatch(name); m != nil {
			named = m[1]
		}
		if doc.kind == nodes && !c.isOutside(labels) && (named != "" || doc.obj.GetUID() != "") {
			join(byPool, cmp.Or(labels[link.PoolLabel], labels["agentpool"], named), name)
		}
	}
	names := renaming{}
	for poolName, dumped := range byPool {
		var machines []*node
		if i := slices.IndexFunc(c.pools, func(p *pool) bool { return p.Name == poolName }); i >= 0 {
			machines = c.pools[i].nodes
		}
		sorted := slices.Sorted(maps.Keys(dumped))
		gaps := slices.ContainsFunc(sorted, func(name string) bool { _, err := c.findNode(name); return err != nil })
		for i, name := range sorted {
			switch n, _ := c.findNode(name); {
			case n != nil && (!gaps || machines == nil):
				names[name] = n.machine.Name
			case i < len(machines):
				names[name] = machines[i].machine.Name
			default:
				names[name] = ""
			}
		}
	}
	return names
}

func (r renaming) skips(name string) bool {
	here, dumped := r[name]
	return dumped && here == ""
}

func (r renaming) rename(name *string) { *name = cmp.Or(r[*name], *name) }

func (r renaming) renameInPod(spec *corev1.PodSpec) {
	if here, dumped := r[spec.NodeName]; dumped {
		spec.NodeName = here
	}
	if here := r[spec.NodeSelector[corev1.LabelHostname]]; here != "" {
		spec.NodeSelector[corev1.LabelHostname] = here
	}
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil {
		r.renameInSelector(a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
}

func (r renaming) renameInSelector(selector *corev1.NodeSelector) {
	if selector == nil {
		return
	}
	for _, term := range selector.NodeSelectorTerms {
		for _, requirement := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			if requirement.Key == corev1.LabelHostname || requirement.Key == metav1.ObjectNameField {
				for i := range requirement.Values {
					r.rename(&requirement.Values[i])
				}
			}
		}
	}
}
