package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/stub/wire"
)

const baselineName = ".steptwo-baseline.json"

// A baseline lists failing findings that a team has accepted for now.
type baseline struct {
	path string
	// counts holds the number accepted, by file (relative to path) and rule.
	counts map[string]map[string]int
	// rewrite accepts whatever is found, in place of what was listed.
	rewrite bool
	// target is the file as it was before it was read. It is set with rewrite.
	target *textfile.Target
	// hidden counts findings accepted in this run, and stale those listed that did not occur.
	hidden, stale int
}

// loadBaseline reads the file at path, or else the nearest. A new one goes in folder.
func loadBaseline(path, folder string, rewrite bool) (*baseline, error) {
	b := &baseline{path: cmp.Or(path, findUpward(baselineName), filepath.Join(folder, baselineName)), rewrite: rewrite}
	if rewrite {
		// The reading below refuses other files, and says what is wrong with them.
		var err error
		if b.target, err = textfile.Inspect(b.path, textfile.Kind{Holds: func(io.Reader) bool { return true }}); err != nil {
			return nil, err
		}
	}
	data, err := os.ReadFile(b.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && (rewrite || path == ""):
	case err != nil:
		return nil, err
	default:
		if data, err = textfile.Decode(data); err == nil {
			err = json.Unmarshal(data, &b.counts)
		}
		if err != nil {
			return nil, fmt.Errorf("%s is not a baseline (%w): delete it, and write it again with --write-baseline", b.path, err)
		}
	}
	if b.counts == nil {
		b.counts = map[string]map[string]int{}
	}
	return b, nil
}

// apply takes the accepted findings out of a result: for each rule, the first
// so many in the file.
func (b *baseline) apply(result *report.Result) {
	if result.Err != nil || result.File == "-" || len(b.counts) == 0 && !b.rewrite {
		return
	}
	file := relativeTo(filepath.Dir(b.path), result.File)
	listed, found := b.counts[file], map[string]int{}
	for i := range result.Transcript {
		exchange := &result.Transcript[i]
		exchange.Findings = slices.DeleteFunc(exchange.Findings, func(f wire.Finding) bool {
			if !f.Fails || f.Rule == rules.Credential.ID || !b.rewrite && found[f.Rule] >= listed[f.Rule] {
				return false
			}
			found[f.Rule]++
			b.hidden++
			return true
		})
	}
	if b.rewrite {
		b.counts[file] = found
		return
	}
	for rule, n := range listed {
		b.stale += n - found[rule]
	}
}

// finish writes the file if asked to, and says what the baseline did.
func (b *baseline) finish(log io.Writer) error {
	name := phrase.Printable(b.path)
	if b.rewrite {
		if err := b.save(); err != nil {
			return err
		}
	}
	if b.hidden > 0 || b.rewrite {
		fmt.Fprintf(log, "%s accepts %s\n", name, rules.Count(b.hidden, "finding"))
	}
	if b.stale > 0 {
		fmt.Fprintf(log, "%s lists %s no longer found: tighten it with --write-baseline\n", name, rules.Count(b.stale, "finding"))
	}
	return nil
}

// save keeps the entries of files that this run did not check, if they still exist.
func (b *baseline) save() error {
	maps.DeleteFunc(b.counts, func(file string, counts map[string]int) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(b.path), file))
		return len(counts) == 0 || errors.Is(err, fs.ErrNotExist)
	})
	draft := b.target.Draft()
	defer draft.Discard()
	encoder := json.NewEncoder(draft)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(b.counts); err != nil {
		return err
	}
	// Another shard's entries would vanish.
	return draft.CommitIfUnchanged()
}
