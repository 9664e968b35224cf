package config

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const mask = "********"

// Secret says where a password or token comes from. At most one field is set.
type Secret struct {
	Env     string `yaml:"env,omitempty"`
	File    string `yaml:"file,omitempty"`
	Command string `yaml:"command,omitempty"`
	Value   string `yaml:"value,omitempty"`
}

// String keeps a secret out of anything that formats its settings.
func (s Secret) String() string { return mask }

// IsZero reports that the secret has no source.
func (s Secret) IsZero() bool { return s == Secret{} }

func (s Secret) masked() Secret {
	if s.Value != "" {
		s.Value = mask
	}
	if program, _, hasArguments := strings.Cut(s.Command, " "); hasArguments {
		s.Command = program + " " + mask
	}
	if strings.Contains(s.Command, "=") { // VARIABLE=value program
		s.Command = mask
	}
	return s
}

// read returns the secret. What names it in errors.
func (s Secret) read(ctx context.Context, env Environment, what string) (string, error) {
	text, source := s.Value, ""
	var err error
	switch {
	case s.Env != "":
		text, source = env.get(s.Env), "the variable "+s.Env
	case s.File != "":
		text, err = readText(s.File)
		text, source = strings.TrimSpace(text), "the file "+s.File
	case s.Command != "":
		text, err = runCommand(ctx, s.Command)
		text, source = strings.TrimSpace(text), "the output of its command"
	default:
		return text, nil
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", what, err)
	}
	if text == "" {
		return "", fmt.Errorf("%s: %s is empty", what, source)
	}
	return text, nil
}

// require is read, with a prompt for a secret that has no source.
func (s Secret) require(ctx context.Context, env Environment, what, variable string) (string, error) {
	if !s.IsZero() {
		return s.read(ctx, env, what)
	}
	if env.Prompt == nil {
		return "", fmt.Errorf("%s is needed: set %s, or name a file or a command for it in a profile", what, variable)
	}
	text, err := env.Prompt("Enter " + what)
	if err == nil && text == "" {
		err = fmt.Errorf("%s is needed, and none was typed", what)
	}
	return text, err
}

// runCommand returns what a shell command prints. Its error output is dropped,
// as it may hold the secret and would tear a full-screen display.
func runCommand(ctx context.Context, line string) (string, error) {
	shell, option := "sh", "-c"
	if runtime.GOOS == "windows" {
		shell, option = "cmd", "/C"
	}
	command := exec.CommandContext(ctx, shell, option, line)
	command.WaitDelay = 100 * time.Millisecond // it may leave an agent behind that keeps the pipe open
	output, err := command.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("its command failed (%w): run it in a shell to see why", err)
	}
	return string(output), nil
}
