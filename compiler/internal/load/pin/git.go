package pin

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// scratch is a temporary bare repository. Nothing is ever checked out of it, so no filter, hook or line-end setting applies.
type scratch struct{ folder string }

func fetchGit(ctx context.Context, base string, pin *Pin) (*Content, error) {
	remote, err := remoteOf(base, pin.Git)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "ifoctl-pack-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	repository := scratch{folder}
	if pin.Commit == "" {
		if pin.Commit, err = repository.resolve(ctx, remote, cmp.Or(pin.Ref, "HEAD")); err != nil {
			return nil, err
		}
	}
	if err := repository.fetch(ctx, remote, pin.Commit); err != nil {
		return nil, err
	}
	return repository.read(ctx, pin.Commit, foldersOf(pin.PinnedPack))
}

// remoteOf makes a local path absolute. As in git, it is one unless a colon comes before the first slash.
func remoteOf(base, repository string) (string, error) {
	if first, _, _ := strings.Cut(repository, "/"); strings.Contains(first, ":") || filepath.IsAbs(repository) {
		return repository, nil
	}
	return filepath.Abs(filepath.Join(base, repository))
}

// resolve returns the commit that a ref stands for.
func (s scratch) resolve(ctx context.Context, remote, ref string) (string, error) {
	if commitHash.MatchString(ref) {
		return ref, nil
	}
	listing, err := s.output(ctx, "ls-remote", "--", remote, ref, ref+"^{}")
	if err != nil {
		return "", err
	}
	hashes := map[string]string{}
	for line := range strings.Lines(listing) {
		if hash, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); commitHash.MatchString(hash) {
			hashes[name] = hash
		}
	}
	commitOf := func(name string) string { return cmp.Or(hashes[name+"^{}"], hashes[name]) }
	switch exact, tag, branch := commitOf(ref), commitOf("refs/tags/"+ref), commitOf("refs/heads/"+ref); {
	case exact == "" && tag != "" && branch != "" && tag != branch:
		return "", fmt.Errorf("%q is both a tag and a branch; write refs/tags/%[1]s or refs/heads/%[1]s", ref)
	case exact+tag+branch == "":
		return "", fmt.Errorf("there is no branch or tag %q; a commit hash must be written in full", ref)
	default:
		return cmp.Or(exact, tag, branch), nil
	}
}

// needsHistory fits git's complaints about a server that cannot send one commit alone.
var needsHistory = regexp.MustCompile(`unadvertised object|not our ref|does not support shallow`)

func (s scratch) fetch(ctx context.Context, remote, commit string) error {
	format := "sha1"
	if len(commit) == 64 {
		format = "sha256"
	}
	if _, err := s.output(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	_, err := s.output(ctx, slices.Concat(fetch, []string{"--depth=1", "--", remote, commit})...)
	if err != nil && needsHistory.MatchString(err.Error()) {
		_, err = s.output(ctx, slices.Concat(fetch, []string{"--", remote, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"})...)
	}
	if err != nil {
		return err
	}
	if kind, _ := s.output(ctx, "cat-file", "-t", commit); strings.TrimSpace(kind) != "commit" {
		return fmt.Errorf("the repository has no commit %s", commit)
	}
	return nil
}

// repositoryVariables point git at the user's own repository. They are set when ifoctl runs in a hook.
var repositoryVariables = regexp.MustCompile(
	`^GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|PREFIX|NAMESPACE|QUARANTINE_PATH|(INDEX|GRAFT|SHALLOW)_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|\w+_PATHSPECS)=`)

// run runs the user's git, and passes what it prints to consume. If that fails, git is stopped.
func (s scratch) run(ctx context.Context, stdin io.Reader, consume func(*bufio.Reader) error, args ...string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	options := []string{"--git-dir=" + s.folder, "--literal-pathspecs", "-c", "protocol.ext.allow=never", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), repositoryVariables.MatchString), "LC_ALL=C")
	var stderr bytes.Buffer
	// An ssh control master outlives git, and keeps its standard error open.
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = stdin, &stderr, time.Second
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("cannot run git: %w", err)
	}
	if err := consume(bufio.NewReader(stdout)); err != nil {
		stop()
		_ = cmd.Wait() // It has just been killed.
		return err
	}
	if err := cmd.Wait(); err != nil && !cmd.ProcessState.Success() {
		return fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.Join(strings.Fields(stderr.String()), " "), err.Error()))
	}
	return nil
}

func (s scratch) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := s.run(ctx, nil, func(stdout *bufio.Reader) error {
		_, err := stdout.WriteTo(&out)
		return err
	}, args...)
	return out.String(), err
}
