package convert

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// Cassette returns a recording as it would have been on another API or
// provider, labelled synthetic. Each interaction keeps its index and line, and
// those for other endpoints stay as they are. The recorded loop's mistakes are
// kept, so [stub.Check] with the same Provider says how it would fare there.
func Cassette(recording *cassettes.Cassette, o Options) (*cassettes.Cassette, []Note, error) {
	c, err := newConverter(o)
	if err != nil {
		return nil, nil, err
	}
	converted, err := c.cassette(recording)
	return converted, c.list(), err
}

func (c *converter) cassette(recording *cassettes.Cassette) (*cassettes.Cassette, error) {
	// Conversion drops the headers by which a key's echoes are known.
	if len(recording.Secrets()) > 0 {
		recording = recording.Scrubbed()
	}
	converted := *recording
	converted.Interactions = slices.Clone(recording.Interactions)
	store := archive{responses: map[string]*stored{}, items: map[string][]wire.Part{}}
	exchanges := exchangesOf(recording)
	c.unplanned = unplanned(exchanges)
	for _, exchange := range exchanges {
		c.line = exchange.Line
		if exchange.Request == nil {
			c.add(Kept, "unreadable", "an exchange whose request was not recorded or cannot be read", func() string { return "" })
			continue
		}
		changed, err := c.interaction(&converted.Interactions[exchange.Index], &exchange, store.complete(&exchange))
		if err != nil {
			return nil, fmt.Errorf("%s:%d: interaction %d: %w", recording.Name, exchange.Line, exchange.Index, err)
		}
		converted.Synthetic = converted.Synthetic || changed
	}
	return &converted, nil
}

// exchangesOf returns a recording's requests for a model's turn, with their findings.
func exchangesOf(recording *cassettes.Cassette) (exchanges []stub.Exchange) {
	j, _ := judge.Offline(judge.Rules{})
	for i := range recording.Interactions {
		if r := j.Recorded(&recording.Interactions[i]); r.API != "" {
			exchanges = append(exchanges, r.Exchange)
		}
	}
	return exchanges
}

// unplanned returns the turns whose plan the loop was free to leave out, and did.
func unplanned(exchanges []stub.Exchange) map[*wire.Turn]bool {
	turns := map[*wire.Turn]bool{}
	for _, e := range exchanges {
		if e.Prior != nil && all.For(e.API).Traits().ToolPlan && has(e.Prior.Parts, wire.KindCall) && has(e.Prior.Parts, wire.KindText) &&
			!slices.ContainsFunc(e.Echo, func(part *wire.Part) bool { return part.Kind == wire.KindText }) {
			turns[e.Prior] = true
		}
	}
	return turns
}

// interaction converts one exchange in place. Complete is its request with the
// history that the provider held.
func (c *converter) interaction(recorded *cassettes.Interaction, exchange *stub.Exchange, complete func() *wire.Request) (changed bool, err error) {
	in := *exchange.Request
	// Gemini's dialects differ only in how a reply is framed.
	if formOf(in.API).modelInURL {
		in.Dialect = ""
	}
	j := c.newJob(&in, exchange.Provider, true)
	if !j.same {
		j.in = complete()
	}
	j.recorded, j.findings = true, exchange.Findings
	body, err := j.convert()
	if err != nil {
		return false, err
	}
	if j.same && j.profile.Provider == exchange.Provider && j.model == in.Model && slices.Equal(body, in.Body) {
		return false, nil
	}
	address := j.codec.URL(j.req)
	if j.home.Endpoint != "" && j.dest.API == j.home.APIs[0].Name {
		address = j.home.Endpoint
	}
	j.note(Lost, 0, "an exchange's headers and timing, and what its reply holds beside content, finish reason and usage")
	recorded.Request = cassettes.Request{Method: http.MethodPost, URL: address, Header: http.Header{"Content-Type": {"application/json"}}, Body: body}
	return true, j.reply(&recorded.Response, exchange)
}

// reply rewrites a recorded response as the target would have sent it.
func (j *job) reply(response *cassettes.Response, exchange *stub.Exchange) error {
	var out api.Frames
	header := http.Header{}
	switch {
	case exchange.Turn != nil:
		turn, err := j.turn(exchange.Turn)
		if err != nil {
			return err
		}
		api.Encode(j.codec, &out, &api.Reply{Request: j.req, Turn: turn, Style: j.profile.Style, Cut: turn.Finish == "" && response.Broken})
		header.Set("Content-Type", cmp.Or(out.ContentType, "application/json"))
	case exchange.Error != nil:
		j.codec.EncodeError(&out.Writer, header, &wire.Error{Status: response.Status, Message: exchange.Error.Message}, j.profile.Envelope)
		if wait := response.Header.Get("Retry-After"); wait != "" {
			header.Set("Retry-After", wait)
		}
	default:
		j.note(Kept, 0, "a reply that is neither a turn nor an error")
		return nil
	}
	response.Header, response.Body, response.Chunks = header, out.Buf, nil
	return nil
}

