package main

import (
	"bytes"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/inflightops/inflightops/hack/internal/artifact"
)

const (
	program = "manager"
	// The kubelet can check runAsNonRoot only against a number.
	user        = "65532:65532"
	labelPrefix = "org.opencontainers.image."
)

// build returns an index with an image for each platform. The order in which they are given does not change it.
func (o options) build() (v1.ImageIndex, error) {
	names := slices.Compact(slices.Sorted(slices.Values(o.platforms)))
	if len(names) == 0 {
		return nil, errors.New("there is nothing to build: PLATFORMS must have a Linux platform, such as linux/amd64")
	}
	platforms := make([]artifact.Platform, len(names))
	for i, name := range names {
		var err error
		if platforms[i], err = artifact.ParsePlatform(name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if platforms[i].OS != "linux" {
			return nil, fmt.Errorf("%s: the image is for Linux only", name)
		}
	}

	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for i, platform := range platforms {
		image, err := o.image(platform)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", names[i], err)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{
			Platform: &v1.Platform{OS: platform.OS, Architecture: platform.Arch, Variant: platform.Variant},
		}})
	}
	return index, nil
}

// image has no base. The manager is static, and talks only to the API server, whose CA certificate the kubelet mounts.
func (o options) image(platform artifact.Platform) (v1.Image, error) {
	files, err := artifact.Build(platform, o.ldflags, "./cmd/"+program)
	if err != nil {
		return nil, err
	}
	archive, err := artifact.TarGz(files)
	if err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil },
		tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	labels, err := o.labels(files)
	if err != nil {
		return nil, err
	}

	created := v1.Time{Time: time.Unix(0, 0).UTC()}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(base, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Arch, Variant: platform.Variant,
		Created: created,
		RootFS:  v1.RootFS{Type: "layers"},
		Config:  v1.Config{User: user, Entrypoint: []string{"/" + program}, Labels: labels},
	})
	if err != nil {
		return nil, err
	}
	return mutate.Append(image, mutate.Addendum{Layer: layer, History: v1.History{Created: created, CreatedBy: "make image"}})
}

// labels takes the source and the commit from what Go recorded in the program.
func (o options) labels(files []artifact.File) (map[string]string, error) {
	binary := files[slices.IndexFunc(files, func(f artifact.File) bool { return f.Name == program })]
	info, err := buildinfo.Read(bytes.NewReader(binary.Content))
	if err != nil {
		return nil, err
	}
	labels := map[string]string{
		labelPrefix + "title":       "InFlightOps",
		labelPrefix + "description": "Tells what is in flight in a Kubernetes cluster, and whether maintenance is safe",
		labelPrefix + "licenses":    "Apache-2.0",
		labelPrefix + "source":      "https://" + info.Main.Path,
		labelPrefix + "version":     o.version,
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			labels[labelPrefix+"revision"] = setting.Value
		}
	}
	return labels, nil
}
