package controlplane

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// reaper waits for its standard input to close, which happens even when the parent panics or is killed.
// It then ends every recorded process and removes the folder.
const reaper = `read -r _
for file in "$1"/*.pid; do kill -9 "$(cat "$file")"; done
rm -rf "$1" || { sleep 1; rm -rf "$1"; }`

// launch records its process and becomes the real binary. envtest reads --help to learn the flags.
const launch = `#!/bin/sh
[ "$1" = --help ] && exec "$0.real" --help
echo $$ >"$0.pid"
exec "$0.real" "$@" >>"$0.log" 2>&1
`

// scratch is a temporary folder, and the processes recorded in it, that end with a T or with this process.
type scratch string

func newScratch(t T) scratch {
	t.Helper()
	dir, err := os.MkdirTemp("", "inflightops-")
	Must(t, err, "making a temporary folder")

	cmd := exec.Command("sh", "-c", reaper, "reaper", dir)
	// In a group of its own, the reaper survives the Ctrl-C that it must clean up after.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := cmd.StdinPipe()
	Must(t, err, "connecting to the reaper")
	Must(t, cmd.Start(), "starting the reaper")
	t.Cleanup(func() {
		Must(t, lifeline.Close(), "signalling the reaper")
		Must(t, cmd.Wait(), "removing "+dir)
	})
	return scratch(dir)
}

// TempDir returns a folder that is removed when t ends, or this process does.
func TempDir(t T) string {
	t.Helper()
	return string(newScratch(t))
}

func (s scratch) path(name string) string {
	return filepath.Join(string(s), name)
}

func (s scratch) write(t T, name string, content []byte, mode os.FileMode) string {
	t.Helper()
	// A child forked while the file is open for writing would make it "text file busy" to run.
	syscall.ForkLock.RLock()
	err := os.WriteFile(s.path(name), content, mode)
	syscall.ForkLock.RUnlock()
	Must(t, err, "writing "+name)
	return s.path(name)
}

// launcher returns a wrapper for binary that records its process id, which envtest does not expose.
func (s scratch) launcher(t T, binary string) string {
	t.Helper()
	name := filepath.Base(binary)
	Must(t, os.Symlink(binary, s.path(name+".real")), "linking "+binary)
	return s.write(t, name, []byte(launch), 0o700)
}

func (s scratch) pid(t T, name string) int {
	t.Helper()
	text, err := os.ReadFile(s.path(name + ".pid"))
	Must(t, err, "finding "+name)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	Must(t, err, "finding "+name)
	return pid
}

// kill ends a process that a launcher started, and waits until it is gone.
func (s scratch) kill(t T, name string) {
	t.Helper()
	pid := s.pid(t, name)
	Must(t, syscall.Kill(pid, syscall.SIGKILL), "killing "+name)
	s.forget(name)
	Await(t, name+" to end", func(context.Context) error {
		if syscall.Kill(pid, 0) == nil {
			return errors.New("it is still running")
		}
		return nil
	})
}

// forget takes an ended process off the reaper's list, since its id may be given to another.
func (s scratch) forget(name string) {
	_ = os.Remove(s.path(name + ".pid")) // The reaper may have removed it first.
}

func (s scratch) read(name string) string {
	text, err := os.ReadFile(s.path(name))
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
