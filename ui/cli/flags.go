package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"akspool/config/yamlfile"
	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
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

// singleFlag refuses to be given twice with different values.
func singleFlag(flags *pflag.FlagSet, name, usage string, set func(string) error) {
	var earlier *string
	flags.Func(name, usage, func(text string) error {
		if earlier != nil && *earlier != text {
			return fmt.Errorf("it takes one value, but both %q and %q are given", *earlier, text)
		}
		earlier = &text
		return set(text)
	})
}

func parsedFlag[T any](flags *pflag.FlagSet, into *T, parse func(string) (T, error), name, usage string) {
	singleFlag(flags, name, usage, func(text string) (err error) {
		*into, err = parse(text)
		return err
	})
}

func parsePositive(text string) (int, error) {
	if n, err := props.ParseCount(text, 1, math.MaxInt32); err == nil {
		return n, nil
	}
	return 0, fmt.Errorf("%q is not a whole number above 0", text)
}

type request struct {
	op      *plan.Operation
	command *cobra.Command
	change  ops.Change
	typed   map[*props.Field][]string
	preset  string
}

var azShorthands = map[*props.Field]string{props.Count: "c", props.VMSize: "s", props.Version: "k", props.Zones: "z"}

func newRequest(command *cobra.Command, op *plan.Operation) *request {
	r := &request{op: op, command: command, change: ops.Change{Kind: op.Kind}, typed: map[*props.Field][]string{}}
	for _, p := range op.Parameters {
		r.addFlag(p)
		if p.Flag == ops.LikeFlag.Flag {
			parsedFlag(command.Flags(), &r.preset, ops.ParseName, "preset", "start from the preset with this `NAME` in the configuration")
		}
	}
	completeFlag(command, ops.BatchFlag.Flag, []string{"auto"})
	r.acceptFlag()
	command.Args = cobra.MatchAll(command.Args, func(*cobra.Command, []string) error { return r.checkCombination() })
	return r
}

func (r *request) addFlag(p ops.Parameter) {
	flags := r.command.Flags()
	set := func(text string) error {
		if p.Field == nil {
			return p.Set(&r.change, text)
		}
		r.typed[p.Field] = append(r.typed[p.Field], text)
		return nil
	}
	switch {
	case p.Switch:
		flags.BoolFunc(p.Flag, p.Help, set)
	case p.Amends != nil:
		flags.Func(p.Flag, p.Help, set)
	case p.Field == nil:
		singleFlag(flags, p.Flag, p.Help, set)
	default:
		if len(p.Field.Choices) > 0 {
			p.Help += " (" + strings.Join(p.Field.Choices, ", ") + ")"
		}
		if p.Field.TakesFile() {
			p.Help += "; or a file that holds it"
		}
		flags.FuncP(p.Flag, azShorthands[p.Field], p.Help, set)
		if !slices.Contains(sizeFields, p.Field) { // see completeSizeFlags
			completeFlag(r.command, p.Flag, p.Field.Choices)
		}
	}
	flags.Lookup(p.Flag).Hidden = p.Hidden
	switch {
	case p.Field == nil || r.op.Target == plan.NewPool && p.Switch:
	case p.Field.OffFlag() != "":
		flags.BoolFunc(p.Field.OffFlag(), "the same as --"+p.Flag+"=false", func(text string) error {
			off, err := strconv.ParseBool(text)
			return cmp.Or(err, set(strconv.FormatBool(!off)))
		})
		flags.Lookup(p.Field.OffFlag()).Hidden = p.Hidden
	case p.Field.Az != "" && p.Field.Az != p.Flag && !r.op.Takes(ops.Parameter{Flag: p.Field.Az}):
		flags.Func(p.Field.Az, "the same as --"+p.Flag, set)
	}
}

// checkCombination replaces cobra's flag groups, whose messages are hard to read.
func (r *request) checkCombination() error {
	given := func(p ops.Parameter) bool { return r.command.Flags().Changed(p.Flag) || len(r.typed[p.Field]) > 0 }
	for _, p := range []ops.Parameter{ops.BatchFlag, ops.TimeoutFlag} {
		if given(p) && r.op.Kind != ops.Undo && r.op.Takes(ops.DrainFlag) && !given(ops.DrainFlag) {
			return fmt.Errorf("--%s needs --%s", p.Flag, ops.DrainFlag.Flag)
		}
	}
	switch oneOf := r.op.OneOf; {
	case len(oneOf) == 0 || slices.ContainsFunc(oneOf, given):
	case len(oneOf) > 3:
		example := oneOf[0].Flag
		if r.op.Takes(ops.FieldParameter(props.Labels)) {
			example = props.Labels.Flag
		}
		return fmt.Errorf("%s needs a field to change, such as --%s", r.op.Kind, example)
	default:
		return fmt.Errorf("%s needs --%s", r.op.Kind, strings.Join(seq.Map(oneOf, func(p ops.Parameter) string { return p.Flag }), " or --"))
	}
	for _, pair := range r.op.Exclusive {
		if given(pair[0]) && given(pair[1]) {
			return fmt.Errorf("--%s and --%s cannot be used together", pair[0].Flag, pair[1].Flag)
		}
	}
	return nil
}

// edits parses the field flags that were given.
func (r *request) edits() (props.Edits, error) {
	var edits props.Edits
	for _, f := range props.Fields {
		if texts, given := r.typed[f]; given {
			edit, err := parseFlag(f, texts)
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

// parseFlag reads the value from a file where az does, if there is a file of that name.
func parseFlag(f *props.Field, texts []string) (props.Edit, error) {
	if !f.TakesFile() || len(texts) > 1 {
		return f.Parse(texts...)
	}
	if _, err := os.Stat(texts[0]); err != nil {
		return f.Parse(texts...)
	}
	content, err := yamlfile.Read(texts[0])
	switch {
	case err != nil:
		return props.Edit{}, errs.Errorf(errs.Invalid, "%s: %v", f.Label, err)
	case len(bytes.TrimSpace(content)) == 0:
		return props.Edit{}, errs.Errorf(errs.Invalid, "%s: the file %s is empty", f.Label, texts[0]).WithFix(`To remove the setting, give "".`)
	}
	return f.Parse(strings.ReplaceAll(string(content), "\r\n", "\n"))
}
