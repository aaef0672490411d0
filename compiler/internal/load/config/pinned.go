package config

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// PinnedPack is a pack that is kept in a git repository or in an OCI registry.
type PinnedPack struct {
	// Name is what environments call the pack.
	Name string `json:"name"`

	// Git is a repository, as `git clone` takes it, without credentials.
	Git string `json:"git,omitempty"`

	// Ref is a branch, a tag or a full commit hash. The default is the repository's default branch.
	Ref string `json:"ref,omitempty"`

	// Path is the pack's folder in the repository. The default is `rules`.
	Path string `json:"path,omitempty"`

	// Tests are the repository's folders of suites and fixtures. The default is the `testdata` beside `rules`.
	Tests []string `json:"tests,omitzero"`

	// Schemas are the repository's files and folders of CRDs. The default is the `testdata/schemas` beside `rules`.
	Schemas []string `json:"schemas,omitzero"`

	// OCI is what `ifoctl pack push` was given: REGISTRY/REPOSITORY:TAG, or REGISTRY/REPOSITORY@DIGEST.
	OCI string `json:"oci,omitempty"`
}

// Problems returns what is wrong with the pack's source, by field.
func (p PinnedPack) Problems() map[string]error {
	problems := map[string]error{}
	check := func(field string, err error) {
		if err != nil {
			problems[field] = err
		}
	}
	switch {
	case (p.Git == "") == (p.OCI == ""):
		check("name", errors.New("a pinned pack needs either git or oci"))
	case p.OCI != "":
		_, err := ParseOCI(p.OCI)
		check("oci", err)
		if p.Ref != "" || p.Path != "" || p.Tests != nil || p.Schemas != nil {
			check("name", errors.New("ref, path, tests and schemas go with git; a pack in a registry has its tag in oci, and holds the rest"))
		}
	default:
		check("git", checkRepository(p.Git))
		check("ref", checkRef(p.Ref))
		check("path", checkInside(p.Path))
		for i, folder := range p.Tests {
			check(fmt.Sprintf("tests[%d]", i), checkInside(folder))
		}
		for i, folder := range p.Schemas {
			check(fmt.Sprintf("schemas[%d]", i), checkInside(folder))
		}
	}
	return problems
}

// ParseOCI reads a reference to a pack in a registry. No registry and no tag is implied.
func ParseOCI(reference string) (name.Reference, error) {
	reference = strings.TrimPrefix(reference, "oci://")
	if Redact(reference) != reference || strings.Count(reference, "@") > strings.Count(reference, "@sha256:") {
		return nil, errors.New("a reference holds no credentials, and a digest begins with @sha256:; to log in, use `docker login`")
	}
	parsed, err := name.ParseReference(reference, name.WithDefaultRegistry(""), name.WithDefaultTag(""))
	if err != nil || parsed.Context().RegistryStr() == "" || parsed.Identifier() == "" || strings.Contains(reference, "://") {
		return nil, fmt.Errorf("%q is not REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@DIGEST", reference)
	}
	return parsed, nil
}

// remoteHelper fits git's TRANSPORT::ADDRESS, which runs a program.
var remoteHelper = regexp.MustCompile(`^[\w+.-]*::`)

func checkRepository(repository string) error {
	switch {
	case strings.HasPrefix(repository, "-") || strings.ContainsFunc(repository, unicode.IsControl):
		return fmt.Errorf("%q is not a repository", repository)
	case remoteHelper.MatchString(repository):
		return errors.New("a repository of the form TRANSPORT::ADDRESS would run a program; use https, ssh or a path")
	case !strings.Contains(repository, "://") && Redact(repository) == repository:
		return nil
	}
	parsed, err := url.Parse(repository)
	if Redact(repository) != repository && (err != nil || parsed.Scheme != "ssh" || hasPassword(parsed) || parsed.RawQuery != "") {
		return errors.New("the repository's URL must hold no user name, password or query; leave those to git's credential helper")
	}
	if err != nil || !slices.Contains([]string{"https", "http", "ssh", "git", "file"}, parsed.Scheme) || strings.HasPrefix(parsed.Host, "-") {
		return errors.New("the repository must be a path, USER@HOST:PATH, or an https, http, ssh, git or file URL")
	}
	return nil
}

func hasPassword(address *url.URL) bool {
	_, has := address.User.Password()
	return has
}

// refName leaves out what git would read as an option, a pattern, a refspec or a revision range.
var refName = regexp.MustCompile(`^[^-+\s\pC~^:?*\[\\][^\s\pC~^:?*\[\\]*$`)

func checkRef(ref string) error {
	if ref != "" && (!refName.MatchString(ref) || strings.Contains(ref, "..") || strings.Contains(ref, "@{")) {
		return fmt.Errorf("%q is not a branch, a tag or a commit", ref)
	}
	return nil
}

func checkInside(folder string) error {
	if !fs.ValidPath(path.Clean(folder)) || strings.Contains(folder, `\`) {
		return fmt.Errorf("%q is not a path inside the repository, with / between its parts", folder)
	}
	return nil
}

func (v *validator) pinnedPacks() {
	var names []string
	for i, pack := range v.config.PinnedPacks {
		at := fmt.Sprintf("pinnedPacks[%d]", i)
		names = append(names, pack.Name)
		v.dnsLabel(at+".name", "pack name", pack.Name)
		for field, problem := range pack.Problems() {
			v.invalid(at+"."+field, "%v", problem)
		}
	}
	distinct(v, "pinnedPacks[%d].name", "pinned pack", names)
	for i, env := range v.config.Environments {
		for j, pack := range env.Packs {
			if strings.Contains(pack, "/") {
				v.invalid(fmt.Sprintf("environments[%d].packs[%d]", i, j),
					"%q is not a pack's name; a pack in another repository or in a registry gets its name under pinnedPacks", pack)
			}
		}
	}
}

// credentials fits where an address has them: after SCHEME://, as USER:PASSWORD@ with no scheme, and in a query.
var credentials = regexp.MustCompile(`(://)(?:[^\s/]*|[^\s/:]*:[^\s]*)(@)|(^|[\s"'])[^\s/:"']+:[^\s/]+(@)|(://[^\s?]*\?)[^\s"']+`)

// Redact hides the credentials of any address in the text.
func Redact(text string) string {
	// The @ before a digest follows no password.
	const digest, standIn = "@sha256:", " \x00sha256:"
	text = credentials.ReplaceAllString(strings.ReplaceAll(text, digest, standIn), "${1}${3}${5}***${2}${4}")
	return strings.ReplaceAll(text, standIn, digest)
}

// Redacted returns the error's findings with no credentials in their messages, nor in the lines that they quote.
func Redacted(err error) error {
	findings := diag.FromError(err)
	for i := range findings {
		findings[i].Message = Redact(findings[i].Message)
		if Redact(findings[i].Text) != findings[i].Text {
			findings[i].Text = ""
		}
	}
	return findings.Err()
}

// PinnedNames returns the names of the pinned packs.
func (c *Config) PinnedNames() []string {
	var names []string
	for _, pack := range c.PinnedPacks {
		names = append(names, pack.Name)
	}
	return names
}
