// Command dist writes the files of a release. `make dist` runs it from the repository's root.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

type release struct {
	version, image, ldflags string
}

func main() {
	var r release
	flag.StringVar(&r.version, "version", "dev", "the version in the archives' names")
	flag.StringVar(&r.image, "image", defaultImage, "the image that install.yaml and the chart run")
	flag.StringVar(&r.ldflags, "ldflags", "", "flags for the linker")
	output := flag.String("output", "dist", "the folder to write to")
	flag.Parse()

	if err := r.write(*output, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// write builds everything before it writes anything, so that a failure leaves no partial release.
func (r release) write(dir string, platforms []string) error {
	files, err := manifests(".", r.image)
	if err != nil {
		return err
	}
	charts, err := r.charts(".")
	if err != nil {
		return err
	}
	maps.Copy(files, charts)
	for _, platform := range platforms {
		name, content, err := r.archive(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		files[name] = content
	}
	files["checksums.txt"] = checksums(files)

	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, files[name], 0o644); err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

// checksums lists files as `sha256sum --check` reads them.
func checksums(files map[string][]byte) []byte {
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(files[name]), name)
	}
	return list
}
