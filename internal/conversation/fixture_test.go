package conversation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

const (
	tripTask   = "How is the weather on my trip?"
	tripSystem = "You help people plan trips."
	madeUp     = "Here is a reply. " + Mark + "AAAA1111"
)

// A chat is the messages of a request.
type chat = []wire.Message

func textPart(text string) wire.Part { return wire.Part{Kind: wire.KindText, Text: wire.Plain(text)} }

func textParts(list ...string) (parts []*wire.Part) {
	for _, text := range list {
		parts = append(parts, new(textPart(text)))
	}
	return parts
}

func fromUser(text string) chat { return userSends(textPart(text)) }

func userSends(parts ...wire.Part) chat { return chat{{Role: wire.RoleUser, Parts: parts}} }

func fromModel(parts ...wire.Part) chat { return chat{{Role: wire.RoleAssistant, Parts: parts}} }

func fromSystem(text string) chat {
	return chat{{Role: wire.RoleSystem, Parts: []wire.Part{textPart(text)}}}
}

func callTo(name, id, arguments string) wire.Part {
	return wire.Call{ID: id, Name: name, Arguments: arguments}.Part()
}

func weatherCall(id, city string) wire.Part {
	return callTo("get_weather", id, fmt.Sprintf(`{"city":%q}`, city))
}

// answered returns a round of one call.
func answered(call wire.Part, content string) chat {
	result := wire.Result{CallID: call.ID, Name: call.Name, Content: content}.Part()
	return append(fromModel(call), wire.Message{Role: wire.RoleTool, Parts: []wire.Part{result}})
}

var (
	tripPrompt = fromUser(tripTask)

	bergenCall = weatherCall("call_0001", "Bergen")
	limaCall   = weatherCall("call_0002", "Lima")
	quitoCall  = weatherCall("call_0003", "Quito")

	bergenRound = answered(bergenCall, "7 C and windy in Bergen")
	limaRound   = answered(limaCall, "Fog over the coast")
	quitoRound  = answered(quitoCall, "Hail")
)

// A draft is a request before it has a body. Its methods return changed copies.
type draft struct {
	messages         chat
	system, previous string
	tools            []string
	retry            bool
	change           func(*wire.Request)
}

// asking drafts a request of the usual agent.
func asking(messages ...chat) draft {
	return draft{messages: slices.Concat(messages...), system: tripSystem, tools: []string{"get_weather"}}
}

// as makes it another agent's request.
func (d draft) as(system string, tools ...string) draft {
	d.system, d.tools = system, tools
	return d
}

func (d draft) after(previous string) draft {
	d.previous = previous
	return d
}

func (d draft) retried() draft {
	d.retry = true
	return d
}

func (d draft) with(change func(*wire.Request)) draft {
	d.change = change
	return d
}

func (d draft) setting(key wire.SettingKey, value string) draft {
	return d.with(func(req *wire.Request) { req.Settings = []wire.Setting{{Key: key, Value: value}} })
}

// read gives the request a body and offsets, as a decoder would: the tree orders parts by their offsets.
func (d draft) read() *History {
	req := &wire.Request{API: wire.OpenAIResponses, Model: "model", PreviousID: d.previous, Body: []byte(d.system + "\n")}
	if d.system != "" {
		req.System = []wire.Part{textPart(d.system)}
	}
	for _, name := range d.tools {
		req.Tools = append(req.Tools, wire.Tool{Name: name, Schema: "{}"})
	}
	for _, message := range d.messages {
		message.At, message.Parts = len(req.Body), slices.Clone(message.Parts)
		req.Body = fmt.Appendln(req.Body, message.Role)
		for i := range message.Parts {
			part := &message.Parts[i]
			part.At = len(req.Body)
			req.Body = fmt.Appendln(req.Body, part.ID, part.Name, part.Content())
		}
		req.Messages = append(req.Messages, message)
	}
	if d.change != nil {
		d.change(req)
	}
	h := Read(req)
	h.Retry = d.retry
	return h
}

// A serving is a request and what became of it.
type serving struct {
	draft
	turn wire.Turn
	plan Plan
	// side is set where the script, and not the tree, finds a side request.
	side, lost bool
}

// gets answers a request with a turn after which the script goes on.
func (d draft) gets(parts ...wire.Part) serving {
	return serving{draft: d, turn: wire.Turn{Parts: parts}, plan: Plan{Awaits: true}}
}

// ends answers a request with the script's last text.
func (d draft) ends(text string) serving {
	return serving{draft: d, turn: wire.Turn{Parts: []wire.Part{textPart(text)}}}
}

func (d draft) aside(text string) serving {
	s := d.ends(text)
	s.side = true
	return s
}

func (d draft) fails() serving { return serving{draft: d, plan: Plan{Failed: true}} }

func (s serving) stored(id string) serving {
	s.turn.ID = id
	return s
}

func (s serving) unread() serving {
	s.lost = true
	return s
}

func (s serving) planned(plan Plan) serving {
	s.plan = plan
	return s
}

// serve files the servings as the judge does, and returns the last.
func serve(tree *Tree, servings ...serving) (n *Node) {
	for _, s := range servings {
		p := tree.Place(s.read())
		p.Side = p.Side || s.side
		n = &Node{Turn: &s.turn, Plan: s.plan, Lost: s.lost}
		tree.Follow(p)
		tree.Add(p, n)
	}
	return n
}

func treeAfter(servings ...serving) *Tree {
	tree := &Tree{Live: true}
	serve(tree, servings...)
	return tree
}

// logOf writes messages out, as a loop does to quote them.
func logOf(messages ...chat) string {
	var log strings.Builder
	for _, message := range slices.Concat(messages...) {
		for _, part := range message.Parts {
			fmt.Fprintln(&log, message.Role, part.Name, part.Content())
		}
	}
	return log.String()
}
