package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// Validate refuses values that are wrong whatever Azure and Kubernetes would say. Its errors are Invalid.
func Validate(change ops.Change, cluster ops.Cluster) error {
	if builders[change.Kind] == nil {
		return errs.Errorf(errs.Invalid, "%q is not an operation", change.Kind)
	}
	err := cmp.Or(validTarget(change, cluster), validConsents(change.Accept), validFields(change), validDrain(change))
	// Values mean little on a pool that cannot take this kind of change, and the plan says why it cannot.
	if err == nil && ops.Obstacle(change.Kind, cluster, change.Pool) == nil {
		err = validValues(change, cluster)
	}
	if err != nil {
		return err
	}
	return nil
}

func invalid(fix, format string, args ...any) *errs.Error {
	return errs.Errorf(errs.Invalid, format, args...).WithFix("%s", fix)
}

func validTarget(change ops.Change, cluster ops.Cluster) *errs.Error {
	name := change.Pool
	_, rotating := cluster.RotationOf(strings.ToLower(name))
	switch {
	case change.Kind.OnNodes() && len(change.Nodes) == 0:
		return invalid("`akspool nodes` lists them.", "no node is named")
	case change.Kind == ops.Add:
		name = change.Like
	case name == "" && !change.Kind.OnNodes():
		return invalid("`akspool pools` lists them.", "no pool is named")
	case rotating && change.Kind.OnRotation():
		return nil
	}
	if _, err := cluster.FindPool(name); name != "" && err != nil {
		if rotating && change.Kind != ops.Add {
			return errs.From(err).WithFix("It is being rotated: see `akspool rotation list`.")
		}
		if left := cluster.Leftovers(name); len(left) > 0 && change.Kind != ops.Add {
			return errs.From(err).WithFix("Pool %s is not akspool's: it may be left from an interrupted Terraform rotation, which the next apply goes on with.", left[0].Name)
		}
		return errs.From(err)
	}
	return nil
}

func validConsents(accepted ops.Consents) *errs.Error {
	var names []string
	for _, name := range Checks() {
		names = append(names, string(name))
	}
	for _, consent := range accepted {
		switch name, object := consent.Parts(); {
		case !slices.Contains(names, string(name)):
			return invalid(txt.Suggest(string(name), names), "there is no check %.40q to accept", name)
		case consent != name.ForAll() && strings.TrimSpace(object) == "":
			return invalid("Name a workload as NAMESPACE/NAME, a node or a pool, as the plan does.", "the consent %.40q has no object after its equals sign", consent)
		}
	}
	return nil
}

// takes lists the fields of the changes that do not take them all.
var takes = map[ops.ChangeKind][]*props.Field{
	ops.Scale: {props.Count, props.VMSize}, ops.SetAutoscaler: {props.Autoscale, props.MinCount, props.MaxCount}, ops.Upgrade: {props.Version},
	ops.Resume: {props.Count}, ops.Rollback: {props.Count}, ops.Keep: {props.Count},
}

func validFields(change ops.Change) *errs.Error {
	all := slices.Contains([]ops.ChangeKind{ops.Add, ops.Update, ops.Rotate}, change.Kind)
	for _, e := range change.Edits {
		switch f := props.FieldAt(e.Path); {
		case f == nil || f.Flag == "":
			return invalid("docs/fields.md lists those that it can.", "akspool cannot set the property %.60q", e.Path)
		case !all && !slices.Contains(takes[change.Kind], f):
			return invalid("", "%s does not take --%s", change.Kind, f.Flag)
		case e.Unsets() && (f == props.Count || f == props.VMSize || f == props.Version && change.Kind != ops.Add):
			return invalid("", "--%s needs a value", f.Flag)
		}
	}
	return nil
}

func validDrain(change ops.Change) *errs.Error {
	switch opts := change.Drain; {
	case opts.Batch.Nodes < 0 || opts.Surge < 0 || opts.Soak < 0 || opts.Timeout < 0:
		return invalid("", "the batch, the surge, the soak and the drain timeout cannot be negative")
	case opts.None && opts.Surge > 0:
		return invalid("Leave one of them out.", "--surge gives machines back as they are drained, so it excludes --no-drain")
	case opts.None && change.Kind.OnNodes() && change.Kind != ops.RemoveNodes:
		return invalid("", "%s works through Kubernetes, so it excludes --no-drain", change.Kind)
	case change.DrainFirst && change.Kind != ops.Scale, change.Replace && change.Kind != ops.RemoveNodes:
		return invalid("", "only scale takes --drain, and only remove-node takes --replace")
	case opts.None && change.DrainFirst:
		return invalid("Leave one of them out.", "--drain excludes --no-drain")
	case opts.None && change.Replace:
		return invalid("Scale the pool up, then remove the node with --no-drain.", "--replace notes on the node how far it has come, so it excludes --no-drain")
	case opts.None && change.Kind.OnRotation():
		return invalid("docs/rotation.md says how to finish by hand.", "whether a rotation drains is settled when it starts")
	}
	return nil
}

