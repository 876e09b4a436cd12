package planfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops/errs"
)

// marker finds the kind even in a file that is damaged, so that saving the plan again repairs it.
var marker = regexp.MustCompile(`"kind"\s*:\s*"` + kind + `"`)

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
