package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/folder"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func init() { register(newShowCommand) }

func newShowCommand() *cobra.Command {
	var (
		rule   ruleFlags
		format listFormat
		full   bool
	)
	cmd := &cobra.Command{
		Use:   "show [flags] FILE",
		Short: "Print a cassette as conversations",
		Long: `Print a cassette of any format as conversations. Each step shows what its request adds to the
history, with each result under its call, then the reply and any findings.`,
		Example: "  steptwo show testdata/weather.yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one cassette, as in `steptwo show testdata/weather.yaml`")
			}
			by, err := rule.rules()
			if err != nil {
				return err
			}
			data, err := readInput(args[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			cassette, err := cassettes.Parse(args[0], data)
			if err != nil {
				return err
			}
			transcript, err := judge.Check(cassette, projectOf(cmd).rulesFor(cmd, args[0], by))
			if err != nil {
				return err
			}
			if format.json {
				return printLines(cmd, stepsOf(transcript)...)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			printCassette(out, cassette, stepsOf(transcript), full)
			return out.Flush()
		},
	}
	cmd.Flags().BoolVar(&full, "full", false, "do not shorten long texts")
	format.add(cmd)
	rule.add(cmd)
	return cmd
}

// A step is what one exchange adds to its conversation.
type step struct {
	Conversation int            `json:"conversation"`
	Step         int            `json:"step"`
	Index        int            `json:"index"`
	Line         int            `json:"line,omitempty"`
	API          wire.API       `json:"api,omitempty"`
	Model        string         `json:"model,omitempty"`
	Status       int            `json:"status"`
	Request      []entry        `json:"request"`
	Reply        []entry        `json:"reply"`
	Findings     []wire.Finding `json:"findings"`
}

// An entry is one thing said. Call is the call, or the call that a result answers.
type entry struct {
	Kind    string     `json:"kind"`
	Text    string     `json:"text,omitempty"`
	Call    *wire.Call `json:"call,omitempty"`
	IsError bool       `json:"is_error,omitempty"`
}

// stepsOf returns a transcript's steps, scrubbed, conversation by conversation.
func stepsOf(transcript stub.Transcript) []step {
	steps := make([]step, len(transcript))
	said := map[int]*standing{}
	scrub := engine.Scrubber(transcript).Scrub
	for i := range transcript {
		e := &transcript[i]
		s := step{
			Conversation: e.Conversation, Step: e.Step, Index: e.Index, Line: e.Line, API: e.API, Status: e.Status,
			Request: []entry{}, Reply: replyEntries(e), Findings: append([]wire.Finding{}, engine.ScrubFindings(e.Findings, scrub)...),
		}
		if e.Request != nil {
			if said[e.Conversation] == nil {
				said[e.Conversation] = &standing{}
			}
			s.Model = e.Request.Model
			s.Request = append(said[e.Conversation].changes(e.Request), newEntries(e)...)
		}
		scrubEntries(s.Request, scrub)
		scrubEntries(s.Reply, scrub)
		steps[i] = s
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.Conversation, b.Conversation) })
	return steps
}

func scrubEntries(entries []entry, scrub func(string) string) {
	for i := range entries {
		said := &entries[i]
		if said.Text = scrub(said.Text); said.Call != nil {
			said.Call.Arguments = scrub(said.Call.Arguments)
		}
	}
}

// standing is what every request of a conversation repeats.
type standing struct{ system, tools string }

func (s *standing) changes(req *wire.Request) []entry {
	names := make([]string, len(req.Tools))
	for i, tool := range req.Tools {
		names[i] = cmp.Or(tool.Name, tool.Type)
	}
	now, changed := standing{req.SystemText(), strings.Join(names, ", ")}, []entry{}
	if now.system != s.system {
		changed = append(changed, entry{Kind: "system", Text: cmp.Or(now.system, "(none)")})
	}
	if now.tools != s.tools {
		changed = append(changed, entry{Kind: "tools", Text: cmp.Or(now.tools, "(none)")})
	}
	*s = now
	return changed
}

// newEntries returns what a request says after its echo of the prior turn, or
// its whole history if it opens a conversation.
func newEntries(e *stub.Exchange) (entries []entry) {
	messages := e.Request.Messages
	var waiting []wire.Call
	if e.Prior != nil {
		waiting = e.Prior.Calls()
		start := len(messages)
		for start > 0 && messages[start-1].Role != wire.RoleAssistant {
			start--
		}
		messages = messages[start:]
	}
	for _, message := range messages {
		if message.Role == wire.RoleSystem {
			continue
		}
		for i := range message.Parts {
			part := &message.Parts[i]
			said := entryOf(part, message.Role.String())
			switch part.Kind {
			case wire.KindCall:
				waiting = append(waiting, *said.Call)
			case wire.KindResult:
				if k := answered(waiting, part); k >= 0 {
					*said.Call = waiting[k]
					waiting = slices.Delete(waiting, k, k+1)
				}
			}
			entries = append(entries, said)
		}
	}
	return entries
}

