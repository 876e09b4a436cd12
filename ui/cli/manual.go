package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

func (a *app) manual() *cobra.Command {
	command := &cobra.Command{
		Use: "manual DIR", Short: "Write the man pages and the completion scripts", Example: "  akspool manual dist/share",
		Hidden: true, Args: asInUse,
	}
	command.RunE = action(func(_ context.Context, args []string) error {
		root, man, scripts := command.Root(), filepath.Join(args[0], "man", "man1"), filepath.Join(args[0], "completions")
		if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(scripts, 0o755)); err != nil {
			return err
		}
		asMarkdown(root)
		return errors.Join(
			doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "akspool " + a.Version, Manual: "akspool manual"}, man),
			root.GenBashCompletionFileV2(filepath.Join(scripts, "akspool.bash"), true),
			root.GenZshCompletionFile(filepath.Join(scripts, "_akspool")),
			root.GenFishCompletionFile(filepath.Join(scripts, "akspool.fish"), true),
			root.GenPowerShellCompletionFileWithDesc(filepath.Join(scripts, "akspool.ps1")),
		)
	})
	return command
}

var indentedLines = regexp.MustCompile(`(?m)(^  \S.*\n?)+`)

// asMarkdown rewrites the descriptions as Markdown that includes the flags, and hides those from cobra. Its own man pages
// run tables into a paragraph, and print a flag's default where the name of its value belongs.
func asMarkdown(command *cobra.Command) {
	for _, below := range command.Commands() { // first, while the flags that they inherit still show
		asMarkdown(below)
	}
	command.InitDefaultHelpFlag()
	command.Long = indentedLines.ReplaceAllString(cmp.Or(command.Long, command.Short), "\n```\n$0\n```\n") +
		optionsSection("OPTIONS", command.NonInheritedFlags()) + optionsSection("OPTIONS OF EVERY COMMAND", command.InheritedFlags())
	command.Use, command.DisableFlagsInUseLine = command.Use+" [flags]", true
	command.NonInheritedFlags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
}

func optionsSection(title string, flags *pflag.FlagSet) string {
	if !flags.HasAvailableFlags() {
		return ""
	}
	var section strings.Builder
	fmt.Fprintf(&section, "\n\n# %s\n", title)
	flags.VisitAll(func(flag *pflag.Flag) {
		if name, usage := spelling(flag); !flag.Hidden {
			fmt.Fprintf(&section, "\n**%s**\n: %s\n", name, usage)
		}
	})
	return section.String()
}

// spelling gives a flag as --help does: "-o, --output FORMAT".
func spelling(flag *pflag.Flag) (name, usage string) {
	value, usage := pflag.UnquoteUsage(flag)
	name = strings.TrimSpace("--" + flag.Name + " " + value)
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	return name, usage
}
