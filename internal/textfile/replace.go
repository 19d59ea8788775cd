package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Replace puts what write produces at path, whole or not at all. It writes
// through a symbolic link, and keeps an existing file's mode.
func Replace(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // a rename would replace a device or pipe
		return fmt.Errorf("%s was not written: not a regular file", path)
	}
	isNew := errors.Is(err, fs.ErrNotExist)
	r, w := io.Pipe()
	produced := make(chan error, 1)
	go func() {
		err := write(w)
		produced <- err
		w.CloseWithError(err)
	}()
	err = atomic.WriteFile(path, r)
	r.Close()
	if cause := <-produced; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return cause
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	if isNew {
		_ = os.Chmod(path, 0o644) // it was made private; some file systems have no modes
	}
	return nil
}
