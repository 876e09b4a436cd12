package ops

import (
	"cmp"
	"strconv"
	"strings"
	"time"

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
	if c.Kind.OnNodes() {
		args = append(args, c.Nodes...)
	} else {
		args = append(args, cmp.Or(c.Pool, "NAME"))
	}
	value := func(flag, text string) {
		if text != "" && text != "0" {
			args = append(args, "--"+flag, text)
		}
	}
	toggle := func(flag string, on bool) {
		if on {
			args = append(args, "--"+flag)
		}
	}
	if c.Like != "" {
		args = append(args, "--like", c.Like)
	}
	if c.Kind == Add && c.Pool == "" && len(c.Edits) == 0 { // an offer that leaves both to the operator
		args = append(args, "--"+props.VMSize.Flag, "SIZE")
	}
	args = append(args, c.fieldArgs()...)
	toggle(string(c.Route), c.Route != "")
	toggle("node-image-only", c.Kind == Upgrade && !c.Edits.Has(props.Version))
	value("temp-name", c.TempName)
	value("new-name", c.NewName)
	toggle("keep-temp", c.KeepTemp)
	toggle("no-drain", c.Drain.None)
	toggle("drain", c.DrainFirst)
	toggle("replace", c.Replace)
	toggle("hold-before-delete", c.Drain.Hold)
	value("batch", c.Drain.Batch.String())
	value("surge", strconv.Itoa(c.Drain.Surge))
	value("soak", c.Drain.Soak.flag())
	value("drain-timeout", c.Drain.Timeout.flag())
	for _, consent := range c.Accept {
		value("accept", string(consent))
	}
	return args
}

func (c Change) fieldArgs() []string {
	values := c.Edits.Spec()
	off := c.Edits.Has(props.Autoscale) && !values.Bool(props.Autoscale)
	if off && c.Kind == SetAutoscaler {
		return []string{"--off"}
	}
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

// flag is the duration without its idle units, 10m for 10m0s, and empty for zero.
func (d Duration) flag() string {
	if d == 0 {
		return ""
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(time.Duration(d).String())
}
