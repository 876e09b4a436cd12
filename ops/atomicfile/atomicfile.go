// Package atomicfile writes the files of the cache directory.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write replaces a file in one step, so that no reader sees a part of it. Only its owner can read the file and any
// folder that is made for it.
func Write(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
