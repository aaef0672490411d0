package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Process is a running program, which is killed when the T that started it ends.
type Process struct {
	cmd    *exec.Cmd
	files  scratch
	exited chan struct{}
}

// Result is what a finished program printed, and its exit code: -1 if a signal ended it.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Spawn starts cmd in the background. If t fails, the end of the program's output is logged;
// and t fails if the program reports a data race.
func Spawn(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := spawn(t, cmd)
	t.Cleanup(func() {
		p.Kill()
		p.checkForRaces(t)
		if t.Failed() {
			t.Logf("The last output of %s:\n%s", filepath.Base(cmd.Path), lastLines(p.Logs(), 40))
		}
	})
	return p
}

// Run runs cmd to its end. An exit code other than 0 does not fail t.
func Run(t T, cmd *exec.Cmd) Result {
	t.Helper()
	p := spawn(t, cmd)
	result := p.Wait(t)
	p.checkForRaces(t)
	return result
}

// Output runs cmd, which must exit 0, and returns its standard output.
func Output(t T, cmd *exec.Cmd) string {
	t.Helper()
	result := Run(t, cmd)
	if result.Code != 0 {
		t.Fatalf("%s: exit code %d\n%s%s", strings.Join(cmd.Args, " "), result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

func spawn(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, files: newScratch(t), exited: make(chan struct{})}
	stdout, err := os.Create(p.files.path("stdout"))
	Must(t, err, "capturing output")
	stderr, err := os.Create(p.files.path("stderr"))
	Must(t, err, "capturing output")
	cmd.Stdout, cmd.Stderr = stdout, stderr
	Must(t, errors.Join(cmd.Start(), stdout.Close(), stderr.Close()), "starting "+cmd.Path)

	p.files.write(t, "process.pid", []byte(strconv.Itoa(p.PID())), 0o600)
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // The exit code is read from ProcessState.
		p.files.forget("process")
	}()
	return p
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Logs returns all that the program has printed so far: standard output, then standard error.
func (p *Process) Logs() string { return p.files.read("stdout") + p.files.read("stderr") }

// Stderr returns what the program has printed to standard error so far.
func (p *Process) Stderr() string { return p.files.read("stderr") }

// AwaitOutput waits until the program has printed text.
func (p *Process) AwaitOutput(t T, text string) {
	t.Helper()
	Await(t, fmt.Sprintf("%s to print %q", filepath.Base(p.cmd.Path), text), func(context.Context) error {
		ended := p.ended()
		if strings.Contains(p.Logs(), text) {
			return nil
		}
		if ended {
			t.Fatalf("%s ended without printing %q", p.cmd.Path, text)
		}
		return errors.New("it has not")
	})
}

func (p *Process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait blocks until the program ends.
func (p *Process) Wait(t T) Result {
	t.Helper()
	// The context of a T that is already cleaning up is no reason to give up.
	var interrupted <-chan struct{}
	if t.Context().Err() == nil {
		interrupted = t.Context().Done()
	}
	select {
	case <-p.exited:
	case <-interrupted:
		t.Fatalf("interrupted while waiting for %s", p.cmd.Path)
	}
	return Result{Stdout: p.files.read("stdout"), Stderr: p.files.read("stderr"), Code: p.cmd.ProcessState.ExitCode()}
}

// Signal sends a signal, such as SIGSTOP, to a program that must still be running.
func (p *Process) Signal(t T, signal syscall.Signal) {
	t.Helper()
	Must(t, p.cmd.Process.Signal(signal), "signalling "+p.cmd.Path)
}

// Kill sends SIGKILL and waits for the program to end, if it has not yet.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // This fails only if the program has ended.
	<-p.exited
}

// Stop sends SIGTERM and waits for the program to end, for as long as a kubelet would.
func (p *Process) Stop(t T) Result {
	t.Helper()
	const grace = 30 * time.Second
	p.Signal(t, syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(grace):
		t.Fatalf("%s is still running %s after SIGTERM", p.cmd.Path, grace)
	}
	return p.Wait(t)
}

func (p *Process) checkForRaces(t T) {
	t.Helper()
	if _, report, found := strings.Cut(p.files.read("stderr"), "WARNING: DATA RACE"); found {
		report, _, _ = strings.Cut(report, "==================")
		t.Fatalf("%s has a data race:%s", p.cmd.Path, report)
	}
}
