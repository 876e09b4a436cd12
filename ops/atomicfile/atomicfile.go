// Package atomicfile replaces a file in one step, so that no reader sees a part of it.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Write replaces a file of the cache directory. Only its owner can read the file and any folder that is made for it.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Replace(path, data, 0o600)
}

// Replace writes a file into a folder that exists. The umask applies to the mode.
func Replace(path string, data []byte, mode os.FileMode) error {
	temp, err := os.OpenFile(path+"."+rand.Text()[:10], os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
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
