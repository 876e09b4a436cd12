package ops

import (
	"cmp"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops/props"
)

// Command is the akspool command line that asks for the change, quoted for a POSIX shell.
func (c Change) Command() string {
	return shellescape.QuoteCommand(append([]string{"akspool"}, c.Args()...))
}

// Args are the arguments of that command.
func (c Change) Args() []string {
	args := []string{string(c.Kind), c.Cluster.Short()}
	if c.Kind.OnRotation() {
		args = append([]string{"rotation"}, args...)
	}
	if c.NamesNodes() {
		args = append(args, c.Nodes...)
	} else {
		args = append(args, cmp.Or(c.Pool, "NAME"))
	}
	args = append(args, LikeFlag.args(c)...)
	if c.Kind == Add && c.Pool == "" && len(c.Edits) == 0 { // an offer that leaves both to the operator
		args = append(args, "--"+props.VMSize.Flag, "SIZE")
	}
	if OffFlag.Get(c) == "" {
		args = append(args, c.fieldArgs()...)
	}
	for _, p := range trailingFlags {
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
