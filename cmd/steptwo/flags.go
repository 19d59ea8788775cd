package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/values"
	"github.com/steptwo/steptwo/stub/wire"
)

// ruleFlags say by which rules requests are judged.
type ruleFlags struct {
	provider string
	allow    []string
	strict   bool
	may      []string
	final    toolFlag
	minCache shareFlag
}

func (f *ruleFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.provider, "provider", "", "judge as this `PROVIDER` would (default: the URL's host, else the API's owner)")
	flags.StringSliceVar(&f.allow, "allow", nil, "do not check this `RULE` (repeatable)")
	flags.BoolVar(&f.strict, "strict", false, "make advice fail")
	flags.StringSliceVar(&f.may, "may", nil, "declare that the loop does this by design: `WHAT` is trim, or edit, decline or pause with an optional =TOOL (repeatable)")
	flags.Var(&f.minCache, "min-cache", "fail a conversation that reads less of its input from the prompt cache, such as 0.8 or 80%")
	flags.Var(&f.final, "final-tool", "a tool whose call needs no result, such as an answer or a router's choice (repeatable)")
}

// rules returns what the flags say, or an error if a name is unknown.
func (f *ruleFlags) rules() (judge.Rules, error) {
	by := judge.Rules{Provider: wire.Provider(f.provider), Allow: f.allow, Strict: f.strict, May: f.may, FinalTools: f.final, MinCache: float64(f.minCache)}
	var err error
	by.Provider, _, err = by.Resolve()
	return by, err
}

// valueFlag collects --value NAME[=TEXT].
type valueFlag map[string]string

func (v *valueFlag) add(cmd *cobra.Command) {
	cmd.Flags().Var(v, "value", "a text that differs between recording and replay, such as a port; NAME alone takes that environment variable (repeatable)")
}

func (v *valueFlag) Type() string { return "NAME[=TEXT]" }

func (v *valueFlag) String() string { return "" }

func (v *valueFlag) Set(typed string) error {
	name, text, given := strings.Cut(typed, "=")
	if name = strings.TrimSpace(name); !given {
		if text, given = os.LookupEnv(name); !given {
			return errors.New("no environment variable has that name: set it, or give NAME=TEXT")
		}
	}
	if *v == nil {
		*v = valueFlag{}
	}
	(*v)[name] = text
	return values.Check(name, text)
}

// A shareFlag is a number from 0 to 1, which may be typed as a percentage.
type shareFlag float64

func (s *shareFlag) Type() string { return "SHARE" }

func (s *shareFlag) String() string { return strconv.FormatFloat(float64(*s), 'g', -1, 64) }

func (s *shareFlag) Set(text string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		share /= 100
	}
	if *s = shareFlag(share); err != nil || !(share >= 0 && share <= 1) {
		return errors.New("want a share from 0 to 1, such as 0.8, or a percentage, such as 80%")
	}
	return nil
}

// A shard is one of count equal parts of the work. The zero value is all of it.
type shard struct{ number, count int }

func (s *shard) add(cmd *cobra.Command) {
	cmd.Flags().Var(s, "shard", "do only part I of N, for a CI matrix")
}

func (s *shard) Type() string { return "I/N" }

func (s *shard) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.number, s.count)
}

func (s *shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	number, _ := strconv.Atoi(before)
	count, _ := strconv.Atoi(after)
	if number < 1 || number > count {
		return fmt.Errorf("want I/N with I from 1 to N, such as 2/4")
	}
	*s = shard{number, count}
	return nil
}

// share returns the items that fall to a shard.
func share[T any](s shard, items []T) []T {
	if s.count == 0 {
		return items
	}
	var own []T
	for i, item := range items {
		if i%s.count == s.number-1 {
			own = append(own, item)
		}
	}
	return own
}
