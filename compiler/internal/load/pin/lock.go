package pin

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/emit/yamltext"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Kind is the kind of the lock file.
const Kind = "PackLock"

const lockHeader = "# Written by `ifoctl pack update`. Commit it, and do not edit it.\n"

var (
	commitHash   = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	sha256Digest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// Lock is ifoctl.lock, which says exactly what each pinned pack is.
type Lock struct {
	// APIVersion is the version of this file's format.
	APIVersion string `json:"apiVersion"`

	// Kind is PackLock.
	Kind string `json:"kind"`

	// Packs are in order of name.
	Packs []Pin `json:"packs"`
}

// Pin is a pack's entry in ifoctl.yaml, and what that resolved to.
type Pin struct {
	config.PinnedPack

	// Commit is the commit of a pack in a git repository.
	Commit string `json:"commit,omitempty"`

	// Digest is the manifest's digest of a pack in a registry.
	Digest string `json:"digest,omitempty"`

	// Content is the digest of the pack's files.
	Content string `json:"content"`
}

// Revision returns the commit or the digest.
func (p Pin) Revision() string { return p.Commit + p.Digest }

// Matches reports whether the pin was resolved from that entry of ifoctl.yaml.
func (p Pin) Matches(pack config.PinnedPack) bool {
	_, digest, _ := strings.Cut(pack.OCI, "@")
	return reflect.DeepEqual(p.PinnedPack, pack) && (digest == "" || digest == p.Digest) && (!commitHash.MatchString(pack.Ref) || pack.Ref == p.Commit)
}

// NewLock returns a lock of the pins.
func NewLock(pins []Pin) *Lock {
	pins = append([]Pin{}, pins...)
	slices.SortFunc(pins, func(a, b Pin) int { return strings.Compare(a.Name, b.Name) })
	return &Lock{APIVersion: v1alpha1.GroupVersion.String(), Kind: Kind, Packs: pins}
}

// Find returns the pin of the named pack.
func (l *Lock) Find(name string) (Pin, bool) {
	if i := slices.IndexFunc(l.Packs, func(p Pin) bool { return p.Name == name }); i >= 0 {
		return l.Packs[i], true
	}
	return Pin{}, false
}

// ReadLock reads a lock file. One that does not exist is empty.
func ReadLock(file string) (*Lock, error) {
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
		return NewLock(nil), nil
	}
	lock, findings := decodeLock(file)
	if len(findings) == 0 {
		return NewLock(lock.Packs), nil
	}
	for i := range findings {
		findings[i].Code = diag.Unreadable
	}
	findings = findings.Sorted()
	findings[len(findings)-1].Message += "; restore the file from git, or delete it and run `ifoctl pack update`"
	return nil, config.Redacted(findings.Err())
}

func decodeLock(file string) (lock Lock, findings diag.List) {
	documents, err := source.ReadFile(file)
	if err != nil {
		return lock, diag.FromError(err)
	}
	if len(documents) != 1 {
		return lock, diag.List{diag.Errorf(diag.Position{File: file}, diag.Unreadable, "must hold one document, of kind %s, but holds %d", Kind, len(documents))}
	}
	document := documents[0]
	if findings = append(document.DecodeStrict(&lock), document.CheckHeader(v1alpha1.GroupVersion.String(), Kind)...); len(findings) > 0 {
		return lock, findings
	}
	for i, p := range lock.Packs {
		problems := p.problems()
		if slices.ContainsFunc(lock.Packs[:i], func(other Pin) bool { return other.Name == p.Name }) {
			problems["name"] = fmt.Errorf("pack %q is listed twice", p.Name)
		}
		for field, problem := range problems {
			findings = append(findings, diag.Errorf(document.Position(fmt.Sprintf("packs[%d].%s", i, field)), diag.Unreadable, "%v", problem))
		}
	}
	return lock, findings
}

func (p Pin) problems() map[string]error {
	problems := p.Problems()
	if p.Git != "" && (!commitHash.MatchString(p.Commit) || p.Digest != "") {
		problems["commit"] = errors.New("a pack in a git repository has a full commit hash, and no digest")
	}
	if p.OCI != "" && (!sha256Digest.MatchString(p.Digest) || p.Commit != "") {
		problems["digest"] = errors.New("a pack in a registry has a sha256: digest, and no commit")
	}
	if !sha256Digest.MatchString(p.Content) {
		problems["content"] = errors.New("content must be a sha256: digest")
	}
	return problems
}

// Write replaces the lock file in one step.
func (l *Lock) Write(file string) error {
	encoded, err := yamltext.Marshal(l)
	if err != nil {
		return err
	}
	return replaceFile(file, append([]byte(lockHeader), encoded...))
}

// replaceFile never lets a reader see part of the data.
func replaceFile(file string, data []byte) error {
	temporary := filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+"-"+rand.Text())
	err := os.WriteFile(temporary, data, 0o666)
	if err == nil {
		err = os.Rename(temporary, file)
	}
	if err != nil {
		_ = os.Remove(temporary) // It may never have been created.
	}
	return err
}
