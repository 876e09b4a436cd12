package ops

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops/props"
	"akspool/ops/seq"
)

// Parameter is one value that an operation takes. Its flag, its row in a form and its part of a change's command line
// derive from it.
type Parameter struct {
	Flag string
	Help string // a word in back quotes names the value
	// Row is the label of its row in a form, and Choice the answer of that row which stands for it, if there is one.
	Row, Choice string
	// Field is set if the parameter edits a pool property. It then has neither Get nor Set.
	Field  *props.Field
	Switch bool // it takes no value
	Hidden bool // from the help
	// Amends is set if the parameter adds items to a pool property, or removes some. It can be given more than once.
	Amends *props.Field
	// Get is the value as it is typed, and empty if the change does not have it.
	Get func(Change) string
	Set func(c *Change, text string) error
}

// FieldParameters are those that edit these properties, except any that operators cannot set.
func FieldParameters(fields ...*props.Field) []Parameter {
	settable := seq.Filter(fields, func(f *props.Field) bool { return f.Flag != "" })
	return seq.Map(settable, FieldParameter)
}

func FieldParameter(f *props.Field) Parameter {
	return Parameter{Flag: f.Flag, Help: f.Help, Row: f.Label, Field: f, Switch: f.Kind == props.ToggleField}
}

// AmendParameters are --add-FLAG and --remove-FLAG, for those of the fields that have them.
func AmendParameters(fields ...*props.Field) (parameters []Parameter) {
	for _, f := range seq.Filter(fields, func(f *props.Field) bool { return f.Amendable }) {
		amend := func(verb, help string, items func(props.Amendment) []string) Parameter {
			return Parameter{
				Flag: verb + "-" + f.Flag, Help: fmt.Sprintf(help, f.Flag), Row: f.Label, Amends: f,
				Get: func(c Change) string { return props.JoinItems(items(c.Amendments.Of(f))) },
				Set: func(c *Change, text string) (err error) {
					c.Amendments, err = c.Amendments.With(f, text, verb == "remove")
					return err
				},
			}
		}
		parameters = append(parameters,
			amend("add", "add or change these `ITEMS` of --%s, and keep the others", func(a props.Amendment) []string { return a.Add }),
			amend("remove", "remove the items of --%s that have these `KEYS`", func(a props.Amendment) []string { return a.Remove }))
	}
	return parameters
}

func (p Parameter) WithHelp(help string) Parameter {
	p.Help = help
	return p
}

func (p Parameter) inRow(row, choice string) Parameter {
	p.Row, p.Choice = row, choice
	return p
}

// ParameterOf finds the parameter that has a flag, such as "--surge".
func ParameterOf(flag string) (Parameter, bool) {
	all := slices.Concat(FieldParameters(props.Fields...), AmendParameters(props.Fields...), trailingFlags, []Parameter{LikeFlag, SnapshotFlag})
	return seq.Find(all, func(p Parameter) bool { return "--"+p.Flag == flag })
}

