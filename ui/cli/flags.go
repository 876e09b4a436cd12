package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"akspool/config"
	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
)

// choiceFlag takes one of some words, in any letter case, and completes them.
func choiceFlag(command *cobra.Command, flags *pflag.FlagSet, into *string, name, shorthand, usage string, words ...string) {
	flags.FuncP(name, shorthand, usage, func(text string) error {
		if *into = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(words, *into) {
			return fmt.Errorf("%q is not one of %s", text, strings.Join(words, ", "))
		}
		return nil
	})
	completeFlag(command, name, words)
}

func parsedFlag[T any](flags *pflag.FlagSet, into *T, parse func(string) (T, error), name, usage string) {
	var earlier *string
	flags.Func(name, usage, func(text string) (err error) {
		if earlier != nil && *earlier != text {
			return fmt.Errorf("it takes one value, but both %q and %q are given", *earlier, text)
		}
		earlier = &text
		*into, err = parse(text)
		return err
	})
}

// nameFlag refuses an empty value, which in a script is a variable that was never set.
func nameFlag(flags *pflag.FlagSet, into *string, name, usage string) {
	parsedFlag(flags, into, func(text string) (string, error) {
		if strings.TrimSpace(text) == "" {
			return "", errors.New("the value is empty")
		}
		return text, nil
	}, name, usage)
}

// request gathers a change from the flags of a command.
type request struct {
	command *cobra.Command
	change  ops.Change
	typed   map[*props.Field][]string
	preset  string
}

func newRequest(command *cobra.Command, op operation) *request {
	r := &request{command: command, change: ops.Change{Kind: op.kind}, typed: map[*props.Field][]string{}}
	if op.flags != nil {
		op.flags(r)
	}
	r.acceptFlag()
	return r
}

var azShorthands = map[*props.Field]string{props.Count: "c", props.VMSize: "s", props.Version: "k", props.Zones: "z"}

// fields adds the flags of pool properties.
func (r *request) fields(fields ...*props.Field) {
	for _, f := range fields {
		if f.Flag == "" {
			continue
		}
		collect := func(text string) error {
			r.typed[f] = append(r.typed[f], text)
			return nil
		}
		if f.Kind == props.ToggleField {
			r.command.Flags().BoolFunc(f.Flag, f.Help, collect)
		} else {
			r.command.Flags().FuncP(f.Flag, azShorthands[f], fieldUsage(f), collect)
			completeFlag(r.command, f.Flag, f.Choices)
		}
	}
}

func fieldUsage(f *props.Field) string {
	if f.Kind == props.ChoiceField {
		return f.Help + " (" + strings.Join(f.Choices, ", ") + ")"
	}
	return f.Help
}

// edits parses the field flags that were given.
func (r *request) edits() (props.Edits, error) {
	var edits props.Edits
	for _, f := range props.Fields {
		if texts, given := r.typed[f]; given {
			edit, err := f.Parse(texts...)
			if err != nil {
				failure := *errs.From(err)
				failure.Message = "--" + f.Flag + strings.TrimPrefix(failure.Message, f.Label)
				return nil, &failure
			}
			edits = append(edits, edit)
		}
	}
	return edits, nil
}

// toggle adds a switch that does something to the change.
func (r *request) toggle(name, usage string, on func()) {
	r.command.Flags().BoolFunc(name, usage, func(text string) error {
		if text != "true" {
			return errors.New("it takes no value")
		}
		on()
		return nil
	})
}

// exclusive refuses two of the flags together.
func (r *request) exclusive(flags ...string) {
	r.demand(func(given []string) error {
		if len(given) > 1 {
			return fmt.Errorf("--%s and --%s exclude each other", given[0], given[1])
		}
		return nil
	}, flags)
}

// required refuses a command line with none of the flags.
func (r *request) required(flags ...string) {
	r.demand(func(given []string) error {
		if len(given) == 0 {
			return fmt.Errorf("%s needs --%s", r.command.Name(), strings.Join(flags, " or --"))
		}
		return nil
	}, flags)
}

// onlyWith refuses the flags without the one that gives them a meaning.
func (r *request) onlyWith(needed string, flags ...string) {
	r.demand(func(given []string) error {
		if len(given) > 0 && !r.command.Flags().Changed(needed) {
			return fmt.Errorf("--%s needs --%s", given[0], needed)
		}
		return nil
	}, flags)
}

func (r *request) requiresAField() {
	r.demand(func([]string) error {
		if len(r.typed) == 0 {
			return fmt.Errorf("%s needs a field to change, such as --%s", r.command.Name(), props.Labels.Flag)
		}
		return nil
	}, nil)
}

// demand stands in for cobra's flag groups, whose messages are not for operators.
func (r *request) demand(check func(given []string) error, flags []string) {
	r.command.Args = cobra.MatchAll(r.command.Args, func(command *cobra.Command, _ []string) error {
		return check(slices.DeleteFunc(slices.Clone(flags), func(name string) bool { return !command.Flags().Changed(name) }))
	})
}

func (r *request) noDrainFlag() {
	r.command.Flags().BoolVar(&r.change.Drain.None, "no-drain", false, "do not use Kubernetes at all; pods may be killed")
}

func (r *request) timeoutFlag() {
	parsedFlag(r.command.Flags(), (*time.Duration)(&r.change.Drain.Timeout), config.Timeout,
		"drain-timeout", "pause when a wait on Kubernetes has lasted this `DURATION`, such as 10m")
}

func (r *request) drainFlags() {
	parsedFlag(r.command.Flags(), &r.change.Drain.Batch, ops.ParseBatch,
		"batch", "drain `N` nodes at a time, a share such as 25%, or auto for as many as budgets and room allow (default 1)")
	completeFlag(r.command, "batch", []string{"auto"})
	r.timeoutFlag()
}

func (r *request) holdFlag() {
	r.command.Flags().BoolVar(&r.change.Drain.Hold, "hold-before-delete", false, "pause, with exit code 4, once the pool is empty and before it is deleted")
}

func optionalDrainFlags(r *request) {
	r.drainFlags()
	r.noDrainFlag()
}
