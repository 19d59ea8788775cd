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
	"time"

	"golang.org/x/term"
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

// Run runs a command with no input, and returns the start and end of all that
// it printed. When the command exits or ctx ends, every process that it
// started is ended too. The error is a [*StartError], the cause of ctx's end,
// or the command's exit status.
func Run(ctx context.Context, argv, env []string) (output string, err error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	// With a file for its output, Wait does not wait for other holders of the pipe.
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", startError(argv[0], err)
	}
	defer reader.Close()
	cmd.Env, cmd.Stdout, cmd.Stderr = env, writer, writer
	group, err := startGroup(cmd)
	writer.Close()
	if err != nil {
		return "", startError(argv[0], err)
	}
	var printed excerpt
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&printed, reader)
	}()
	err = await(ctx, cmd, group.ask)
	group.end()
	select {
	case <-drained:
	case <-time.After(grace):
	}
	return printed.String(), err
}

// Attend runs a command on this process's stdin, stdout and stderr, and ends it
// if ctx ends. At a terminal it stays in the foreground, where it can prompt
// and Ctrl-C reaches all that it started. The error is as for [Run].
func Attend(ctx context.Context, argv, env []string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	if term.IsTerminal(int(os.Stdin.Fd())) {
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
