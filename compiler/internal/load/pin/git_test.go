package pin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
)

// repository is made with git's plumbing, which can write trees that `git add` would refuse.
type repository struct {
	Gomega
	folder string
}

func newRepository(t *testing.T, options ...string) repository {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repository{NewWithT(t), t.TempDir()}
	r.git("", append([]string{"init", "--bare", "-b", "main"}, options...)...)
	return r
}

func (r repository) git(stdin string, args ...string) string {
	cmd := exec.Command("git", append([]string{"-C", r.folder, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	r.Expect(err).NotTo(HaveOccurred(), string(out))
	return strings.TrimSpace(string(out))
}

func (r repository) file(mode, name, content string) string {
	return fmt.Sprintf("%s blob %s\t%s\n", mode, r.git(content, "hash-object", "-w", "--stdin"), name)
}

func (r repository) tree(name string, entries ...string) string {
	return fmt.Sprintf("040000 tree %s\t%s\n", r.git(strings.Join(entries, ""), "mktree", "--missing"), name)
}

// commit puts the entries in the folder rules of a new commit on main.
func (r repository) commit(entries ...string) string {
	commit := r.git("", "commit-tree", "-m", "rules", r.git(r.tree("rules", entries...), "mktree"))
	r.git("", "update-ref", "refs/heads/main", commit)
	return commit
}

func TestATreeIsRefusedByTheEntryAtFault(t *testing.T) {
	r := newRepository(t)
	plain := r.file("100644", "a.yaml", "{}")
	// Twelve levels of ten folders each, in a few hundred bytes.
	bomb := plain
	for range 12 {
		folder := r.tree("NAME", bomb)
		bomb = ""
		for i := range 10 {
			bomb += strings.Replace(folder, "NAME", fmt.Sprint(i), 1)
		}
	}
	large := r.file("100644", "NAME.yaml", strings.Repeat("#", 1<<20))
	var copies strings.Builder
	for i := range 65 {
		copies.WriteString(strings.Replace(large, "NAME", fmt.Sprintf("%02d", i), 1))
	}
	for want, entries := range map[string]string{
		`"rules/link" is a link`:                                  r.file("120000", "link", "../.."),
		`"rules/module" is a submodule`:                           "160000 commit " + strings.Repeat("1", 40) + "\tmodule\n",
		`the path "rules/.." leaves the pack`:                     r.tree("..", plain),
		`the pack holds "rules/a.yaml" twice`:                     plain + r.file("100644", "a.yaml", "[]"),
		`"rules/a.yaml" is kept in Git LFS`:                       r.file("100644", "a.yaml", "version https://git-lfs.github.com/spec/v1\n"),
		`"rules/63.yaml" takes the pack past the limit of 64 MiB`: copies.String(),
		`past the limit of 10000 files and folders`:               bomb,
	} {
		r.commit(entries)
		_, err := Store{}.Resolve(t.Context(), config.PinnedPack{Git: r.folder})
		r.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestRefsResolveToCommits(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		r := newRepository(t, "--object-format="+format)
		first := r.commit(r.file("100644", "a.yaml", "{}"))
		r.git("", "tag", "-a", "-m", "v1", "v1")
		r.git("", "tag", "both")
		second := r.commit(r.file("100644", "a.yaml", "[]"))
		r.git("", "branch", "both")
		r.git("", "branch", "release/v1")
		for ref, want := range map[string]string{"": second, "main": second, "v1": first, first: first, "refs/tags/both": first} {
			r.Expect(Store{}.Resolve(t.Context(), config.PinnedPack{Git: r.folder, Ref: ref})).To(HaveField("Commit", want), ref)
		}
		for ref, want := range map[string]string{
			"both": "is both a tag and a branch", first[:8]: "must be written in full", strings.Repeat("1", len(first)): "has no commit",
		} {
			_, err := Store{}.Resolve(t.Context(), config.PinnedPack{Git: r.folder, Ref: ref})
			r.Expect(err).To(MatchError(ContainSubstring(want)))
		}
		_, err := Store{}.Resolve(t.Context(), config.PinnedPack{Git: r.folder, Path: "rules/misspelt"})
		r.Expect(err).To(MatchError(ContainSubstring(`has no "rules/misspelt"`)))
	}
}

// Every lock file that users have committed depends on this.
func TestTheDigestOfAPackNeverChanges(t *testing.T) {
	r := newRepository(t)
	r.commit(r.file("100755", "a.yaml", "{}\r\n"), r.file("100644", "README.md", "text"), r.file("120000", ".hidden.yaml", "a.yaml"))
	r.git("", "config", "--global", "core.autocrlf", "true")
	r.Expect(Store{}.Resolve(t.Context(), config.PinnedPack{Git: r.folder})).To(HaveField("Content", "sha256:4ce68c6a2fe3b9b975c22dda03727723329e3a20617dd16227a4c95ede81315a"))
}

func TestCredentialsAreGitsOwn(t *testing.T) {
	r := newRepository(t)
	commit := r.commit(r.file("100644", "a.yaml", "{}"))
	r.git("", "update-server-info")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); password != "hunter2" {
			w.Header().Set("WWW-Authenticate", `Basic realm="rules"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.FileServer(http.Dir(r.folder)).ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	t.Setenv("GIT_TERMINAL_PROMPT", "0")
	t.Setenv("GIT_ASKPASS", "")
	pack := config.PinnedPack{Git: server.URL}

	// Git names a token that stands where the user name would.
	rewrite := "url." + strings.Replace(server.URL, "//", "//expired-token@", 1) + ".insteadOf"
	r.git("", "config", "--global", rewrite, server.URL)
	_, err := Store{}.Resolve(t.Context(), pack)
	r.Expect(err).To(MatchError(And(ContainSubstring("could not read Password"), Not(ContainSubstring("expired-token")))))

	r.git("", "config", "--global", "credential.helper", "!echo password=hunter2 #")
	r.Expect(Store{}.Resolve(t.Context(), pack)).To(HaveField("Commit", commit))
}

func TestTheCacheIsCheckedOnEveryUse(t *testing.T) {
	r, store := newRepository(t), Store{Cache: t.TempDir()}
	r.commit(r.file("100644", "a.yaml", "{}"))
	pin, err := store.Resolve(t.Context(), config.PinnedPack{Git: r.folder})
	r.Expect(err).NotTo(HaveOccurred())
	genuine, err := store.Get(t.Context(), pin)
	r.Expect(err).NotTo(HaveOccurred())
	offline := pin
	offline.Git = filepath.Join(r.folder, "gone")

	genuine.files["rules/a.yaml"] = []byte("[]")
	altered, err := genuine.archive()
	r.Expect(err).NotTo(HaveOccurred())
	for want, cached := range map[string][]byte{"does not match its digest": altered, "malformed": altered[:40]} {
		r.Expect(os.WriteFile(store.cacheFile(pin), cached, 0o600)).To(Succeed())
		_, err = store.Get(t.Context(), offline)
		r.Expect(err).To(MatchError(And(ContainSubstring("refused the cached copy"), ContainSubstring(want))))

		r.Expect(store.Get(t.Context(), pin)).To(HaveField("Digest()", pin.Content))
		r.Expect(store.Get(t.Context(), offline)).To(HaveField("Digest()", pin.Content), "the fetch repairs the cache")
	}

	edited := pin
	edited.Commit = r.commit(r.file("100644", "a.yaml", "[]"))
	_, err = store.Get(t.Context(), edited)
	r.Expect(err).To(MatchError(ContainSubstring("does not match its digest")), "a full cache must refuse what an empty one would")

	store.Cache = filepath.Join(store.cacheFile(pin), "not-a-folder")
	r.Expect(store.Get(t.Context(), edited)).Error().To(HaveOccurred())
	r.git("", "tag", "kept", pin.Commit)
	r.Expect(store.Get(t.Context(), pin)).To(HaveField("Digest()", pin.Content), "a cache that cannot be written is no fault")
}
