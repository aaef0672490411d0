package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

// checkReplaceable refuses a folder that holds anything but an earlier image.
func checkReplaceable(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !slices.Contains([]string{"blobs", "index.json", "oci-layout"}, entry.Name()) {
			return fmt.Errorf("%s holds %s, which is no part of an image: set IMAGE_DIR to another folder", dir, entry.Name())
		}
	}
	return err
}

// writeLayout replaces the folder with a layout that holds the one image, named for its version.
func writeLayout(dir, version string, index v1.ImageIndex) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	folder, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	return folder.AppendIndex(index, layout.WithAnnotations(map[string]string{labelPrefix + "ref.name": version}))
}
