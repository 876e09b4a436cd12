package plan

import (
	"cmp"
	"regexp"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Validate refuses values that are invalid regardless of the state of Azure and Kubernetes. Its errors are Invalid.
func Validate(change ops.Change, cluster ops.Cluster) error {
	op := OperationOf(change.Kind)
	if op == nil {
		return errs.Errorf(errs.Invalid, "%q is not an operation", change.Kind)
	}
	err := cmp.Or(op.validTarget(change, cluster), op.validAlone(change))
	// If a precondition fails, skip the values: the plan reports the precondition instead.
	if pool, _ := cluster.Pool(change.Pool); err == nil && op.validate != nil && op.obstacle(cluster, change.Pool) == nil {
		change, _ = amended(change, cluster)
		err = op.validate(change, pool, cluster)
	}
	if err != nil {
		return err
	}
	return nil
}

// ValidateAlone is the part of Validate that holds for every pool. The change must be of a known kind.
func ValidateAlone(change ops.Change) error {
	if err := OperationOf(change.Kind).validAlone(change); err != nil {
		return err
	}
	return nil
}

func (op *Operation) validAlone(change ops.Change) *errs.Error {
	return cmp.Or(validConsents(change.Accept), op.validFields(change), op.validAmendments(change), op.validDrain(change))
}

func (op *Operation) validTarget(change ops.Change, cluster ops.Cluster) *errs.Error {
	name := change.Pool
	_, rotating := cluster.RotationOf(strings.ToLower(name))
	switch {
	case op.Target == Nodes && len(change.Nodes) == 0:
		return errs.Invalidf("`akspool nodes` lists them.", "no node is named")
	case op.Target == Snapshot:
		return nil
	case op.Target == NewPool:
		name = change.Like
	case name == "" && op.Target != Nodes:
		return errs.Invalidf("`akspool pools` lists them.", "no pool is named")
	case rotating && op.Target == UnfinishedRotation:
		return nil
	}
	if _, err := cluster.FindPool(name); name != "" && err != nil {
		if rotating && op.Target != NewPool {
			return errs.From(err).WithFix("It is being rotated: see `akspool rotation list`.")
		}
		if left := check.Leftovers(cluster, name); len(left) > 0 && op.Target != NewPool {
			return errs.From(err).WithFix("akspool did not create pool %s. It may be left from an interrupted Terraform rotation, which the next apply continues.", left[0].Name)
		}
		return errs.From(err)
	}
	return nil
}

func validConsents(accepted ops.Consents) *errs.Error {
	return cmp.Or(seq.Map(accepted, func(consent ops.Consent) *errs.Error {
		_, err := check.ParseConsent(string(consent))
		return errs.From(err)
	})...)
}

func (op *Operation) validFields(change ops.Change) *errs.Error {
	for _, e := range change.Edits {
		switch f := props.FieldAt(e.Path); {
		case f == nil || f.Flag == "":
			return errs.Invalidf("docs/fields.md lists those that it can set.", "akspool cannot set the property %.60q", e.Path)
		case !op.Takes(ops.FieldParameter(f)) && (f != props.Autoscale || !op.Takes(ops.OffFlag)):
			return errs.Invalidf("", "%s does not take --%s", change.Kind, f.Flag)
		case e.Unsets() && (f == props.Count || f == props.VMSize || f == props.Version && op.Target != NewPool):
			return errs.Invalidf("", "--%s needs a value", f.Flag)
		}
	}
	return nil
}

func (op *Operation) validDrain(change ops.Change) *errs.Error {
	switch opts := change.Drain; {
	case opts.Batch.Nodes < 0 || opts.Surge < 0 || opts.Soak < 0 || opts.Timeout < 0:
		return errs.Invalidf("", "the batch, the surge, the soak and the drain timeout cannot be negative")
	case opts.None && opts.Surge > 0:
		return errs.Invalidf("Leave one of them out.", "--surge deletes machines as they are drained, so it cannot be used with --no-drain")
	case opts.None && op.Effects.KubernetesOnly:
		return errs.Invalidf("", "%s works through Kubernetes, so it cannot be used with --no-drain", change.Kind)
	case change.DrainFirst && !op.Takes(ops.DrainFlag), change.Replace && !op.Takes(ops.ReplaceFlag):
		return errs.Invalidf("", "only scale takes --drain, and only remove-node takes --replace")
	case change.NoWait && (change.DrainFirst || opts.Hold || !op.Takes(ops.NoWaitFlag)):
		return errs.Invalidf("Leave out --no-wait.", "akspool carries out this change step by step, so it cannot leave it to Azure")
	case opts.None && change.DrainFirst:
		return errs.Invalidf("Leave one of them out.", "--drain cannot be used with --no-drain")
	case opts.None && change.Replace:
		return errs.Invalidf("Scale the pool up, then remove the node with --no-drain.", "--replace records its progress on the node, so it cannot be used with --no-drain")
	case opts.None && op.Target == UnfinishedRotation:
		return errs.Invalidf("docs/rotation.md says how to finish by hand.", "whether a rotation drains is decided when it starts")
	}
	return nil
}

func validCount(change ops.Change, pool ops.Pool) *errs.Error {
	if a := pool.Autoscaler; a.On && a.Min <= a.Max && change.Edits.Has(props.Count) && (pool.Count < a.Min || pool.Count > a.Max) {
		return errs.Invalidf("Change the count or the range.", "a count of %d is outside the autoscaler's range of %s", pool.Count, a)
	}
	return nil
}

// validSpot checks only the values that were typed, because surge settings are never copied to a spot pool.
func validSpot(change ops.Change, pool ops.Pool) *errs.Error {
	switch asked := change.Edits.Spec(); {
	case pool.Spot && (asked.Has(props.MaxSurge) || asked.Has(props.MaxUnavailable)):
		return errs.Invalidf("Leave them out.", "a spot pool cannot have a max surge or max unavailable")
	case !pool.Spot && (asked.Has(props.EvictionPolicy) || asked.Has(props.SpotPrice)):
		return errs.Invalidf("Add --priority Spot.", "only a spot pool has an eviction policy and a price")
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/create-node-pools#limitations
var namePattern = regexp.MustCompile(`^[a-z][a-z0-9]*$`)

func validName(name string, pool ops.Pool) *errs.Error {
	switch longest := pool.LongestName(); {
	case name == "":
		return errs.Invalidf("", "the pool needs a name")
	case !namePattern.MatchString(name):
		return errs.Invalidf("", "the pool name %.40q must start with a lower-case letter, and contain only lower-case letters and digits", name)
	case len(name) > longest:
		return errs.Invalidf("", "the name %.40q has %d characters, and the limit for a %s pool is %d", name, len(name), pool.OS, longest)
	}
	return nil
}
