//go:build unix

package report

import (
	"context"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

var parallel = []string{"--scenario", "parallel", "--tool", "get_weather"}

// rounds is a run of this many turns with a call.
func rounds(n int) string {
	return `{"name":"long","scenario":{"turns":[` + strings.Repeat(`{"calls":[{"name":"get_weather","arguments":{"city":"Paris"}}]},`, n) + `{"text":"Done."}]}}`
}

// stepper starts a loop, and returns a function that lets it run its tools n more times.
func stepper(t *testing.T, url, prompt string) (advance func(n int)) {
	turns, done := make(chan struct{}), make(chan struct{})
	loop := loopAt(url)
	loop.MaxSteps = 1000
	loop.Dispatch = func(ctx context.Context, tools []reference.Tool, calls []wire.Call) ([]wire.Result, error) {
		select {
		case <-turns:
		case <-ctx.Done():
		}
		return reference.Dispatch(ctx, tools, calls)
	}
	go func() {
		defer close(done)
		_, _ = loop.Run(t.Context(), prompt)
	}()
	t.Cleanup(func() { <-done })
	return func(n int) {
		for range n {
			select {
			case turns <- struct{}{}:
			case <-done:
				require.Fail(t, "the loop has ended")
			}
		}
	}
}

func TestLivePage(t *testing.T) {
	needBrowser(t)
	command, b := buildCommand(t), newTab(t)
	watch := func(t *testing.T, args ...string) *server {
		s := serve(t, command, args...)
		b.visit(s.page)
		b.awaitText("h2", "Waiting for the first request")
		return s
	}

	b.run("a loop at work is running", func(t *testing.T) {
		s := watch(t, parallel...)
		assert.Equal(t, "waiting", b.text(".summary"))
		assert.Equal(t, []string{s.url, "parallel"}, b.texts(".card code"))
		b.shoot("waiting")
		advance := stepper(t, s.url, "Weather?")
		b.awaitText(".summary", "1 run: 1 running")
		assert.Contains(t, b.text("#pending"), "stalled")
		r := s.create("idle")
		b.awaitText(".summary", "2 runs: 1 running, 1 waiting")
		assert.Empty(t, b.texts(".fail, .bad"))
		b.shoot("running")
		advance(1)
		b.awaitText(".summary", "2 runs: 1 waiting, 1 passed")
		assert.Empty(t, b.texts("#pending"))

		// A loop that has stopped does fail, once its test says so. A mistake fails at once.
		stepper(t, r.URL, "Weather?")
		b.awaitText(".summary", "1 running")
		s.control("POST runs/"+r.ID+"/finish", "")
		b.awaitText(".summary", "2 runs: 1 failed, 1 passed")
		s.fail(s.create("wrong").URL)
		b.awaitText(".summary", "3 runs: 2 failed, 1 passed")
		assert.Equal(t, "server", b.text("h2"), "no run takes over the selection")
		b.press("n")
		assert.Equal(t, "stalled", b.text(".found .rule"))
	})

	b.run("a reset and a restart are told", func(t *testing.T) {
		s := watch(t, parallel...)
		s.fail(s.url)
		b.awaitText(".summary", "1 failed")
		s.control("POST reset", "")
		b.awaitText(".card", "The server was reset at")
		assert.Equal(t, "waiting", b.text(".summary"))
		b.shoot("reset")
		s.ask(s.url, "Weather?")
		b.awaitText(".summary", "1 passed")
		s.stop()
		b.awaitText(".link-state", "does not answer")
		assert.Len(t, b.texts(".step"), 2)
		serve(t, command, "--addr", strings.TrimPrefix(s.url, "http://"))
		b.awaitText(".card", "The server was restarted at")
	})

	b.run("deleted runs are counted", func(t *testing.T) {
		s := serve(t, command)
		for i := range 6 {
			r := s.create("weather")
			if i == 0 {
				s.fail(r.URL)
			} else {
				s.ask(r.URL, "Weather?")
			}
			s.control("DELETE runs/"+r.ID, "")
		}
		b.visit(s.page)
		b.awaitText(".summary", "6 runs: 1 failed, 5 passed")
		assert.Equal(t, []string{"all", "1 failed", "5 passed"}, b.texts(".chips button"))
		assert.Contains(t, b.text(".absent"), "Only its verdict is kept")
		b.shoot("deleted")
	})

	b.run("a failure stays on screen when its run is deleted", func(t *testing.T) {
		s := watch(t)
		r := s.create("weather")
		s.fail(r.URL)
		b.awaitText(".found", "unanswered-call")
		s.control("DELETE runs/"+r.ID, "")
		b.awaitText(".absent", "These steps are what the page last saw")
		assert.Len(t, b.texts(".step"), 2)
		assert.Len(t, b.texts(".finding"), 1)
	})

	b.run("a suspended server is not live", func(t *testing.T) {
		s := watch(t, parallel...)
		s.ask(s.url, "Weather?")
		b.awaitText(".summary", "1 passed")
		require.NoError(t, s.cmd.Process.Signal(syscall.SIGSTOP))
		b.awaitText(".link-state.fail", "does not answer")
		b.shoot("suspended")
		// A pause that grew with the wait would now outlast the test's patience.
		time.Sleep(patience / 4)
		require.NoError(t, s.cmd.Process.Signal(syscall.SIGCONT))
		b.awaitText(".link-state:not(.fail)", "live")
		s.create("next")
		b.awaitText(".summary", "2 runs")
	})

	b.run("runs of one name stay apart", func(t *testing.T) {
		s := serve(t, command)
		var runs []run
		for i := range 3 {
			runs = append(runs, s.create("weather"))
			s.ask(runs[i].URL, fmt.Sprint("prompt ", i))
		}
		b.visit(s.page)
		b.awaitText(".summary", "3 passed")
		b.press("j")
		link := b.eval("location.href").(string)
		assert.NotContains(t, link, runs[1].ID)
		s.control("DELETE runs/"+runs[0].ID, "")
		b.awaitText(".lines", "1 other run")
		assert.Contains(t, b.text("main"), "prompt 1")
		b.visit(link)
		b.awaitText("main", "prompt 1")
		b.shoot("same-name")
		s.control("DELETE runs/"+runs[1].ID, "")
		b.awaitText(".absent", "This run was deleted")
		assert.Contains(t, b.text("main"), "prompt 1")
		b.visit(link)
		b.awaitText("main", "The run in this address is gone")
	})

	b.run("traffic leaves the reader's place alone", func(t *testing.T) {
		s := watch(t)
		r := s.control("POST runs", rounds(60))
		first := stepper(t, r.URL, "The first task")
		first(7)
		b.awaitText("#step-7", "Step 8")
		second := stepper(t, r.URL, "The second task")
		second(3)
		b.awaitText("#step-11", "Step 4")
		b.eval(`document.querySelector("#step-8").scrollIntoView({block: "center"}); getSelection().selectAllChildren(document.querySelector("#step-8 .words"))`)
		before := b.box("#step-8").Top
		first(40)
		b.awaitText("#step-51", "Step 48")
		assert.InDelta(t, before, b.box("#step-8").Top, 1)
		assert.Equal(t, "The second task", b.eval("String(getSelection())"))
		stepper(t, r.URL, "The third task")
		b.awaitText("#step-52", "The third task")

		// With nothing selected, it is the step in the middle that stays.
		b.eval("getSelection().empty()")
		before = b.box("#step-8").Top
		first(5)
		b.awaitText("#step-57", "Step 53")
		assert.InDelta(t, before, b.box("#step-8").Top, 1)
		b.shoot("growing")

		other := s.create("other")
		b.awaitText(".lines", "other")
		row := b.box(".lines .line:last-child .title")
		b.mouse("mousePressed", row)
		s.ask(other.URL, "Weather?")
		b.awaitText(".summary", "1 passed")
		b.mouse("mouseReleased", row)
		assert.Equal(t, "other", b.text("h2"))
	})

	b.run("evicted steps are explained", func(t *testing.T) {
		s := watch(t, "--memory", "1")
		advance := stepper(t, s.control("POST runs", rounds(30)).URL, strings.Repeat("A long task. ", 4000))
		b.awaitText("#step-0", "A long task")
		advance(30)
		b.awaitText(".absent", "evicted to stay within the memory limit")
		assert.Contains(t, b.text("#step-0"), "A long task", "what the reader has seen stays")
		assert.Equal(t, "… earlier steps not shown", b.text("#step-0 + .more"))
		b.shoot("evicted")
	})

	b.run("the token", func(t *testing.T) {
		s := serve(t, command, "--token", "50%off")
		b.visit(s.page + "#filter=x")
		b.awaitText("h2", "This server needs its token")
		b.shoot("token")
		time.Sleep(2500 * time.Millisecond)
		b.press("n", "o", "Enter")
		b.awaitText("h2", "That token is wrong")
		assert.Equal(t, 2, b.failedLoads, "a page that is refused does not poll")
		b.eval(`document.activeElement.value = "50%off"`)
		b.press("Enter")
		b.awaitText("h2", "Waiting")
		assert.Equal(t, "#filter=x", b.eval("location.hash"))
		b.visit(s.page)
		b.awaitText("h2", "Waiting")

		for token, written := range map[string][]string{"50%off": {"50%off", "50%25off"}, "a+b/c&d%41": {"a+b/c&d%41"}, "пароль": {"пароль"}} {
			s := serve(t, command, "--token", token)
			for _, form := range written {
				b.visit(s.page + "#token=wrong")
				b.awaitText("h2", "That token is wrong")
				b.eval(fmt.Sprintf("location.hash = %q", "token="+form))
				b.awaitText("h2", "Waiting")
				assert.Empty(t, b.eval("location.hash"))
			}
		}
	})
}