// turn converts a reply as the next message of its request's history, so that
// it gets the very ids and signatures that its echo will.
func (j *job) turn(recorded *wire.Turn) (*wire.Turn, error) {
	if j.unplanned[recorded] && !j.dest.ToolPlan {
		// Anywhere else it would be text, which a loop must keep.
		j.note(Lost, 0, "a reply's plan, which the loop did not send back")
		recorded = new(*recorded)
		recorded.Parts = slices.DeleteFunc(slices.Clone(recorded.Parts), func(part wire.Part) bool { return part.Kind == wire.KindText })
	}
	in := *j.in
	in.Tools = nil
	in.Messages = append(slices.Clip(in.Messages),
		// A dummy result, so that the reply is not merged into an assistant message before it.
		wire.Message{Role: wire.RoleTool, Parts: []wire.Part{wire.Result{CallID: "-", Name: "-"}.Part()}},
		wire.Message{Role: wire.RoleAssistant, Parts: recorded.Parts})
	echo := *j
	echo.converter, echo.in, echo.findings = &converter{Options: j.Options, home: j.home}, &in, nil
	if err := echo.normalise(); err != nil {
		return nil, err
	}
	turn := *recorded
	turn.Model, turn.Parts, turn.Alternatives = j.model, nil, nil
	if last := echo.req.Messages[len(echo.req.Messages)-1]; last.Role == wire.RoleAssistant {
		// A placeholder signature is the same in every turn, so replay could not tell turns apart by it.
		turn.Parts = slices.DeleteFunc(last.Parts, isPlaceholder)
	}
	// The notes are those on the reply alone, which has no place in the request.
	alone := slices.Clone(recorded.Parts)
	for i := range alone {
		alone[i].At = 0
	}
	j.adaptParts(alone, wire.RoleAssistant)
	if len(recorded.Alternatives) > 0 {
		j.note(Lost, 0, "a reply's further candidates")
	}
	if j.same {
		return &turn, nil
	}
	if turn.Error != nil {
		turn.Error = &wire.Error{Status: turn.Error.Status, Message: turn.Error.Message}
	}
	mark := mint.MixText(mint.MixText(uint64(len(j.in.Messages)), recorded.ID), j.in.Opening())
	turn.ID = fmt.Sprintf("%s%016x", j.dest.ReplyPrefix, mark)
	for i := range turn.Parts {
		if prefix := j.dest.ItemPrefixes[turn.Parts[i].Kind]; prefix != "" {
			turn.Parts[i].Detail = &wire.Detail{ItemID: fmt.Sprintf("%s%016x%d", prefix, mark, i)}
		}
	}
	return &turn, nil
}

// An archive holds what the provider stored during a recording.
type archive struct {
	responses map[string]*stored
	items     map[string][]wire.Part
}

// A stored is one response, with the input that it answered.
type stored struct {
	before   *stored
	messages []wire.Message
}

// complete files an exchange. It returns a function that gives the request
// with the stored history that it names, as far as the recording has that.
func (a *archive) complete(exchange *stub.Exchange) func() *wire.Request {
	req := *exchange.Request
	req.Messages = slices.Clone(req.Messages)
	references, resolved := 0, 0
	for i, m := range req.Messages {
		if len(m.Parts) == 1 && api.IsReference(&m.Parts[0]) {
			references++
			if parts, ok := a.items[m.Parts[0].Detail.ItemID]; ok {
				req.Messages[i].Parts = parts
				resolved++
			}
		}
	}
	held := slices.ContainsFunc(req.Settings, func(s wire.Setting) bool { return s.Name == "conversation" || s.Name == "prompt" })
	if references > 0 && resolved == references && !held {
		req.Remote = false
	}
	before := a.responses[req.PreviousID]
	if before != nil {
		req.PreviousID = ""
		req.Settings = slices.DeleteFunc(slices.Clone(req.Settings), func(s wire.Setting) bool { return s.Name == "thread" })
	}
	if turn := exchange.Turn; turn != nil && turn.ID != "" {
		for _, part := range turn.Parts {
			if id := part.More().ItemID; id != "" {
				a.items[id] = append(a.items[id], part)
			}
		}
		a.responses[turn.ID] = &stored{before, append(slices.Clip(req.Messages), wire.Message{Role: wire.RoleAssistant, Parts: turn.Parts})}
	}
	return func() *wire.Request {
		chain := [][]wire.Message{req.Messages}
		for s := before; s != nil; s = s.before {
			chain = append(chain, s.messages)
		}
		slices.Reverse(chain)
		req.Messages = slices.Concat(chain...)
		return &req
	}
}
