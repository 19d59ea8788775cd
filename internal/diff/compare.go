package diff

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/secret"
)

// A Hunk is the change to one thing that was said or set.
type Hunk struct {
	// Conversation and Step are those of the new recording, or of the old one if
	// it alone has the thing. Conversation is 0 for a request to another endpoint.
	Conversation int    `json:"conversation"`
	Step         int    `json:"step"`
	Subject      string `json:"subject"`
	// Lines begin with "-", "+" or " ", as in a unified diff.
	Lines []string `json:"lines"`
	// Repeats counts the other places that have the same change.
	Repeats int `json:"repeats,omitempty"`
}

// Compare lists what changed between two recordings. Each change comes once,
// and without secrets.
func Compare(old, now *Outline) (hunks []Hunk) {
	scrub := func(text string) string { return now.secrets.Scrub(old.secrets.Scrub(text)) }
	for _, o := range []*Outline{old, now} {
		for _, t := range o.threads {
			for i := range t.items {
				t.items[i].label, t.items[i].text = secret.Scrub(t.items[i].label), scrub(t.items[i].text)
			}
		}
	}
	seen := map[string]int{}
	add := func(t *thread, it item, lines []string) {
		// An edit is shown once. A message that is added or removed is shown each time, or its conversation could not be followed.
		key := it.label + "\x00" + strings.Join(lines, "\n")
		if at, ok := seen[key]; ok && (isEdit(lines) || hunks[at].Conversation != t.number && isStanding(it.label)) {
			hunks[at].Repeats++
			return
		}
		seen[key], hunks = len(hunks), append(hunks, Hunk{Conversation: t.number, Step: it.step, Subject: it.label, Lines: lines})
	}
	for _, pair := range pairThreads(old.threads, now.threads) {
		a, b := pair[0], pair[1]
		for _, c := range changes(keys(a.items), keys(b.items)) {
			gone, come := a.items[c.from:c.to], b.items[c.newFrom:c.newTo]
			// What has the same label on both sides was edited.
			i, j := 0, 0
			edits := func(upTo int) {
				for ; i < upTo; i, j = i+1, j+1 {
					add(b, come[j], editLines(gone[i].text, come[j].text))
				}
			}
			for _, c := range changes(labels(gone), labels(come)) {
				for edits(c.from); i < c.to; i++ {
					add(a, gone[i], marked("-", gone[i].text))
				}
				for ; j < c.newTo; j++ {
					add(b, come[j], marked("+", come[j].text))
				}
			}
			edits(len(gone))
		}
	}
	return slices.DeleteFunc(hunks, func(h Hunk) bool { return len(h.Lines) == 0 })
}

func isEdit(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return line[0] != lines[0][0] })
}

func keys(items []item) []string {
	return mapItems(items, func(it item) string { return it.label + "\x00" + it.text })
}

func labels(items []item) []string { return mapItems(items, func(it item) string { return it.label }) }

func mapItems(items []item, f func(item) string) []string {
	texts := make([]string, len(items))
	for i, it := range items {
		texts[i] = f(it)
	}
	return texts
}

// pairThreads finds each conversation's counterpart, or gives it an empty one.
// Their order says little, since concurrent ones race. So they are paired by a
// series of keys, from all that they say down to nothing at all.
func pairThreads(old, now []*thread) (pairs [][2]*thread) {
	only := func(wanted func(label string) bool) func(*thread) string {
		return func(t *thread) string {
			return strings.Join(keys(slices.DeleteFunc(slices.Clone(t.items), func(it item) bool { return it.step > 1 || !wanted(it.label) })), "\x00")
		}
	}
	prompt := func(label string) bool { return label == "user" }
	likenesses := []func(*thread) string{
		func(t *thread) string { return strings.Join(keys(t.items), "\x00") },
		only(func(label string) bool { return prompt(label) || isStanding(label) }),
		only(isStanding),
		only(prompt),
		func(t *thread) string {
			return strings.Join(slices.DeleteFunc(labels(t.items), func(label string) bool { return !isStanding(label) }), "\x00")
		},
		func(*thread) string { return "" },
	}
	partner, taken := map[*thread]*thread{}, map[*thread]bool{}
	type kind struct {
		other    bool
		likeness string
	}
	for _, likeness := range likenesses {
		free := map[kind][]*thread{}
		for _, t := range old {
			if !taken[t] {
				k := kind{t.number == 0, likeness(t)}
				free[k] = append(free[k], t)
			}
		}
		for _, t := range now {
			if partner[t] != nil || len(free) == 0 {
				continue
			}
			if k := (kind{t.number == 0, likeness(t)}); len(free[k]) > 0 {
				partner[t], taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
	for _, t := range now {
		if partner[t] == nil {
			partner[t] = &thread{}
		}
		pairs = append(pairs, [2]*thread{partner[t], t})
	}
	for _, t := range old {
		if !taken[t] {
			pairs = append(pairs, [2]*thread{t, {}})
		}
	}
	return pairs
}
