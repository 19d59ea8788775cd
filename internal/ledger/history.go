package ledger

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/steptwo/steptwo/stub/wire"
)

// A History is a request seen as rounds: what the model said, and the results
// that answer it.
type History struct {
	Request *wire.Request
	Outline
	rounds []round
	// pauses holds the context between each two user texts, where a turn
	// would stand if the loop had left it out.
	pauses []uint64
	// spelling gives the form in which texts are hashed.
	spelling func(wire.Text) string
	// thread is the one that the request continues, if that is known.
	thread *Thread
}

// An Outline is what must be remembered of a request to judge the next one.
// It shares no memory with the request.
type Outline struct {
	API wire.API
	// Context identifies the point that a conversation has reached. It covers
	// the user's words and the number of rounds, and nothing that a loop may
	// rewrite between steps: system text, tools, results or the echoed turns.
	Context uint64
	// Held is a hash of the id of the conversation that the provider holds, or 0.
	Held uint64
	// Rounds counts the model's turns; UserTexts and UserBytes measure the user's texts.
	Rounds, UserTexts, UserBytes int
	// Instructed is set when system text was given outside the messages.
	Instructed bool
	// Model is a hash of the model's name.
	Model uint64
	// Opening, Latest and System are hashes of the first and last user texts
	// and of the system text, or 0 where there is none.
	Opening, Latest, System uint64
	// Tools is a hash of the tool list as written, and ToolSet of its names
	// and sizes in any order.
	Tools, ToolSet uint64
}

// A round spans the messages from first to end.
type round struct {
	context    uint64
	first, end int
}

// Mix folds a value into a hash. It is the same in every process, so that ids
// made from it are too.
func Mix(hash, value uint64) uint64 {
	high, low := bits.Mul64(hash^0x9e3779b97f4a7c15, value^0xd1b54a32d192ed03)
	return high ^ low
}

// MixText folds a string into a hash.
func MixText(hash uint64, text string) uint64 { return Mix(hash, xxhash.Sum64String(text)) }

// Read divides a live request into rounds. A client escapes a text the same way
// each time, so texts are hashed as they were sent.
func Read(req *wire.Request) *History { return read(req, wire.Text.Source) }

// ReadRecorded is Read for a recording, whose requests may each have been
// saved or edited by something that escapes text in its own way.
func ReadRecorded(req *wire.Request) *History { return read(req, wire.Text.String) }

func read(req *wire.Request, spelling func(wire.Text) string) *History {
	h := &History{Request: req, rounds: make([]round, 0, len(req.Messages)/2), spelling: spelling}
	h.API = req.API
	h.Context = MixText(MixText(0, string(req.API)), req.PreviousID)
	if req.ConversationID != "" {
		h.Held = MixText(heldSeed, req.ConversationID)
		h.Context = Mix(h.Context, h.Held)
	}
	h.readSystem(req.System)
	h.Instructed, h.Model = h.System != 0, MixText(0, req.Model)
	previous := wire.RoleSystem
	for i := range req.Messages {
		message := &req.Messages[i]
		switch message.Role {
		case wire.RoleSystem:
			if i == 0 {
				h.readSystem(message.Parts)
			}
			continue
		case wire.RoleAssistant:
			if previous != wire.RoleAssistant {
				h.beginRound(i)
				h.Rounds++
			}
			previous = wire.RoleAssistant
		default:
			previous = h.readAnswer(i, previous)
		}
		if len(h.rounds) > 0 {
			h.rounds[len(h.rounds)-1].end = i + 1
		}
	}
	for i := range req.Tools {
		tool := &req.Tools[i]
		name := MixText(0, tool.Name)
		h.Tools = MixText(Mix(h.Tools, name), tool.Schema)
		h.ToolSet += Mix(name, uint64(len(tool.Schema)))
	}
	return h
}

func (h *History) beginRound(message int) {
	h.rounds = append(h.rounds, round{context: h.Context, first: message})
	h.Context = Mix(h.Context, 1)
}

// readAnswer reads a user or tool message, and returns the role of its last part.
func (h *History) readAnswer(index int, previous wire.Role) wire.Role {
	parts := h.Request.Messages[index].Parts
	for i := range parts {
		switch part := &parts[i]; part.Kind {
		case wire.KindResult:
			if len(h.rounds) == 0 {
				// Results whose turn is missing, or is held by the provider.
				h.beginRound(index)
			}
			previous = wire.RoleTool
		case wire.KindText:
			if previous == wire.RoleUser || previous == wire.RoleTool {
				h.pauses = append(h.pauses, h.Context)
			}
			text := h.spelling(part.Text)
			h.Latest = MixText(0, text)
			h.Context = Mix(h.Context, h.Latest)
			h.UserBytes += len(text)
			if h.UserTexts++; h.UserTexts == 1 {
				h.Opening = h.Latest
			}
			previous = wire.RoleUser
		}
	}
	if previous == wire.RoleAssistant {
		return wire.RoleUser
	}
	return previous
}

func (h *History) readSystem(parts []wire.Part) {
	for i := range parts {
		if !parts[i].Text.Empty() {
			h.System = MixText(h.System, h.spelling(parts[i].Text))
		}
	}
}

// LastContext returns the context before the latest round, or 0 if there is none.
func (h *History) LastContext() uint64 {
	if len(h.rounds) == 0 {
		return 0
	}
	return h.rounds[len(h.rounds)-1].context
}

// LastEcho returns the assistant's parts in the latest round.
func (h *History) LastEcho() (echo []*wire.Part) {
	if len(h.rounds) > 0 {
		echo, _ = h.partsOf(h.rounds[len(h.rounds)-1], nil, nil)
	}
	return echo
}

func (h *History) partsOf(r round, echo, results []*wire.Part) (_, _ []*wire.Part) {
	for i := r.first; i < r.end; i++ {
		message := &h.Request.Messages[i]
		for j := range message.Parts {
			if part := &message.Parts[j]; part.Kind == wire.KindResult {
				results = append(results, part)
			} else if message.Role == wire.RoleAssistant {
				echo = append(echo, part)
			}
		}
	}
	return echo, results
}
