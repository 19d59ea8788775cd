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
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/textfile"
)

// MaxValueSize is the most bytes in one JSON value or line. A JSON Lines file
// may have any number of lines.
const MaxValueSize = 256 << 20

var errTooLarge = fmt.Errorf("one JSON value has over %d MiB; split it into JSON Lines", MaxValueSize>>20)

const (
	// batchSize is the bytes of lines that are converted as one piece of work.
	batchSize = 128 << 10
	// maxWorkers keeps memory the same on a large machine.
	maxWorkers = 8
)

// Stream converts whatever r holds: one value as [JSON] takes, JSON Lines of
// those, or a cassette in any format, which is written as go-vcr's. Lines are
// converted on several cores, in constant memory, and keep their order.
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

// An input is a file of one of three kinds.
type input struct {
	document  []byte
	lines     *bufio.Scanner
	recording *cassettes.Cassette
	// text is the file that recording was read from.
	text []byte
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
		note(Changed, 0, "the file's format became go-vcr's, without the fields that only "+format+" has")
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

// open tells a file's kind, reading no more of JSON Lines than its start.
func open(r io.Reader, name string) (input, error) {
	rest := bufio.NewReader(textfile.NewReader(r))
	var head []byte
	var start [][]byte
	for len(start) < 2 {
		line, err := readLine(rest)
		if head == nil {
			head = line
		} else {
			head = append(head, line...)
		}
		if len(bytes.TrimSpace(line)) > 0 {
			start = append(start, bytes.TrimSpace(line))
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return input{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	if len(start) == 0 {
		return input{}, fmt.Errorf("%s: the file is empty", name)
	}
	asLines := func(more io.Reader) (input, error) {
		lines := bufio.NewScanner(io.MultiReader(bytes.NewReader(head), more))
		lines.Buffer(make([]byte, 0, batchSize), MaxValueSize)
		return input{lines: lines}, nil
	}
	if len(start) == 2 && isRecord(start[0]) {
		return asLines(rest)
	}
	// ReadFrom, which is hidden here, would double the buffer even with nothing to add.
	whole := bytes.NewBuffer(head)
	if _, err := io.Copy(struct{ io.Writer }{whole}, io.LimitReader(rest, MaxValueSize)); err != nil {
		return input{}, fmt.Errorf("%s: %w", name, err)
	}
	data, first := whole.Bytes(), api.FirstByte(head)
	isJSON := first == '{' || first == '['
	doc, err := jsontree.Parse(data)
	switch {
	case err == nil:
		defer doc.Release()
		if root, _ := withoutEnvelope(doc.Root()); shapeOf(root) != unknownShape {
			return input{document: data}, nil
		}
	case len(start) == 2 && isRecord(start[1]) && len(start[0]) > 1 && !bytes.HasSuffix(start[0], []byte("[")):
		// JSON Lines whose first line is the bad one.
		return asLines(bytes.NewReader(nil))
	case len(data) >= MaxValueSize:
		return input{}, fmt.Errorf("%s: %w", name, errTooLarge)
	}
	recording, cassetteErr := cassettes.Parse(name, data)
	switch {
	case cassetteErr == nil || !errors.Is(cassetteErr, cassettes.ErrNotCassette):
		return input{recording: recording, text: data}, cassetteErr
	case isJSON && err != nil:
		return input{}, fmt.Errorf("%s: %w", name, err)
	case err != nil:
		return input{}, fmt.Errorf("%s: %w: %w", name, ErrUnknownInput, err)
	}
	return input{}, fmt.Errorf("%s: %w", name, ErrUnknownInput)
}

func isRecord(line []byte) bool {
	return (line[0] == '{' || line[0] == '[') && jsontree.Valid(string(line))
}

// readLine joins a line's pieces once, since appending would leave several
// times its size behind.
func readLine(r *bufio.Reader) (_ []byte, err error) {
	var pieces [][]byte
	for size := 0; size == 0 && err == nil || errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		piece, err = r.ReadSlice('\n')
		if size += len(piece); size > MaxValueSize {
			return nil, errTooLarge
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
	return bytes.Join(pieces, nil), err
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