func validValues(change ops.Change, cluster ops.Cluster) *errs.Error {
	pool, _ := cluster.Pool(change.Pool)
	switch change.Kind {
	case ops.Add:
		pool = added(change, cluster)
		if _, taken := cluster.Pool(pool.Name); taken {
			return invalid("Choose another name.", "cluster %s already has a pool %s", cluster.ID.Name, pool.Name)
		}
		return cmp.Or(validName(change.Pool, pool), validCount(change, pool), brokenRule(nil, pool, cluster), validSpot(change, pool))
	case ops.Scale:
		return validScale(change, pool)
	case ops.SetAutoscaler, ops.Update, ops.Upgrade:
		return validEdit(change, pool, cluster)
	case ops.Rotate:
		return validRotation(change, pool, cluster)
	case ops.Resume, ops.Rollback, ops.Keep:
		if r, found := cluster.RotationOf(strings.ToLower(change.Pool)); found && change.Edits.Has(props.Count) {
			return systemCount(cmp.Or(r.OriginalPool, r.TemporaryPool, r.FinalPool).With(change.Edits...), cluster)
		}
	}
	return nil
}

func validScale(change ops.Change, pool ops.Pool) *errs.Error {
	asked := change.Edits.Spec()
	var sizes []string
	for _, part := range pool.Sizes() {
		sizes = append(sizes, part.Size)
	}
	switch size := asked.Text(props.VMSize); {
	case !asked.Has(props.Count):
		return invalid("Give --node-count.", "a node count is needed")
	case !slices.Contains([]ops.ScaleRoute{"", ops.RaiseMinimum, ops.AutoscalerOff}, change.Route):
		return invalid("", "%q is not a way to scale", change.Route)
	case size == "" && len(sizes) > 1:
		return invalid("Name one with --node-vm-size.", "pool %s has several sizes: %s", pool.Name, strings.Join(sizes, ", "))
	case size != "" && sizeIndex(pool, size) < 0:
		return invalid("`akspool rotate` changes a pool's size.", "pool %s has %s, not %s", pool.Name, strings.Join(sizes, ", "), size)
	}
	return systemCount(pool.With(resized(pool, asked.Text(props.VMSize), asked.Int(props.Count))), ops.Cluster{})
}

func validEdit(change ops.Change, pool ops.Pool, cluster ops.Cluster) *errs.Error {
	after := pool.With(withImpliedEdits(pool, change.Edits)...)
	switch {
	case change.Kind == ops.SetAutoscaler && len(change.Edits) == 0:
		return invalid("Give --min-count and --max-count, or --off.", "no autoscaler setting is given")
	case after.Count != pool.Count:
		return invalid("Use `akspool scale`.", "update does not change the node count")
	case change.Kind == ops.Upgrade && olderThan(after.Spec.Text(props.Version), pool.Version):
		return invalid("", "pool %s runs %s, and Azure does not downgrade a pool", pool.Name, pool.Version)
	}
	return brokenRule(&pool, after, cluster)
}

func validRotation(change ops.Change, pool ops.Pool, cluster ops.Cluster) *errs.Error {
	after := pool.With(withImpliedEdits(pool, change.Edits)...)
	after = after.With(props.Set(props.Count, max(after.Count, after.Autoscaler.Min)))
	switch {
	case change.NewName != "" && (change.TempName != "" || change.KeepTemp):
		return invalid("Leave one of them out.", "a rotation to a new name has no temporary pool")
	case strings.EqualFold(cmp.Or(change.NewName, change.TempName), pool.Name):
		return invalid("Choose another name.", "the new pool exists beside %s, so it cannot have the same name", pool.Name)
	}
	for _, name := range []string{change.TempName, cmp.Or(change.NewName, pool.Name)} {
		if err := validName(name, after); name != "" && err != nil {
			return err
		}
	}
	return cmp.Or(validCount(change, pool.With(withImpliedEdits(pool, change.Edits)...)), brokenRule(&pool, after, cluster), validSpot(change, after))
}

func validCount(change ops.Change, pool ops.Pool) *errs.Error {
	if a := pool.Autoscaler; a.On && a.Min <= a.Max && change.Edits.Has(props.Count) && (pool.Count < a.Min || pool.Count > a.Max) {
		return invalid("Change the count or the range.", "a count of %d is outside the autoscaler's range of %s", pool.Count, a)
	}
	return nil
}

// validSpot looks at what was typed, since a model's surge settings are simply not copied to a spot pool.
func validSpot(change ops.Change, pool ops.Pool) *errs.Error {
	switch asked := change.Edits.Spec(); {
	case pool.Spot && (asked.Has(props.MaxSurge) || asked.Has(props.MaxUnavailable)):
		return invalid("Leave them out.", "a spot pool takes no max surge or max unavailable")
	case !pool.Spot && (asked.Has(props.EvictionPolicy) || asked.Has(props.SpotPrice)):
		return invalid("Add --priority Spot.", "only a spot pool has an eviction policy and a price")
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/create-node-pools#limitations
var namePattern = regexp.MustCompile(`^[a-z][a-z0-9]*$`)

func longestName(pool ops.Pool) int {
	if pool.Windows() {
		return 6
	}
	return 12
}

func validName(name string, pool ops.Pool) *errs.Error {
	switch longest := longestName(pool); {
	case name == "":
		return invalid("", "the pool needs a name")
	case !namePattern.MatchString(name):
		return invalid("", "the pool name %.40q must start with a lower-case letter, and hold only lower-case letters and digits", name)
	case len(name) > longest:
		return invalid("", "the name %.40q has %d characters, and that of a %s pool may have %d", name, len(name), pool.OS, longest)
	}
	return nil
}
