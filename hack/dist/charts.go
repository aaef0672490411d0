package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/inflightops/inflightops/hack/internal/artifact"
)

// charts packs both Helm charts as `helm package` would, with the release's version and image in them.
func (r release) charts(root string) (map[string][]byte, error) {
	chartVersion := semantic(r.version)
	repository, tag, digest := splitImage(r.image)
	metadata := map[string]string{"version": chartVersion, "appVersion": r.version}

	archives := map[string][]byte{}
	for name, edits := range map[string]map[string]map[string]string{
		"inflightops-crds": {"Chart.yaml": metadata},
		"inflightops":      {"Chart.yaml": metadata, "values.yaml": {"  repository": repository, "  tag": tag, "  digest": digest}},
	} {
		var files []artifact.File
		dir := os.DirFS(filepath.Join(root, "charts", name))
		err := fs.WalkDir(dir, ".", func(file string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(dir, file)
			if err == nil {
				content, err = setKeys(content, edits[file])
			}
			files = append(files, artifact.File{Name: path.Join(name, file), Mode: 0o644, Content: content})
			return err
		})
		if err == nil {
			archives[name+"-"+chartVersion+".tgz"], err = artifact.TarGz(files)
		}
		if err != nil {
			return nil, fmt.Errorf("chart %s: %w", name, err)
		}
	}
	return archives, nil
}

// setKeys replaces whole lines of YAML, which keeps the comments that `helm show values` prints.
func setKeys(content []byte, values map[string]string) ([]byte, error) {
	for key, value := range values {
		line := regexp.MustCompile(`(?m)^` + key + `: .*$`)
		if len(line.FindAll(content, -1)) != 1 {
			return nil, fmt.Errorf("the key %s must appear exactly once", strings.TrimSpace(key))
		}
		content = line.ReplaceAllLiteral(content, []byte(key+": "+strconv.Quote(value)))
	}
	return content, nil
}

// semantic returns a version that Helm accepts, also for a commit that has no tag.
func semantic(release string) string {
	if parsed, err := version.ParseSemantic(release); err == nil {
		return parsed.String()
	}
	return "0.0.0-build-" + regexp.MustCompile(`[^0-9A-Za-z-]`).ReplaceAllString(cmp.Or(release, "dev"), "-")
}

func splitImage(image string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		return repository[:colon], repository[colon+1:], digest
	}
	return repository, "", digest
}