// The parameters that are not pool properties.
var (
	PoolName     = name("", "the name of a new pool", func(c *Change) *string { return &c.Pool }).inRow("Name", "")
	LikeFlag     = name("like", "copy the settings of this `POOL`", func(c *Change) *string { return &c.Like }).inRow("Copy from", "")
	TempNameFlag = name("temp-name", "the `NAME` of the temporary pool", func(c *Change) *string { return &c.TempName }).inRow("Temporary name", "")
	NewNameFlag  = name("new-name", "move the pods once, to a pool with this `NAME`", func(c *Change) *string { return &c.NewName }).
			inRow("Ends with", "new name")
	SnapshotFlag = name("name", "the snapshot's `NAME`", func(c *Change) *string { return &c.Snapshot }).inRow("Name", "")

	RaiseMinFlag = choice(string(RaiseMinimum), "raise the autoscaler's minimum to the count",
		func(c Change) bool { return c.Route == RaiseMinimum }, func(c *Change) { c.Route = RaiseMinimum }).
		inRow("Autoscaler", "raise its minimum")
	AutoscalerOffFlag = choice(string(AutoscalerOff), "switch the autoscaler off first",
		func(c Change) bool { return c.Route == AutoscalerOff }, func(c *Change) { c.Route = AutoscalerOff }).
		inRow("Autoscaler", "switch it off")
	OffFlag = choice("off", "switch the autoscaler off; the node count stays the same",
		func(c Change) bool { return c.Kind == SetAutoscaler && c.switchesAutoscalerOff() }, func(c *Change) { c.Edits = Autoscaler{}.Edits() }).
		inRow("Autoscaler", "off")
	ImageOnlyFlag = choice("node-image-only", "upgrade to the latest node image, and keep the Kubernetes version",
		func(c Change) bool {
			return c.Kind == Upgrade && !c.Edits.Has(props.Version) && (c.ImageOnly || !c.Edits.Has(props.SourceSnapshot))
		}, func(c *Change) { c.ImageOnly = true }).inRow(props.Version.Label, "image only")

	KeepTempFlag = toggle("keep-temp", "keep the temporary pool as the final pool", func(c *Change) *bool { return &c.KeepTemp }).
			inRow("Ends with", "temporary pool")
	NoDrainFlag = toggle("no-drain", "do not use Kubernetes at all; pods may be killed", func(c *Change) *bool { return &c.Drain.None }).
			inRow("Pods", "no drain")
	DrainFlag = toggle("drain", "in a scale-in, pick the nodes, drain them and delete those machines", func(c *Change) *bool { return &c.DrainFirst }).
			inRow("Scale-in", "drain first")
	ReplaceFlag = toggle("replace", "replace the nodes, so that the pool keeps its count", func(c *Change) *bool { return &c.Replace }).
			inRow("Afterwards", "replace")
	HoldFlag = toggle("hold-before-delete", "pause, with exit code 4, once the pool is empty and before it is deleted", func(c *Change) *bool { return &c.Drain.Hold }).
			inRow("Once empty", "hold")
	NoWaitFlag = toggle("no-wait", "exit once Azure has accepted the change; akspool wait waits for its end", func(c *Change) *bool { return &c.NoWait })

	IgnoreBudgetsFlag = toggle("ignore-pdb", "delete the pods whose disruption budgets refuse an eviction, and ask Azure to ignore budgets too",
		func(c *Change) *bool { return &c.Drain.IgnoreBudgets }).inRow("Budgets", "ignore")

	BatchFlag = value("batch", "drain `N` nodes at a time, a percentage such as 25%, or auto for as many as budgets and capacity allow (default 1)",
		func(c *Change) *Batch { return &c.Drain.Batch }, ParseBatch, Batch.String).inRow("Batch", "")
	SurgeFlag = value("surge", "use only `N` extra nodes, not a whole second pool",
		func(c *Change) *int { return &c.Drain.Surge }, ParseNodes, strconv.Itoa).inRow("Surge", "")
	SoakFlag = value("soak", "keep the drained pool for this `DURATION` before deleting it",
		func(c *Change) *Duration { return &c.Drain.Soak }, DurationFrom(0), Duration.Short).inRow("Soak", "")
	TimeoutFlag = value("drain-timeout", "pause when a wait on Kubernetes has lasted this `DURATION`, such as 10m",
		func(c *Change) *Duration { return &c.Drain.Timeout }, DurationFrom(time.Millisecond), Duration.Short).inRow("Timeout", "")
)

// trailingFlags follow the pool properties on a command line, in this order.
var trailingFlags = []Parameter{
	RaiseMinFlag, AutoscalerOffFlag, OffFlag, ImageOnlyFlag, TempNameFlag, NewNameFlag, KeepTempFlag,
	NoDrainFlag, DrainFlag, IgnoreBudgetsFlag, ReplaceFlag, HoldFlag, BatchFlag, SurgeFlag, SoakFlag, TimeoutFlag, NoWaitFlag,
}

