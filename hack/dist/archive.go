package main

import (
	"fmt"
	"strings"

	"github.com/inflightops/inflightops/hack/internal/artifact"
)

// archive builds ifoctl and kubectl-ifo for a platform, and packs them with the licence.
func (r release) archive(platformName string) (name string, content []byte, err error) {
	platform, err := artifact.ParsePlatform(platformName)
	if err != nil {
		return "", nil, err
	}
	files, err := artifact.Build(platform, r.ldflags, "./cmd/ifoctl", "./cmd/kubectl-ifo")
	if err != nil {
		return "", nil, err
	}
	name = fmt.Sprintf("inflightops_%s_%s", r.version, strings.ReplaceAll(platformName, "/", "_"))
	if platform.OS == "windows" {
		content, err = artifact.Zip(files)
		return name + ".zip", content, err
	}
	content, err = artifact.TarGz(files)
	return name + ".tar.gz", content, err
}
