// Package child runs a user's command against a local server: it points the
// command's SDKs there, and leaves no process behind.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"
)

// grace is how long processes get to end by themselves after being asked to,
// and how long output is awaited from any that escaped.
const grace = time.Second

// A StartError says that a command could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot start %s: %v", e.Program, e.Err) }

func (e *StartError) Unwrap() error { return e.Err }

func startError(program string, err error) error {
	// The causes' own wrappers repeat the program's name.
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	if errors.Is(err, exec.ErrNotFound) && strings.Contains(program, " ") {
		err = fmt.Errorf("%w; no shell reads the command, so leave out the quotes around it", err)
	}
	return &StartError{program, err}
}

// A Command can be run several times, one after another, and interrupted meanwhile.
type Command struct {
	running atomic.Pointer[process]
}

type process struct {
	group
	// ended is closed once nothing of it is left.
	ended       chan struct{}
	interrupted atomic.Bool
}

// ErrInterrupted is the end of a command that was interrupted or killed on purpose.
var ErrInterrupted = errors.New("the command was interrupted")

// Run runs the command on an input, and returns the start and end of all that
// it printed. When the command exits or ctx ends, every process that it
// started is ended too. The error is a [*StartError], the cause of ctx's end,
// [ErrInterrupted], or the command's exit status.
func (c *Command) Run(ctx context.Context, argv, env []string, input string) (output string, err error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	// With a file for its output, Wait does not wait for other holders of the pipe.
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", startError(argv[0], err)
	}
	defer reader.Close()
	if cmd.Env, cmd.Stdout, cmd.Stderr = env, writer, writer; input != "" {
		cmd.Stdin, cmd.WaitDelay = strings.NewReader(input), grace
	}
	p := &process{ended: make(chan struct{})}
	defer close(p.ended)
	p.group, err = startGroup(cmd)
	writer.Close()
	if err != nil {
		return "", startError(argv[0], err)
	}
	c.running.Store(p)
	defer c.running.Store(nil)
	var printed excerpt
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&printed, reader)
	}()
	if err = await(ctx, cmd, p.ask); p.interrupted.Load() && ctx.Err() == nil {
		// A wrapper may have exited before the program that is saving its work.
		err = ErrInterrupted
		closedWithin(drained, grace)
	}
	p.end()
	closedWithin(drained, grace)
	return printed.String(), err
}

// settle is time for a program to take in what it was last sent.
const settle = 200 * time.Millisecond

// Interrupt does what a user does who wants a program to stop: presses Ctrl-C,
// presses it again, and kills it. With kill, it does only the last. It returns
// once the command has ended.
func (c *Command) Interrupt(kill bool) {
	p := c.running.Load()
	if p == nil || closedWithin(p.ended, settle) {
		return
	}
	p.interrupted.Store(true)
	for presses := 0; presses < 2 && !kill; presses++ {
		if p.interrupt(); closedWithin(p.ended, 2*grace) {
			return
		}
	}
	p.kill()
	<-p.ended
}

func closedWithin(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// Attend runs a command on this process's stdin and stderr, and ends it
// if ctx ends. At a terminal it stays in the foreground, where it can prompt
// and Ctrl-C reaches all that it started. The error is as for [Command.Run].
func Attend(ctx context.Context, argv, env []string, stdout *os.File, atTerminal bool) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, stdout, os.Stderr
	if atTerminal {
		if err := cmd.Start(); err != nil {
			return startError(argv[0], err)
		}
		return await(ctx, cmd, func() { ask(cmd.Process) })
	}
	group, err := startGroup(cmd)
	if err != nil {
		return startError(argv[0], err)
	}
	defer group.end()
	return await(ctx, cmd, group.ask)
}

// await waits for a started command, and ends it if ctx ends first.
func await(ctx context.Context, cmd *exec.Cmd, ask func()) error {
	var exit error
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		exit = cmd.Wait()
	}()
	select {
	case <-exited:
		return exit
	case <-ctx.Done():
	}
	ask()
	defer time.AfterFunc(grace, func() { _ = cmd.Process.Kill() }).Stop()
	<-exited
	return context.Cause(ctx)
}
