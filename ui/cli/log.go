package cli

import (
	"log/slog"
	"os"
	"path/filepath"
	"sync"
)

// maxLogBytes is the size at which the next start rotates the log. One older file is kept.
const maxLogBytes = 5 << 20

// logFile is opened on the first write, so a command that logs nothing does not touch the disk. Errors in writing the log
// are ignored.
type logFile struct {
	path string
	once sync.Once
	file *os.File
}

// in gives the logger of a state directory. Without one, lines are dropped.
func (l *logFile) in(dir string) *slog.Logger {
	if dir == "" {
		return slog.New(slog.DiscardHandler)
	}
	if l.path == "" {
		l.path = filepath.Join(dir, "akspool.log")
	}
	return slog.New(slog.NewTextHandler(l, nil))
}

func (l *logFile) Write(line []byte) (int, error) {
	l.once.Do(func() {
		_ = os.MkdirAll(filepath.Dir(l.path), 0o700)
		if info, err := os.Stat(l.path); err == nil && info.Size() > maxLogBytes {
			_ = os.Rename(l.path, l.path+".1")
		}
		l.file, _ = os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	})
	return l.file.Write(line) // a nil file gives an error
}

func (l *logFile) close() {
	l.once.Do(func() {})
	_ = l.file.Close()
}
