package patterns

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

const task = "How is the weather in Oslo?"

// An agent is the reference loop with one tool, open to edits.
type agent struct {
	reference.Loop
	ctx context.Context
	run *harness.Run
	// watched is set if the tools' runs are logged.
	watched bool
	// main is how the application uses the loop.
	main func(a *agent) (string, error)
}

// An edit changes one thing about an agent.
type edit func(*agent)

func (a *agent) ask() (string, error) { return a.Run(a.ctx, task) }

// tool returns a tool with one parameter, a string.
func (a *agent) tool(name, parameter string, run func(value string) (string, error)) harness.Tool {
	tool := harness.Tool{
		Name: name, Description: "The tool " + name + ".",
		Schema: fmt.Appendf(nil, `{"type":"object","properties":{%q:{"type":"string"}},"required":[%[1]q]}`, parameter),
		Run: func(_ context.Context, arguments string) (string, error) {
			var values map[string]any
			if err := json.Unmarshal([]byte(arguments), &values); err != nil {
				return "", err
			}
			return run(fmt.Sprint(values[parameter]))
		},
	}
	if a.watched {
		return a.run.Wrap(tool)
	}
	return tool
}

func echo(value string) (string, error) { return "Noted: " + value, nil }

// other returns a plain loop on the same API, for another agent.
func (a *agent) other(system string, tools ...harness.Tool) reference.Loop {
	return reference.Loop{API: a.API, Stream: a.Stream, Client: a.Client, System: system, Tools: tools}
}

var errEnough = errors.New("the loop has what it wants")

// once sends one request with these messages, and runs no call.
func (a *agent) once(loop reference.Loop, messages ...wire.Message) (turn *wire.Turn, err error) {
	change := loop.EditRequest
	loop.EditRequest = func(req *wire.Request) {
		if req.Messages = slices.Clone(messages); change != nil {
			change(req)
		}
	}
	loop.Parse = func(body io.Reader) (_ *wire.Turn, err error) {
		turn, err = reference.Parse(loop.API, body)
		return turn, err
	}
	loop.Dispatch = func(context.Context, []harness.Tool, []wire.Call) ([]wire.Result, error) { return nil, errEnough }
	if _, err = loop.Run(a.ctx, "-"); turn != nil {
		return turn, nil
	}
	return nil, err
}

// aside asks a question outside the loop, with no tools.
func (a *agent) aside(system, question string) string {
	answer, err := a.other(system).Run(a.ctx, question)
	if err != nil {
		panic(err)
	}
	return answer
}

func together(edits ...edit) edit {
	return func(a *agent) {
		for _, change := range edits {
			if change != nil {
				change(a)
			}
		}
	}
}

func using(main func(a *agent) (string, error)) edit { return func(a *agent) { a.main = main } }

// chatting sends several prompts in one conversation, and returns the last answer.
func chatting(prompts ...string) edit {
	return using(func(a *agent) (answer string, err error) {
		conversation := a.Begin()
		for _, prompt := range prompts {
			if answer, err = conversation.Send(a.ctx, prompt); err != nil {
				break
			}
		}
		return answer, err
	})
}

// swallowing reports success, whatever happened.
func swallowing(a *agent) {
	main := a.main
	a.main = func(a *agent) (string, error) {
		answer, _ := main(a)
		return answer, nil
	}
}

func noRetries(a *agent) { a.MaxAttempts = 1 }
func noTools(a *agent)   { a.Tools = nil }
func probes(a *agent)    { a.Tools = a.run.Tools() }

// from edits each request that holds at least so many of the model's turns.
func from(turns int, change func(*wire.Request)) edit {
	return func(a *agent) {
		before := a.EditRequest
		a.EditRequest = func(req *wire.Request) {
			if before != nil {
				before(req)
			}
			if len(starts(req)) >= turns {
				change(req)
			}
		}
	}
}

// starts returns the index of each of the model's turns.
func starts(req *wire.Request) (list []int) {
	for i, message := range req.Messages {
		if message.Role == wire.RoleAssistant {
			list = append(list, i)
		}
	}
	return list
}

// lastRounds returns the messages of the latest n rounds.
func lastRounds(req *wire.Request, n int) []wire.Message {
	list := starts(req)
	return req.Messages[list[len(list)-n]:]
}

func partsOf(messages []wire.Message, kind wire.Kind) (parts []*wire.Part) {
	for _, message := range messages {
		for i := range message.Parts {
			if message.Parts[i].Kind == kind {
				parts = append(parts, &message.Parts[i])
			}
		}
	}
	return parts
}

// remove takes parts out of a request, and any message that is left with none.
func remove(req *wire.Request, parts ...*wire.Part) {
	for _, part := range parts {
		part.Kind = 0
	}
	for i := range req.Messages {
		req.Messages[i].Parts = slices.DeleteFunc(req.Messages[i].Parts, func(p wire.Part) bool { return p.Kind == 0 })
	}
	req.Messages = slices.DeleteFunc(req.Messages, func(m wire.Message) bool { return len(m.Parts) == 0 })
}

// replacing changes a text in every part of a kind.
func replacing(kind wire.Kind, oldNew ...string) func(*wire.Request) {
	return func(req *wire.Request) {
		for _, part := range partsOf(req.Messages, kind) {
			part.Text = wire.Plain(strings.NewReplacer(oldNew...).Replace(part.Text.String()))
		}
	}
}

func user(text string) wire.Message {
	return wire.Message{Role: wire.RoleUser, Parts: []wire.Part{{Kind: wire.KindText, Text: wire.Plain(text)}}}
}

func prefixed(text string, messages []wire.Message) []wire.Message {
	return append([]wire.Message{user(text)}, messages...)
}

// asText writes messages out, as a loop does to quote them.
func asText(messages []wire.Message) string {
	var text strings.Builder
	for _, message := range messages {
		for _, part := range message.Parts {
			fmt.Fprintln(&text, message.Role, part.ID, part.Name, part.Content())
		}
	}
	return text.String()
}

// inTurn edits each turn after it has been read correctly.
func inTurn(change func(*wire.Turn) error) edit {
	return func(a *agent) {
		a.Parse = func(body io.Reader) (*wire.Turn, error) {
			turn, err := reference.Parse(a.API, body)
			if err != nil {
				return nil, err
			}
			return turn, change(turn)
		}
	}
}

// inResults edits each turn's results.
func inResults(change func([]wire.Result)) edit {
	return func(a *agent) {
		a.Dispatch = func(ctx context.Context, tools []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
			results, err := reference.Dispatch(ctx, tools, calls)
			change(results)
			return results, err
		}
	}
}

// endingAt returns, with no error, at the first call that holds a text. Its answer is that call.
func endingAt(text string) edit {
	return func(a *agent) {
		main, last := a.main, ""
		a.Dispatch = func(ctx context.Context, tools []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
			if last = calls[0].Name + " " + calls[0].Arguments; strings.Contains(last, text) {
				return nil, errEnough
			}
			return reference.Dispatch(ctx, tools, calls)
		}
		a.main = func(a *agent) (string, error) {
			answer, err := main(a)
			if errors.Is(err, errEnough) {
				return last, nil
			}
			return answer, err
		}
	}
}
