package maintain

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
)

const (
	// commandGrace is how long a command has to end after an interrupt. It also bounds the wait for
	// output from a process that the command left behind, such as ssh's connection master.
	commandGrace = 5 * time.Second
	// longestLine keeps a command that prints no newline from filling the memory.
	longestLine = 64 << 10
)

// runCommand runs the user's command on the drained node. Only an interrupt cuts it short: a timeout must not stop a firmware update halfway.
func (j *job) runCommand(ctx context.Context) error {
	err := poll.Do(ctx, j.waitingFor, func() error {
		node, err := j.stillHeld(ctx)
		if err == nil {
			j.notes.BootID, j.notes.WasReady = node.Status.NodeInfo.BootID, ready(node)
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := j.record(ctx, commandStarted); err != nil {
		return err
	}

	args := expand(j.Command, j.name)
	j.enter(Running, Quote(args...))
	output := &lines{each: func(line string) { j.observer.Noted(j.name, "| "+line) }}
	cmd := exec.CommandContext(j.interrupted, args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "NODE="+j.name), output, output
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, commandGrace
	err = cmd.Run()
	output.flush()

	if cmd.ProcessState != nil && cmd.ProcessState.Success() && (err == nil || errors.Is(err, exec.ErrWaitDelay)) {
		return j.record(ctx, commandSucceeded)
	}
	j.stopAdmitting(errStopped)
	// Ctrl-C reaches the command and this process together, and the command may be the first to act on it.
	select {
	case <-j.interrupted.Done():
		return context.Cause(j.interrupted)
	case <-time.After(100 * time.Millisecond):
	}
	return errors.Join(failure("the command failed: %w", err), j.record(ctx, drained))
}

// expand puts the node's name for each {}, and for an argument that is just $NODE.
func expand(command []string, node string) []string {
	args := make([]string, len(command))
	for i, arg := range command {
		if arg == "$NODE" {
			arg = "{}"
		}
		args[i] = strings.ReplaceAll(arg, "{}", node)
	}
	return args
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote returns words as they would be typed in a shell.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// lines is a writer that hands over whole lines, so that the output of two nodes does not mix within one.
type lines struct {
	each    func(string)
	partial []byte
}

func (l *lines) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if l.partial = append(l.partial, piece...); bytes.HasSuffix(piece, []byte("\n")) || len(l.partial) >= longestLine {
			l.flush()
		}
	}
	return len(data), nil
}

func (l *lines) flush() {
	if len(l.partial) > 0 {
		l.each(strings.TrimRight(string(l.partial), "\r\n"))
		l.partial = l.partial[:0]
	}
}