func value[T comparable](flag, help string, member func(*Change) *T, parse func(string) (T, error), format func(T) string) Parameter {
	return Parameter{
		Flag: flag, Help: help,
		Get: func(c Change) string {
			var unset T
			if *member(&c) == unset {
				return ""
			}
			return format(*member(&c))
		},
		Set: func(c *Change, text string) (err error) {
			*member(c), err = parse(text)
			return err
		},
	}
}

func name(flag, help string, member func(*Change) *string) Parameter {
	return value(flag, help, member, ParseName, strings.Clone)
}

func toggle(flag, help string, member func(*Change) *bool) Parameter {
	p := value(flag, help, member, strconv.ParseBool, strconv.FormatBool)
	p.Switch = true
	return p
}

// choice is a switch that picks one of several ways, and so has no opposite.
func choice(flag, help string, chosen func(Change) bool, choose func(*Change)) Parameter {
	p := toggle(flag, help, func(c *Change) *bool { return new(chosen(*c)) })
	p.Set = func(c *Change, text string) error {
		if text != "true" {
			return errors.New("it takes no value")
		}
		choose(c)
		return nil
	}
	return p
}

// ParseName refuses an empty value, which usually comes from an unset shell variable.
func ParseName(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the value is empty")
	}
	return text, nil
}

// ParseNodes reads a number of nodes, from one to a whole pool.
func ParseNodes(text string) (int, error) { return props.ParseCount(text, 1, props.MaxPoolNodes) }

func (c Change) Has(p Parameter) bool {
	if p.Field != nil {
		return c.Edits.Has(p.Field)
	}
	return p.Get(c) != ""
}

// Command is the akspool command line that asks for the change, quoted for a POSIX shell.
func (c Change) Command() string {
	return shellescape.QuoteCommand(append([]string{"akspool"}, c.Args()...))
}

func (c Change) Args() []string {
	if c.Undoes != nil {
		return c.undoArgs()
	}
	args := []string{string(c.Kind), c.Cluster.Short()}
	if c.Kind.OnRotation() {
		args = append([]string{"rotation"}, args...)
	}
	switch {
	case c.NamesNodes():
		args = append(args, c.Nodes...)
	case c.Pool == "" && c.Snapshot != "":
		args = append(args, c.Snapshot)
	default:
		args = append(append(args, cmp.Or(c.Pool, "NAME")), SnapshotFlag.args(c)...)
	}
	return append(args, c.Flags()...)
}

// Flags are the arguments that follow the change's target.
func (c Change) Flags() []string {
	args := LikeFlag.args(c)
	if c.Kind == Add && c.Pool == "" && len(c.Edits) == 0 { // an offer that leaves both to the operator
		args = append(args, "--"+props.VMSize.Flag, "SIZE")
	}
	return append(args, c.flagArgs()...)
}

func (c Change) flagArgs() (args []string) {
	if OffFlag.Get(c) == "" {
		args = c.fieldArgs()
	}
	for _, p := range append(AmendParameters(props.Fields...), trailingFlags...) {
		args = append(args, p.args(c)...)
	}
	for _, consent := range c.Accept {
		args = append(args, "--accept", string(consent))
	}
	return args
}

func (p Parameter) args(c Change) []string {
	switch text := p.Get(c); {
	case text == "":
		return nil
	case p.Switch:
		return []string{"--" + p.Flag}
	default:
		return []string{"--" + p.Flag, text}
	}
}

func (c Change) switchesAutoscalerOff() bool {
	return c.Edits.Has(props.Autoscale) && !c.Edits.Spec().Bool(props.Autoscale)
}

func (c Change) fieldArgs() []string {
	values, off := c.Edits.Spec(), c.switchesAutoscalerOff()
	var args []string
	for _, f := range props.Fields {
		implied := f == props.Autoscale && !off && values.Has(props.MaxCount) || off && (f == props.MinCount || f == props.MaxCount)
		switch {
		case f.Flag == "" || !c.Edits.Has(f) || implied:
		case f.Kind == props.ToggleField:
			args = append(args, "--"+f.Flag+"="+f.Effective(values))
		default:
			args = append(args, "--"+f.Flag, f.Format(values))
		}
	}
	return args
}
