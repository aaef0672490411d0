// Package artifact builds programs and packs files so that one commit always gives the same bytes.
package artifact

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Platform is what a program is built for.
type Platform struct {
	OS, Arch string
	// Variant is the processor's level, such as v7, and may be empty.
	Variant string
}

// ParsePlatform reads OS/ARCH, or OS/ARCH/VARIANT.
func ParsePlatform(text string) (Platform, error) {
	parts := strings.Split(text, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return Platform{}, errors.New("a platform is written OS/ARCH, as in linux/amd64")
	}
	p := Platform{OS: parts[0], Arch: parts[1]}
	if len(parts) == 3 {
		p.Variant = parts[2]
	}
	if p.Variant != "" && p.Arch != "arm" {
		return Platform{}, errors.New("only arm has variants, as in linux/arm/v6")
	}
	return p, nil
}

// env also sets each processor level, so that the builder's own settings cannot raise one.
func (p Platform) env() []string {
	return []string{
		"CGO_ENABLED=0", "GOOS=" + p.OS, "GOARCH=" + p.Arch,
		"GOAMD64=v1", "GOARM64=v8.0", "GOARM=" + cmp.Or(strings.TrimPrefix(p.Variant, "v"), "7"),
	}
}

// Build returns static builds of main packages, and the licence. The current folder must be the module's root.
// The archives and the image use the same flags, and so share Go's build cache.
func Build(platform Platform, ldflags string, packages ...string) (files []File, err error) {
	dir, err := os.MkdirTemp("", "inflightops-build-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	// The zone database is built in, for policies' windows and for rules that name a time zone.
	build := exec.Command("go", append([]string{"build", "-trimpath", "-tags=timetzdata", "-ldflags=" + ldflags, "-o", dir}, packages...)...)
	build.Env = append(os.Environ(), platform.env()...)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	licence, err := os.ReadFile(Licence)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, Licence), licence, 0o644); err != nil {
		return nil, err
	}
	return readPrograms(os.DirFS(dir))
}
