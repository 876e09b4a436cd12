package cli

import (
	"errors"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/planfile"
	"akspool/ops/rollout"
)

// outFlag declares --out. A path that cannot take a plan is refused before anything is read.
func outFlag(command *cobra.Command, path *string) {
	command.Flags().Func("out", "save the plan to this `FILE` for akspool apply, and write nothing to Azure", func(text string) error {
		if slices.Contains([]string{"-", "json", "table"}, text) { // az takes --out for --output
			return errors.New("it takes the name of a file, such as plan.json; -o sets the format of the output")
		}
		*path = text
		return planfile.CheckDestination(text)
	})
	_ = command.MarkFlagFilename("out", "json") // fails only for an unknown flag
}

// saveChange prints the plan of a single change, and saves it unless it is blocked.
func (a *app) saveChange(shown ops.Plan, how consent) error {
	a.preview(shown, how.export)
	if err := a.blocked(shown); err != nil {
		a.err.scope += " --out " + shellescape.Quote(how.out) // the command that gives the consents must not apply the change
		return err
	}
	if shown.Change.Kind == ops.Undo {
		a.warn("there is nothing to undo, so no file was written.")
		return nil
	}
	return a.save(how.out, rollout.Of(shown))
}

// save writes a plan that has been printed, and says how to apply it. The caller has made it ForAnyLogin, and has refused
// it if it is blocked.
func (a *app) save(path string, p rollout.Plan) error {
	if err := planfile.Write(path, p); err != nil {
		return err
	}
	_ = a.out.flush() // for the order on a terminal; Run reports a failure
	a.err.line("")
	a.err.command("", "Saved the plan to "+path+". Nothing was written to Azure. To apply it", planfile.ApplyCommand(path))
	_ = a.err.flush() // the file is what was asked for
	return nil
}
