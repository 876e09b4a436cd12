package capture

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
)

var (
	// plainFields have a form that Azure sets, as do all numbers, switches and choices.
	plainFields = []*props.Field{
		props.VMSize, props.Zones, props.Version, props.Power, props.MaxSurge, props.MaxUnavailable, props.HostPorts, props.VMScale, props.VMAutoscale,
		props.KubeletDisk, props.LocalDNS, props.DRANET, props.RunningVersion, props.Image,
	}
	resourceFields = []*props.Field{props.Subnet, props.PodSubnet, props.PublicIPPrefix, props.PlacementGroup, props.HostGroup, props.Reservation, props.SourceSnapshot}
	// tuningWords are the texts in the kubelet's, the kernel's and NVIDIA's settings. The others are numbers and switches.
	tuningWords = strings.Fields(`cpuManagerPolicy cpuCfsQuotaPeriod topologyManagerPolicy allowedUnsafeSysctls seccompDefault
		transparentHugePageEnabled transparentHugePageDefrag netIpv4IpLocalPortRange managementMode migStrategy`)
)

// copyPools gives the pools in the order of the real ones.
func (c *copier) copyPools() []ops.Pool {
	copies := seq.Map(c.cluster.Pools, func(p ops.Pool) ops.Pool { return ops.NewPool(c.copy.Cluster, c.pool(p.Name), c.spec(p)) })
	tagged := slices.Clone(copies)
	for i, p := range c.cluster.Pools {
		switch in, err := p.Intent(); {
		case err != nil: // the copy's tags are unreadable for the same reason
			tags := copies[i].OwnTags()
			tags[ops.IntentTagPrefix+"1"] = compact(map[string]int64{"v": gjson.Get(p.Spec.Pairs(props.Tags)[ops.IntentTagPrefix+"1"], "v").Int()})
			tagged[i] = copies[i].With(props.Set(props.Tags, tags))
		case in != nil:
			in.Source = rotate.Refingerprint(in.Source, c.cluster.Pools, copies)
			tagged[i] = copies[i].With(c.intent(*in).TagEdit(copies[i]))
		}
	}
	return tagged
}

func (c *copier) spec(p ops.Pool) props.Spec {
	kept := props.Spec("{}").With(setting("provisioningState", p.State))
	if p.Type == ops.VirtualMachines {
		const present = "virtualMachineNodesStatus"
		kept = kept.With(props.Edit{Path: present, JSON: p.Spec.At(present + ".#.{size,count}").Raw})
	}
	if err := p.LastError(); err != nil {
		kept = kept.With(setting("status.provisioningError.code", keptIdentifier(err.Code)), setting("status.provisioningError.message", "the snapshot does not keep Azure's message"))
	}
	for _, f := range seq.Filter(props.Fields, p.Spec.Has) {
		if edit, allowed := c.field(f, p); allowed {
			kept = kept.With(edit)
		}
	}
	return kept
}

// field allows no text that it does not know, so a new field of the table stays out until it is listed here.
func (r *renamer) field(f *props.Field, p ops.Pool) (edit props.Edit, allowed bool) {
	switch spec := p.Spec; {
	case f.Kind == props.NumberField, f.Kind == props.ToggleField, f.Kind == props.ChoiceField, slices.Contains(plainFields, f):
		return spec.Value(f), true
	case slices.Contains(resourceFields, f):
		return props.Set(f, r.resource(spec.Text(f))), true
	case f == props.SecurityGroups:
		return props.Set(f, seq.Map(spec.List(f), r.resource)), true
	case f == props.Labels:
		return props.Set(f, r.labels(spec.Pairs(f))), true
	case f == props.Taints:
		return props.Set(f, seq.Map(spec.List(f), r.taintText)), true
	case f == props.Tags:
		return props.Set(f, r.tags(p.OwnTags())), true
	case f == props.PublicIPTags:
		return f.SetItems(seq.Map(spec.List(f), func(tag string) string {
			kind, value, _ := strings.Cut(tag, "=")
			return kind + "=" + unless([]string{"Internet"}, value, r.hide)
		})), true
	case f == props.KubeletConfig, f == props.LinuxConfig, f == props.Nvidia:
		return props.Edit{Path: f.Path, JSON: string(tuning(spec.At(f.Path)))}, true
	}
	return edit, false
}

func tuning(object gjson.Result) props.Spec {
	kept := props.Spec("{}")
	for key, value := range object.ForEach {
		switch {
		case !isWord(key.Str):
		case value.IsObject():
			kept = kept.With(props.Edit{Path: key.Str, JSON: string(tuning(value))})
		case value.Type == gjson.Number, value.IsBool(), slices.Contains(tuningWords, key.Str):
			kept = kept.With(props.Edit{Path: key.Str, JSON: value.Raw})
		}
	}
	return kept
}

func isWord(key string) bool {
	return key != "" && !isNumber(key) && !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (r *renamer) taintText(taint string) string {
	if !r.on {
		return taint
	}
	pair, effect, _ := strings.Cut(taint, ":")
	key, value, valued := strings.Cut(pair, "=")
	return r.key(key) + word(valued, "=") + r.labelValue(key, value) + ":" + effect
}

func (r *renamer) tags(tags map[string]string) map[string]string {
	kept := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		kept[r.whole(key)] = r.hide(tags[key])
	}
	return kept
}

// intent is a rotation's state, for the copy's pools and workloads.
func (c *copier) intent(in ops.Intent) ops.Intent {
	in.ID, in.Pool, in.Via, in.By = c.whole(in.ID), c.pool(in.Pool), c.pool(in.Via), word(!c.on, in.By)
	edits := in.Edits
	in.Edits = nil
	for _, edit := range edits {
		f := props.FieldAt(edit.Path)
		if f == nil {
			continue
		}
		if kept, allowed := c.field(f, ops.Pool{Spec: props.Edits{edit}.Spec()}); edit.Unsets() {
			in.Edits = append(in.Edits, edit)
		} else if allowed {
			in.Edits = append(in.Edits, kept)
		}
	}
	if c.on {
		in.Accept = c.consents(in.Accept)
	}
	return in
}

// consents finds the objects that the tags name by a hash, which anyone could test a guess against, and names their copies.
func (c *copier) consents(given ops.Consents) (kept ops.Consents) {
	objects := map[string]string{}
	for _, p := range c.cluster.Pools {
		objects[p.Name] = c.pool(p.Name)
		for _, m := range facts.Machines.At(c.set, p.Name).Value {
			objects[m.Name] = c.name(m.Name)
		}
	}
	for _, n := range c.real.nodes {
		objects[n.Name] = c.name(n.Name)
	}
	for id := range c.real.habits {
		for _, name := range []string{id.Name, ops.ScheduledRun.ReplaceAllString(id.Name, "")} {
			objects[id.Namespace+"/"+name] = c.namespace(id.Namespace) + "/" + c.name(name)
		}
	}
	for _, consent := range given {
		check, object := consent.Parts()
		if object == "" {
			kept = append(kept, consent)
			continue
		}
		for real, renamed := range objects {
			if (ops.Consents{consent}).Covers(check, real) {
				kept = append(kept, check.For(renamed))
			}
		}
	}
	return kept.Stored()
}
