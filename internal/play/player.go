// Package play chooses and builds the model's next turn, from a scenario or a
// cassette. It knows no transport.
package play

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/values"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// Config says how turns are played.
type Config struct {
	FinalTools []scenarios.Tool
	Recut      Recut
	Faults     Faults
	// ContextWindow is the size in tokens past which a request is refused, or 0.
	ContextWindow int
	User          User
	// Values are as for [cassettes.Cassette.With].
	Values map[string]string
	// Extending is set when a provider will answer what the cassette does not,
	// so that each recording answers once, and only its own question.
	Extending bool
	// Shared and Optional are as in [judge.Config].
	Shared, Optional bool
	// SpareTools is set when the named tools serve many loops, so that one loop
	// need not declare them all. IdleTools is set if there is no scenario to call them.
	SpareTools, IdleTools bool
}

// Recut streams recorded turns in other pieces than they came in.
type Recut struct {
	Stream scenarios.Stream
	// Chunk is the number of characters in each delta.
	Chunk int
	Split scenarios.Split
}

// A Player plays to the requests of one run. It is not safe for concurrent use.
type Player struct {
	config     Config
	judge      *judge.Judge
	scripts    []*script
	recordings recordings
	progress   map[*recorded]progress

	// played is set once a turn has come from a scenario or cassette.
	played bool
	// asked is set by the first request, and located once the loop's folder is known.
	asked, located bool
	// landmark is set until a request has shown where the project is.
	landmark *landmark
	// prompts counts those that the loop is known to have been given.
	prompts int
	// declared lists the tools that requests have declared, and offered those of
	// the latest that suited no script. toolsVary is set if a step changed its tools.
	declared, offered []string
	lastTools         uint64
	toolsVary         bool
}

// New returns a player with nothing to play, whose findings go to a judge.
func New(j *judge.Judge, config Config) (*Player, error) {
	cut := scenarios.Turn{Text: "-", Stream: config.Recut.Stream, Chunk: config.Recut.Chunk, Split: config.Recut.Split}
	err := cmp.Or(config.Faults.validate(), scenarios.Scenario{Name: "recut", Turns: []scenarios.Turn{cut}}.Validate())
	if config.ContextWindow < 0 {
		err = errors.New("the context window cannot be negative")
	}
	for name, text := range config.Values {
		err = cmp.Or(err, values.Check(name, text))
	}
	return &Player{config: config, judge: j}, err
}

// Load says what new conversations are played. Those under way go on with the
// turns that they began with. After an error nothing has changed.
func (p *Player) Load(list []scenarios.Scenario, files []*cassettes.Cassette) error {
	started := map[string]bool{}
	for _, old := range p.scripts {
		started[old.Name] = started[old.Name] || old.started
	}
	scripts := make([]*script, len(list))
	for i, scenario := range list {
		if err := scenario.Validate(); err != nil {
			return err
		}
		// An edit does not make a scenario unplayed.
		scripts[i] = newScript(scenario)
		scripts[i].started = started[scenario.Name]
	}
	p.lastTools = 0
	for _, cassette := range files {
		if len(cassette.Interactions) == 0 {
			return fmt.Errorf("%s: the cassette has no interactions", cassette.Name)
		}
	}
	if p.scripts = scripts; len(files) > 0 && p.judge.Recording == nil {
		p.judge.Recording = &rules.Recording{Replayed: true}
	}
	if p.progress == nil && len(files) > 0 {
		p.progress = map[*recorded]progress{}
	}
	p.recordings = p.recordings.reload(files, p.judge, func(s *source) *cassettes.Cassette {
		if s.exchanges != nil {
			return s.local
		}
		return s.cassette.With(p.config.Values)
	})
	return nil
}

// A Reply is a turn, and how it is to be sent.
type Reply struct {
	*conversation.Node
	// Delivery holds the turn's delay, cuts, habits and break.
	Delivery scenarios.Turn
	// Verbatim is set when a recording's own bytes are the reply.
	Verbatim *cassettes.Interaction
	// Intact is set when the turn's calls hold samples, whose values a cut must leave whole.
	Intact bool
}

// Play judges a decoded request and returns the turn that answers it. If there
// is none it returns nil, and the request's Error says why.
func (p *Player) Play(r *judge.Request) *Reply {
	p.localise(r)
	if host := p.recordings.providers[r.API]; host != "" && r.Assumed && r.Route.Provider == "" && provider.StandIn(r.URL) {
		r.Assume(host)
	}
	p.judge.Place(r)
	r.UnknownPrevious = r.UnknownPrevious && !p.recordings.continued[r.Request.PreviousID]
	p.noteTools(r)
	r.Side = r.Side || p.isSide(r)
	p.toolsVary = p.toolsVary || r.Parent != nil && !r.Side && r.ToolNames != 0 && r.ToolNames != r.Parent.Asked.ToolNames
	p.judge.Check(r)
	reply := p.reply(r)
	if reply == nil {
		p.judge.Reply(r, nil)
		return nil
	}
	p.judge.Reply(r, reply.Node)
	return reply
}

