package scenarios

import (
	"cmp"
	"net/http"

	"github.com/steptwo/steptwo/stub/wire"
)

// FromTurn returns the script of a recorded turn: its reasoning, text and
// calls. Ids, signatures and server tools belong to one provider, and are left out.
func FromTurn(recorded *wire.Turn) Turn {
	var turn Turn
	var parts []Part
	// plain stays true while the parts fit a turn's Reasoning, Text and Calls.
	plain, last := true, 0
	for i := range recorded.Parts {
		part := &recorded.Parts[i]
		text, rank := part.Text.String(), 0
		switch {
		case part.Kind == wire.KindReasoning && text != "":
			parts, rank, turn.Reasoning = append(parts, Part{Reasoning: text}), 1, turn.Reasoning+text
		case part.Kind == wire.KindText && text != "":
			parts, rank, turn.Text = append(parts, Part{Text: text}), 2, turn.Text+text
		case part.Kind == wire.KindCall:
			call := Call{Name: cmp.Or(part.Name, part.More().Type), Arguments: cmp.Or(text, "{}")}
			call.Invalid = validArguments(call.Arguments) != nil
			parts, rank, turn.Calls = append(parts, Part{Call: &call}), 3, append(turn.Calls, call)
		default:
			continue
		}
		plain, last = plain && rank >= last, rank
	}
	if !plain {
		turn = Turn{Parts: parts}
	}
	if finish := recorded.Finish; finish == wire.FinishLength || finish == wire.FinishRefusal || len(parts) == 0 {
		turn.Finish = cmp.Or(finish, wire.FinishStop)
	}
	if recorded.Error != nil {
		failure := *recorded.Error
		if failure.Status < http.StatusBadRequest {
			failure.Status = http.StatusInternalServerError
		}
		turn.Error, turn.Break = &failure, BreakError
	}
	return turn
}
