package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func usageError(command *cobra.Command, err error) *errs.Error {
	failure := errs.Errorf(errs.Invalid, "%v", err).WithFix("See `%s --help`.", command.CommandPath())
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		failure.Message = fmt.Sprintf("--%s: %v", invalid.GetFlag().Name, invalid.Unwrap())
		if invalid.GetFlag().Name == "output" && slices.Contains(reportFormats, strings.ToLower(invalid.GetValue())) {
			failure = failure.WithFix("Only `akspool audit` prints Markdown and CSV on request.")
		}
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if typed := command.Flags().Args(); !command.HasParent() && len(typed) > 0 {
			return unknownCommand(command, typed[0])
		}
		var flags []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag.Name) })
		if nearest := nearestFlag(unknown.GetSpecifiedName(), flags); nearest != "" {
			failure = failure.WithFix("Did you mean --%s?", nearest)
		}
	}
	return failure
}

// nearestFlag also knows --vm-size for --node-vm-size.
func nearestFlag(typed string, flags []string) string {
	if len(typed) < 2 {
		return ""
	}
	if at := slices.IndexFunc(flags, func(flag string) bool { return flag == "node-"+typed || flag == "node-vm-"+typed }); at >= 0 {
		return flags[at]
	}
	return txt.Nearest(typed, flags)
}

func commandNames(parent *cobra.Command) []string {
	return seq.Map(seq.Filter(parent.Commands(), (*cobra.Command).IsAvailableCommand), (*cobra.Command).Name)
}

func unknownCommand(parent *cobra.Command, typed string) *errs.Error {
	failure := errs.Errorf(errs.Invalid, "there is no command %q", typed)
	if nearest := txt.Nearest(typed, commandNames(parent)); nearest != "" {
		return failure.WithFix("Did you mean `%s %s`?", parent.CommandPath(), nearest)
	}
	return failure.WithFix("`%s --help` lists the commands.", parent.CommandPath())
}

// commandOrCluster treats a single argument as a cluster, unless the UI cannot open and the word resembles a command.
func (a *app) commandOrCluster(root *cobra.Command, args []string) error {
	if len(args) > 1 || len(args) == 1 && a.needTerminal() != nil && txt.Nearest(args[0], commandNames(root)) != "" {
		return unknownCommand(root, args[0])
	}
	return nil
}

// needSubcommand is the action of a command that only groups others.
func needSubcommand(parent *cobra.Command, args []string) error {
	if len(args) > 0 {
		return unknownCommand(parent, args[0])
	}
	return fmt.Errorf("%s needs one of %s", parent.Name(), strings.Join(commandNames(parent), ", "))
}

// asInUse checks the arguments against the command's usage line, such as "nodes CLUSTER [POOL]".
func asInUse(command *cobra.Command, args []string) error {
	wanted := strings.Fields(command.Use)[1:]
	for i, name := range wanted {
		if strings.TrimSpace(optional(args, i)) == "" && (i < len(args) || !strings.HasPrefix(name, "[")) {
			return errs.Errorf(errs.Invalid, "%s is missing", strings.Trim(name, "[].")).WithFix("Usage: %s", command.UseLine())
		}
	}
	if len(args) > len(wanted) && !strings.HasSuffix(command.Use, "...") {
		fix := "Usage: " + command.UseLine()
		if command.Flags().Lookup(props.Zones.Flag) != nil {
			fix = "Separate a list with commas, as in --zones 1,2, and give a switch its value with =."
		}
		return errs.Errorf(errs.Invalid, "%q is an unexpected argument", args[len(wanted)]).WithFix("%s", fix)
	}
	return nil
}
