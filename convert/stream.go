package convert

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"runtime"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/textfile"
)

const (
	// batchSize is the bytes of lines that are converted as one piece of work.
	batchSize = 128 << 10
	// maxWorkers keeps memory the same on a large machine.
	maxWorkers = 8
)

// Stream converts whatever r holds: one value as [JSON] takes, JSON Lines of
// those, or a cassette or log of exchanges in any format, which is written as
// go-vcr's. Any may be compressed. Lines are converted on several cores, in
// constant memory, and keep their order.
//
// Errors begin with name and, where there is one, the line. After an error in
// JSON Lines, w has the lines before the bad one.
func Stream(w io.Writer, r io.Reader, name string, o Options) ([]Note, error) {
	c, err := newConverter(o)
	if err != nil {
		return nil, err
	}
	in, err := open(r, name)
	switch {
	case err != nil:
	case in.recording != nil:
		c.noteFile(in)
		in.text = nil // a third of the memory
		if in.recording, err = c.cassette(in.recording); err == nil {
			err = in.recording.Write(w)
		}
	case in.lines != nil:
		err = c.lines(w, in.lines, name)
	default:
		var converted []byte
		if converted, err = c.document(in.document); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if _, err = w.Write(converted); err == nil {
			_, err = io.WriteString(w, "\n")
		}
	}
	return c.list(), err
}

// noteFile notes what a cassette's file holds beside its exchanges.
func (c *converter) noteFile(in input) {
	note := func(kind Kind, line int, text string) {
		c.line = line
		c.add(kind, text, text, func() string { return "" })
	}
	if line := textfile.FirstComment(in.text); line > 0 {
		note(Lost, line, "the file's comments")
	}
	if format := in.recording.Format; format != "go-vcr" {
		note(Changed, 0, "the file's format became go-vcr's, without what only the "+format+" format holds")
	}
	headers := http.Header{}
	for _, interaction := range in.recording.Interactions {
		maps.Copy(headers, interaction.Request.Header)
		maps.Copy(headers, interaction.Response.Header)
	}
	if saved := (cassettes.Interaction{Request: cassettes.Request{Header: headers}}).Scrubbed(); len(saved.Request.Header) < len(headers) {
		note(Lost, 0, "credentials, and the other headers that replay does not need")
	}
}

// A batch is a run of lines, and what became of them.
type batch struct {
	converter
	in, out []byte
	err     error
	done    chan struct{}
}

func (b *batch) run(name string) {
	defer close(b.done)
	b.out = make([]byte, 0, len(b.in)+len(b.in)/4)
	for line := range bytes.Lines(b.in) {
		if b.line++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		converted, err := b.document(bytes.TrimRight(line, "\r\n"))
		if err != nil {
			b.err = lineError(name, b.line, err)
			return
		}
		b.out = append(append(b.out, converted...), '\n')
	}
}

func lineError(name string, line int, err error) error {
	if syntax, ok := errors.AsType[*jsontree.SyntaxError](err); ok {
		placed := *syntax
		placed.Line, err = line, &placed
		return fmt.Errorf("%s: %w", name, err)
	}
	return fmt.Errorf("%s: line %d: %w", name, line, err)
}

func (c *converter) lines(w io.Writer, lines *bufio.Scanner, name string) error {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	var running []*batch
	pending := 0
	// finish writes the oldest batches until there is room for another. Very
	// long lines go one at a time.
	finish := func(room int) error {
		for len(running) > 0 && (len(running) > room || pending > 4*maxWorkers*batchSize) {
			b := running[0]
			<-b.done
			running[0], running, pending = nil, running[1:], pending-len(b.in)
			c.absorb(&b.notebook)
			if _, err := w.Write(b.out); err != nil || b.err != nil {
				return cmp.Or(err, b.err)
			}
		}
		return nil
	}
	number := 0
	for more := true; more; {
		b := &batch{converter: converter{Options: c.Options, home: c.home}, done: make(chan struct{})}
		b.line, b.in = number, make([]byte, 0, batchSize+batchSize/4)
		for len(b.in) < batchSize && more {
			if more = lines.Scan(); more {
				b.in = append(append(b.in, lines.Bytes()...), '\n')
				number++
			}
		}
		running, pending = append(running, b), pending+len(b.in)
		go b.run(name)
		if err := finish(workers); err != nil {
			return err
		}
	}
	if err := finish(0); err != nil {
		return err
	}
	return scanError(lines, name, number+1)
}

func scanError(lines *bufio.Scanner, name string, line int) error {
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return lineError(name, line, errTooLarge)
	case err != nil:
		return lineError(name, line, err)
	}
	return nil
}
