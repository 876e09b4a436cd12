package planfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops/atomicfile"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Write saves a plan in one step. It replaces only another plan, and writes nothing that Read would refuse.
func Write(path string, p rollout.Plan) error {
	if err := cmp.Or(CheckDestination(path), p.Refusal(), refuseSecrets(p)); err != nil {
		return err
	}
	text, err := encode(p)
	if err == nil && len(text) > MaxBytes {
		return errs.Errorf(errs.Invalid, "the plan is larger than %d MiB, which is the limit of a file", MaxBytes>>20).WithFix("Split it into rollouts of fewer pools.")
	}
	if err == nil {
		_, err = source{path, text}.decode()
	}
	if err != nil {
		return errs.Errorf(errs.Bug, "akspool has a bug, and could not read the plan that it was about to save: %s", errs.From(err).Message)
	}
	target, _ := filepath.EvalSymlinks(path) // empty for a new file
	if err := atomicfile.Replace(cmp.Or(target, path), []byte(text), 0o666); err != nil {
		return errs.Errorf(errs.Remote, "the plan could not be saved to %s: %v", path, cause(err))
	}
	return nil
}

// refuseSecrets looks at the values that are written to Azure. They are the only ones that a digest cannot stand for.
func refuseSecrets(p rollout.Plan) error {
	for _, m := range p.Members {
		change := m.Shown.Change
		if u := change.Undoes; u != nil {
			restored := slices.Concat(u.Changes, props.Diffs("{}", change.Body), props.Unknown{}.Diffs(change.Body.Unknown()))
			if d, found := seq.Find(restored, props.Diff.MayHoldSecret); found {
				return errs.Errorf(errs.Refused, "%.80q in run %s looks like a password or a token, or is free text that may hold one, and a saved plan holds no secret", d.Field, u.ID).
					WithFix("No file was written. Undo the run without saving the plan.")
			}
			change.Undoes = nil // its command would leave out the values that come from the history
		}
		if args := change.Args(); slices.ContainsFunc(args, txt.HasCredential) {
			flag := args[max(0, slices.IndexFunc(args, txt.HasCredential)-1)]
			return errs.Errorf(errs.Refused, "the value of %s looks like a password or a token, and a saved plan holds no secret", flag).
				WithFix("No file was written. Leave that value out, or apply the change without saving it.")
		}
	}
	return nil
}

// CheckDestination refuses a path that has no folder, or that holds something other than a plan.
func CheckDestination(path string) error {
	refuse := func(format string, args ...any) error { return errs.Errorf(errs.Invalid, format, args...) }
	if path == "" {
		return refuse("the name of the file is empty")
	}
	if folder, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) || err == nil && !folder.IsDir() {
		return refuse("there is no folder %s", filepath.Dir(path))
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return refuse("%s cannot be written: %v", path, cause(err))
	case info.IsDir():
		return refuse("%s is a folder: name a file in it, such as %s", path, filepath.Join(path, "plan.json"))
	case info.Mode().IsRegular():
		if text, err := load(path); err == nil && (strings.TrimSpace(text) == "" || marker.MatchString(text)) {
			return nil
		}
	}
	return refuse("%s exists and is not a plan, so it is not overwritten", path)
}

// ApplyCommand is the command line that applies a file.
func ApplyCommand(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return "akspool apply " + shellescape.Quote(path)
}

// cause is a system error without the path, which the message has already.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
