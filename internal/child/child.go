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
	err = await(ctx, cmd, group.ask, func() { group.kill(); _ = cmd.Process.Kill() })
	group.kill()
	group.release()
	select {
	case <-drained:
	case <-time.After(grace):
	}
	return printed.String(), err
}

// Attend runs a command for a person at a terminal: it shares stdin and stays
// in the foreground, so that it can prompt and gets Ctrl-C itself. When ctx
// ends it is asked to stop. The error is as for [Run].
func Attend(ctx context.Context, argv, env []string, stdin io.Reader, stdout, stderr io.Writer) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = env, stdin, stdout, stderr, grace
	if err := cmd.Start(); err != nil {
		return startError(argv[0], err)
	}
	return await(ctx, cmd, func() { ask(cmd.Process) }, func() { _ = cmd.Process.Kill() })
}

// await waits for a started command, and ends it if ctx ends first.
func await(ctx context.Context, cmd *exec.Cmd, ask, kill func()) error {
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err := <-exited:
		return err
	case <-ctx.Done():
	}
	ask()
	defer time.AfterFunc(grace, kill).Stop()
	<-exited
	return context.Cause(ctx)
}