// answered finds a result's call: by id, or else the first of its name.
func answered(calls []wire.Call, result *wire.Part) int {
	if i := slices.IndexFunc(calls, func(c wire.Call) bool { return c.ID != "" && c.ID == result.ID }); i >= 0 {
		return i
	}
	return slices.IndexFunc(calls, func(c wire.Call) bool {
		return (c.ID == "" || result.ID == "") && (c.Name == result.Name || result.Name == "")
	})
}

func entryOf(part *wire.Part, role string) entry {
	switch more := part.More(); part.Kind {
	case wire.KindText:
		return entry{Kind: role, Text: part.Content()}
	case wire.KindReasoning:
		return entry{Kind: "reasoning", Text: cmp.Or(part.Content(), "(hidden)")}
	case wire.KindCall:
		return entry{Kind: "call", Call: &wire.Call{ID: part.ID, Name: part.Name, Arguments: part.Text.String()}}
	case wire.KindResult:
		return entry{Kind: "result", Call: &wire.Call{ID: part.ID, Name: part.Name}, Text: part.Content(), IsError: part.IsError}
	default:
		return entry{Kind: role, Text: "(" + cmp.Or(more.MediaType, more.Type, "attachment") + ")"}
	}
}

func replyEntries(e *stub.Exchange) []entry {
	entries, failure := []entry{}, e.Error
	if e.Turn != nil {
		for i := range e.Turn.Parts {
			if said := entryOf(&e.Turn.Parts[i], "assistant"); said.Text != "" || said.Call != nil {
				entries = append(entries, said)
			}
		}
		if finish := e.Turn.Finish; finish != wire.FinishStop && finish != wire.FinishCalls {
			entries = append(entries, entry{Kind: "finish", Text: cmp.Or(string(finish), "(none: the reply broke off)")})
		}
		failure = cmp.Or(failure, e.Turn.Error)
	}
	if failure != nil {
		entries = append(entries, entry{Kind: "error", Text: failure.Message})
	}
	return entries
}

func printCassette(w io.Writer, cassette *cassettes.Cassette, steps []step, full bool) {
	about := []string{cassette.Format, rules.Count(len(cassette.Interactions), "interaction")}
	if others := len(cassette.Interactions) - len(steps); others > 0 {
		about = append(about, fmt.Sprintf("%d for other endpoints", others))
	}
	if cassette.Synthetic {
		about = append(about, "synthetic")
	}
	fmt.Fprintf(w, "%s: %s\n", phrase.Printable(cassette.Name), strings.Join(about, ", "))
	for _, s := range steps {
		heading := fmt.Sprintf("conversation %d, step %d: %s", s.Conversation, s.Step, strings.TrimSpace(string(s.API)+" "+s.Model))
		if s.Conversation == 0 {
			heading = fmt.Sprintf("interaction %d", s.Index)
		}
		fmt.Fprintf(w, "\n%s, status %d, line %d\n", phrase.Printable(heading), s.Status, s.Line)
		for _, said := range s.Request {
			printEntry(w, ">", said, full)
		}
		for _, said := range s.Reply {
			printEntry(w, "<", said, full)
		}
		for _, finding := range s.Findings {
			fmt.Fprintln(w, "  !", strings.ReplaceAll(finding.String(), "\n", "\n    "))
		}
	}
}

// longText is the number of bytes shown of one text, without --full.
const longText = 1000

func printEntry(w io.Writer, direction string, said entry, full bool) {
	shorten := func(text string) string {
		if full || len(text) <= longText {
			return strings.TrimSpace(text)
		}
		return fmt.Sprintf("%s… (%d bytes in all)", phrase.Prefix(text, longText), len(text))
	}
	text := shorten(said.Text)
	if call := said.Call; call != nil {
		head := strings.TrimSpace(call.Name + " " + shorten(call.Arguments))
		if call.ID != "" {
			head += " [" + call.ID + "]"
		}
		switch head = strings.TrimSpace(head); {
		case said.IsError:
			text = head + "\nfailed: " + text
		case said.Kind == "result":
			text = head + "\n= " + text
		default:
			text = head
		}
	}
	label := direction + " " + said.Kind
	for line := range strings.SplitSeq(text, "\n") {
		line = phrase.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
		fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("  %-11s  %s", label, line), " "))
		label = ""
	}
}

// readInput reads a file, or stdin. It stops just past the largest cassette,
// which the parser then refuses.
func readInput(path string, stdin io.Reader) ([]byte, error) {
	if path == stdinPath {
		return io.ReadAll(io.LimitReader(stdin, cassettes.MaxFileSize+1))
	}
	return folder.File{Path: path}.Read()
}
