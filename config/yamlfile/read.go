// Package yamlfile reads files that people write by hand, and says where and why one is wrong.
//
// yaml/v3 does the parsing. The decoding is done here, because existing files rely on keys in any letter case and
// with or without - and _, which yaml/v3 does not accept.
package yamlfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is three times a dump of 10,000 clusters.
const MaxFileBytes = 256 << 20

type Error struct {
	File    string
	Line    int // 0 if it is about the whole file
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Read gives a file's text as UTF-8 without a byte order mark. UTF-16 is known by its mark.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return ReadOpen(file, path)
}

// ReadOpen is Read for a file that is open, which it closes. The path is for messages.
func ReadOpen(file fs.File, path string) ([]byte, error) {
	defer file.Close()
	tooLarge := &Error{File: path, Message: fmt.Sprintf("the file is larger than %d MiB", MaxFileBytes>>20)}
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, tooLarge
	}
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, MaxFileBytes+1), unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxFileBytes:
		return nil, tooLarge
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		at := bytes.IndexFunc(data, func(r rune) bool { return r == utf8.RuneError || r == 0 })
		return nil, &Error{path, 1 + bytes.Count(data[:at], []byte("\n")), "this is not UTF-8 text. Save the file as UTF-8."}
	}
	return data, nil
}
