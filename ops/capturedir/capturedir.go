// Package capturedir writes a cluster's snapshot into a folder, and never replaces a file.
package capturedir

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"akspool/ops/capture"
	"akspool/ops/errs"
)

// Check refuses a path that is neither free nor an empty folder.
func Check(dir string) error {
	const fix = "Name a new or an empty folder."
	switch entries, err := os.ReadDir(dir); {
	case len(entries) > 0:
		return errs.Invalidf(fix, "the folder %s is not empty", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return errs.Invalidf(fix, "cannot write the snapshot to %s: %v", dir, cause(err))
	}
	return nil
}

// Write leaves nothing behind if it fails. Only the owner can read the files, and any folder that is made for them.
func Write(dir string, files []capture.File) (err error) {
	if err := Check(dir); err != nil {
		return err
	}
	var made []string // the outermost last
	for at := filepath.Clean(dir); at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(at); errors.Is(err, fs.ErrNotExist) {
			made = append(made, at)
		}
	}
	err = os.MkdirAll(dir, 0o700)
	// The simulator refuses a folder without the first file, so a process that is killed leaves nothing that passes for a snapshot.
	for _, file := range slices.Backward(files) {
		if err != nil {
			break
		}
		var out *os.File
		if out, err = os.OpenFile(filepath.Join(dir, file.Name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			made = slices.Insert(made, 0, out.Name())
			_, err = out.Write(file.Content)
			err = cmp.Or(err, out.Close())
		}
	}
	if err == nil {
		return nil
	}
	for _, path := range made {
		_ = os.Remove(path) // the first error is the one to report
	}
	return errs.Invalidf("Name a folder that you can write to, on a disk with room.", "cannot write the snapshot to %s: %v", dir, cause(err))
}

func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

// AsScenario spells a folder so that --scenario cannot take it for the name of an incident.
func AsScenario(dir string) string {
	if filepath.Base(dir) == dir && dir != "." && dir != ".." {
		return "." + string(filepath.Separator) + dir
	}
	return dir
}
