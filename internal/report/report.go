// Package report renders the results of run, check and serve: as text for a
// terminal, JSON Lines, JUnit XML, GitHub annotations, or one HTML page.
// None of them holds a secret.
package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/steptwo/steptwo/internal/phrase"
)

// A Format is a way to write results.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	JUnit  Format = "junit"
	GitHub Format = "github"
	HTML   Format = "html"
)

var formats = []Format{Text, JSON, JUnit, GitHub, HTML}

// ParseFormat returns the format with this name, in any letter case.
func ParseFormat(name string) (Format, error) {
	for _, format := range formats {
		if strings.EqualFold(strings.TrimSpace(name), string(format)) {
			return format, nil
		}
	}
	return "", fmt.Errorf("unknown format %q: want one of %s", name, phrase.Join(formats, ", "))
}

// An Output is one report to write.
type Output struct {
	Format Format
	To     io.Writer
	// Color colours the Text format; see [UseColor].
	Color bool
	// Errors is where the JSON format names the files that could not be read,
	// since each of its lines is an exchange. Nil means os.Stderr.
	Errors io.Writer
}

// UseColor reports whether w is a terminal whose user has not declined colour.
func UseColor(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && ColorWanted() && term.IsTerminal(int(file.Fd()))
}

// ColorWanted reports whether the environment allows colour.
func ColorWanted() bool { return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" }

// A renderer writes one format. Errors in writing stay in its bufio.Writer.
type renderer interface {
	add(*Result)
	finish(Summary) error
}

// A Writer writes a sequence of results to any number of outputs. It keeps no
// transcript, and is not safe for concurrent use.
type Writer struct {
	renderers []renderer
	buffers   []*bufio.Writer
	summary   Summary
}

// New returns a writer. It panics on a format that [ParseFormat] would refuse.
func New(outputs ...Output) *Writer {
	w := &Writer{}
	for _, output := range outputs {
		out := bufio.NewWriterSize(output.To, 64<<10)
		w.buffers = append(w.buffers, out)
		w.renderers = append(w.renderers, output.renderer(out))
	}
	return w
}

func (o Output) renderer(out *bufio.Writer) renderer {
	switch o.Format {
	case Text:
		return &textRenderer{out: out, color: o.Color}
	case JSON:
		return &jsonRenderer{out: out, errors: cmp.Or[io.Writer](o.Errors, os.Stderr)}
	case JUnit:
		return &junitRenderer{out: out}
	case GitHub:
		return &githubRenderer{out: out}
	case HTML:
		return &htmlRenderer{out: out}
	}
	panic("report: unknown format " + string(o.Format))
}

// Add reports the next result. A scenario's line is written at once, where
// the format has one; files come too fast for that to be worth a system call.
func (w *Writer) Add(result Result) error {
	result = result.Scrubbed()
	w.summary.Add(&result)
	for _, r := range w.renderers {
		r.add(&result)
	}
	if result.File != "" {
		return nil
	}
	return w.flush()
}

// Close finishes each report. It does not close the outputs.
func (w *Writer) Close() error {
	var errs []error
	for _, r := range w.renderers {
		errs = append(errs, r.finish(w.summary))
	}
	return errors.Join(append(errs, w.flush())...)
}

// Summary counts the results so far.
func (w *Writer) Summary() Summary { return w.summary }

func (w *Writer) flush() error {
	var errs []error
	for _, out := range w.buffers {
		errs = append(errs, out.Flush())
	}
	return errors.Join(errs...)
}
