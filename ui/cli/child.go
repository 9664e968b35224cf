package cli

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"
)

// child is the command after --. It is empty when there is none.
type child []string

// check finds a mistyped command before anything is read.
func (c child) check() error {
	if len(c) == 0 {
		return nil
	}
	if _, err := exec.LookPath(c[0]); err != nil {
		return fmt.Errorf("cannot run the command after --: %w", err)
	}
	return nil
}

// run returns nil only if the command exited 0. When ctx ends, it gets a moment to finish.
func (c child) run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
	const grace = 5 * time.Second
	cmd := exec.CommandContext(ctx, c[0], c[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = grace
	if err := cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		return fmt.Errorf("%s failed: %w", c[0], err)
	}
	return nil
}
