package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/planfile"
	"akspool/ops/rollout"
)

// reportFlag declares --report. A path that cannot take the report is refused before anything is read.
func reportFlag(command *cobra.Command, path *string) {
	parsedFlag(command.Flags(), path, func(text string) (string, error) { return text, checkReportPath(text) },
		"report", "write what happened to this `FILE`, as Markdown for the change ticket")
	_ = command.MarkFlagFilename("report", "md") // fails only for an unknown flag
}

func checkReportPath(path string) error {
	info, missing := os.Stat(path)
	switch {
	case path == "" || path == "-":
		return errors.New("it takes the name of a file, such as report.md")
	case missing != nil || info.IsDir():
	case !info.Mode().IsRegular(): // such as /dev/stderr; to open a pipe would wait for its reader
		return nil
	case isPlan(path):
		return fmt.Errorf("%s is a saved plan, so it is not overwritten", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	if info, err := os.Lstat(path); missing != nil && err == nil && info.Mode().IsRegular() {
		defer os.Remove(path)
	}
	return file.Close()
}

func isPlan(path string) bool {
	_, err := planfile.Read(path)
	return err == nil
}

// writeReport returns how the rollout ended, or else the failure to write its report.
func (a *app) writeReport(e *engine.Engine, b rollout.Board, path string, ended error) error {
	if path == "" {
		return ended
	}
	_ = a.out.flush() // for the order on a terminal; Run reports a failure
	switch err := os.WriteFile(path, []byte(e.RolloutReport(b)), 0o666); {
	case err == nil:
		a.err.line("The report is in %s.", path)
		_ = a.err.flush() // the file is what was asked for
	case ended == nil:
		return errs.Errorf(errs.Remote, "the change is done, but its report could not be written: %v", err).
			WithFix("To get the report, apply the plan again with another --report. That changes nothing.")
	default:
		a.warn("the report could not be written: " + fullStop(err.Error()))
	}
	return ended
}