func (p *Player) reply(r *judge.Request) *Reply {
	if r.Forgotten && !r.Policy.Allows(rules.Forgotten) {
		r.Error = &wire.Error{Status: http.StatusBadRequest, Message: "steptwo has forgotten this conversation: " + rules.Forgotten.Fix}
		return nil
	}
	c, obstacle := p.choose(r)
	if refusal := r.Refusal(); refusal != nil && !c.proven {
		r.Error = refusal
		return nil
	}
	var reply *Reply
	if obstacle == nil && c.turn.recorded != nil {
		obstacle = c.turn.recorded.stale(r)
	}
	if obstacle == nil {
		if reply, obstacle = p.overflow(r, &c); reply != nil {
			return reply
		}
	}
	if obstacle == nil {
		reply, obstacle = p.build(r, c)
	}
	if obstacle == nil {
		// A recording has an answer for each request that it holds, however often they recur.
		spent := c.turn.recorded == nil && (c.turn.number < 0 || reply.Endless && !reply.Open())
		if finding, stuck := r.Stuck(reply.Node, spent); stuck && !slices.Contains(r.Policy.Allow, finding.Rule) {
			obstacle = &finding
		}
	}
	if obstacle != nil {
		// This finding stands for the steps that never came.
		p.judge.Tree.Abandon(r.Place)
		p.judge.Reject(r, http.StatusBadRequest, *obstacle)
		return nil
	}
	// A handoff that only leads to a script has tested nothing yet.
	if !p.inflictFault(r, reply, c) && !c.turn.leads {
		if c.turn.notePlayed(reply.Node); c.turn.recorded != nil {
			p.progress[c.turn.recorded] = sent
		}
	}
	p.played = p.played || reply.Script != "" && !c.turn.leads
	return reply
}

// Skipped says, for each scenario that did not apply to the loop, why not.
func (p *Player) Skipped() (reasons []string) {
	for _, s := range p.scripts {
		if s.skipped.Reason != "" && !s.started {
			reasons = append(reasons, fmt.Sprintf("scenario %s does not apply: %s", s.Name, s.skipped.Reason))
		}
	}
	return reasons
}

// Played says what became of all that there was to play.
func (p *Player) Played(end rules.Ending) (played judge.Played) {
	for _, s := range p.scripts {
		if !p.played {
			played.Skip = cmp.Or(played.Skip, s.skipped)
		}
		if s.started && !p.config.Optional {
			s.unreached(p.config.User, p.prompts, end, &played)
			played.Untested = cmp.Or(played.Untested, s.uncompacted(), p.judge.Calls.Undeclined())
		}
		if !s.started && s.skipped.Reason == "" && !p.config.Optional {
			played.Unplayed = append(played.Unplayed, rules.Unplayed(s.Name, s.NeedsTools() && len(s.Tools) == 0, s.chosen(), s.named, p.offered, end.LoopError()))
		}
	}
	played.Causes = p.missingValues()
	loaded := p.recordings.cassettes
	switch {
	case len(played.Unplayed) > 0:
	case len(p.scripts)+len(p.recordings.turns) == 0 && len(loaded) > 0 && !p.config.Shared:
		played.NoTurns = loaded[0].Name
	case p.config.IdleTools && len(p.scripts)+len(loaded) == 0, p.config.Optional && !p.played && len(p.scripts)+len(loaded) > 0:
		played.Unplayed = append(played.Unplayed, rules.NothingPlayed(len(p.scripts)+len(loaded) > 0))
	case !p.config.Optional:
		played.Unplayed = p.recordings.unplayed(p.progress, end)
	}
	if len(played.Unplayed) == 0 && p.played {
		played.Unplayed = p.misnamedTools()
	}
	return played
}

// Models lists those that the scenarios and cassettes name.
func (p *Player) Models() (names []string) {
	for _, s := range p.scripts {
		names = append(names, s.When.Model)
	}
	for _, root := range p.recordings.roots {
		if root.asked() != nil {
			names = append(names, root.asked().Model)
		}
	}
	return names
}

// Endpoint returns a scenario's fixed reply to a request that is not for a model's turn, or nil.
func (p *Player) Endpoint(method, requested string) *scenarios.Endpoint {
	requested = strings.TrimSuffix(requested, "/")
	for _, s := range p.scripts {
		for i, endpoint := range s.Endpoints {
			pattern := strings.Trim(endpoint.Path, "/")
			segments := strings.Split(requested, "/")
			end := strings.Join(segments[max(0, len(segments)-1-strings.Count(pattern, "/")):], "/")
			if matched, _ := path.Match(pattern, end); matched && strings.EqualFold(cmp.Or(endpoint.Method, method), method) {
				return &s.Endpoints[i]
			}
		}
	}
	return nil
}
