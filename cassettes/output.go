package cassettes

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/internal/values"
)

// The error from [Recorder.Close] wraps one of these when the recording was set
// aside, and the file at Path kept.
var (
	ErrUpstreamFailed = errors.New("the upstream failed")
	ErrChanged        = textfile.ErrChanged
)

// largeSize is that of a plain cassette for which compression is suggested.
const largeSize = 10 << 20

// An output is the files of one recording.
type output struct {
	// path is for messages. A test may change the working folder as it records.
	path, absolute string
	spool          spool
	// cassette and aside are as they were when the recording began. aside is
	// nil if that file is not ours to replace.
	cassette, aside *textfile.Target

	// written is the file that has the recording, once one does, and result
	// what Close said then.
	written string
	result  error
	notes   []string
}

// newOutput leaves no file behind, so a recording that gets no request needs no Close.
func newOutput(path string, synthetic bool) (*output, error) {
	if err := textfile.CheckCompression(path); err != nil {
		return nil, err
	}
	target, err := textfile.Inspect(path, cassetteFile)
	if err != nil {
		return nil, err
	}
	if target.IsStream() {
		return nil, fmt.Errorf("%s was not written: it is not a regular file", path)
	}
	if err := target.Probe(); err != nil {
		return nil, err
	}
	o := &output{path: path, absolute: textfile.Absolute(path), cassette: target}
	o.spool = spool{beside: o.absolute, synthetic: synthetic}
	o.aside, _ = textfile.Inspect(numbered(path, 1, ".failed"), cassetteFile)
	return o, nil
}

// numbered gives "a.yaml.failed", then "a.yaml.2.failed".
func numbered(path string, n int, extension string) string {
	if n > 1 {
		path += "." + strconv.Itoa(n)
	}
	return path + extension
}

func (o *output) add(order int, in Interaction, s *scrubber) error {
	if err := o.spool.add(order, in, s); err != nil {
		return fmt.Errorf("%s was not written: %w", o.path, err)
	}
	return nil
}

// finish calls write, unless an exchange was lost to err. The spool is removed
// only when another file has all of it.
func (o *output) finish(err error, write func(*output) (string, error)) (string, error) {
	if o.written != "" {
		return o.written, o.result
	}
	var path string
	if err == nil {
		path, err = write(o)
	}
	if o.written != "" {
		o.result = err
		o.spool.remove()
	} else if len(o.spool.entries) > 0 {
		err = fmt.Errorf("%w; the exchanges so far are in %s", err, o.spool.file.Name())
	}
	return path, err
}

// save writes the cassette, unless that would lose a better one.
func (o *output) save(ending *outcomes, s *scrubber) error {
	var kept error
	if o.cassette.HasContent() && o.spool.size > MaxFileSize {
		kept = fmt.Errorf("%s was kept: the recording is %w", o.path, errTooLarge)
	} else if o.cassette.HasContent() && ending.failure(&outcomes{}) != "" {
		if how := ending.failure(outcomesIn(o.absolute)); how != "" {
			kept = fmt.Errorf("%s was kept: %w with %s", o.path, ErrUpstreamFailed, how)
		}
	}
	if kept == nil {
		err := o.replace(s)
		// A failure is saved where there is no cassette, but it is not a good recording.
		if err == nil && (o.cassette.HasContent() || ending.failure(&outcomes{}) == "") && o.aside != nil && o.aside.RemoveIfUnchanged() {
			o.note("deleted %s, which held an earlier run", numbered(o.path, 1, ".failed"))
		}
		if !errors.Is(err, ErrChanged) {
			return err
		}
		kept = fmt.Errorf("%s was kept: %w, such as another recorder", o.path, ErrChanged)
	}
	aside, err := o.setAside(s)
	if err != nil {
		return errors.Join(kept, err)
	}
	return fmt.Errorf("%w; this run is in %s", kept, aside)
}

// replace makes the recording the cassette, unless that would change only its timing.
func (o *output) replace(s *scrubber) error {
	if o.cassette.HasContent() {
		prints, err := o.spool.fingerprints(s)
		if err != nil {
			return err
		}
		if holds(o.absolute, o.spool.synthetic, s.withoutSecrets(o.spool.values.seen()), prints) {
			o.written = o.path
			o.note("%s is unchanged: this recording differs from it only in timing", o.path)
		}
	}
	if o.written == "" {
		if err := o.write(o.cassette, o.path, s); err != nil {
			return err
		}
	}
	for _, name := range values.Lacking(o.spool.values.seen(), o.spool.values.values) {
		o.note("the value %s is in no exchange, so %s does not list it", name, o.path)
	}
	if o.spool.size >= largeSize && textfile.CompressionNamed(o.path) == nil {
		o.note("%s has %d MB, since each request repeats its history; name it %[1]s.zst or %[1]s.gz to have it compressed", o.path, o.spool.size>>20)
	}
	return nil
}

func (o *output) note(format string, args ...any) {
	o.notes = append(o.notes, fmt.Sprintf(format, args...))
}

// setAside replaces the failed run from before this recording, and no other file.
func (o *output) setAside(s *scrubber) (string, error) {
	for n, target := 1, o.aside; ; n, target = n+1, nil {
		path, absolute := numbered(o.path, n, ".failed"), numbered(o.absolute, n, ".failed")
		if target == nil {
			if _, err := os.Lstat(absolute); err == nil {
				continue
			}
			var err error
			if target, err = textfile.Inspect(absolute, cassetteFile); err != nil {
				return "", err
			} else if target.HasContent() { // it has only just appeared
				continue
			}
		}
		if err := o.write(target, path, s); !errors.Is(err, ErrChanged) {
			return path, err
		}
	}
}

func (o *output) write(target *textfile.Target, path string, s *scrubber) error {
	draft := target.Draft()
	defer draft.Discard()
	// A run that is set aside may be renamed, so the cassette's name decides for it too.
	if err := textfile.Compress(o.path, draft, func(w io.Writer) error { return o.spool.copyTo(w, s) }); err != nil {
		return err
	}
	if err := draft.CommitIfUnchanged(); err != nil {
		return err
	}
	o.written = path
	return nil
}
