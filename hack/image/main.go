// Command image builds the manager's container image with no container engine, and can push it.
// `make image` and `make push` run it from the repository's root.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

type options struct {
	version, ldflags string
	platforms        []string
	// output is the folder of an OCI image layout.
	output string
	// push is the tag to send the image to, and may be empty.
	push string
}

func main() {
	var o options
	flag.StringVar(&o.version, "version", "dev", "the version in the image's labels")
	flag.StringVar(&o.ldflags, "ldflags", "", "flags for the linker")
	flag.StringVar(&o.output, "output", "bin/image", "the folder to write an OCI image layout to")
	flag.StringVar(&o.push, "push", "", "the REGISTRY/NAME:TAG to push to")
	flag.Parse()
	o.platforms = flag.Args()

	if err := o.run(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

// run prints where the image now is, with its digest. It checks its options first, since a build can take minutes.
func (o options) run(out io.Writer) error {
	// Without the strict option, a name with no registry would mean Docker Hub.
	tag, err := name.NewTag(o.push, name.StrictValidation)
	if o.push != "" && err != nil {
		return fmt.Errorf("cannot push to %q: set IMG to REGISTRY/NAME:TAG, as in registry.example.com/inflightops:v1", o.push)
	}
	if err := checkReplaceable(o.output); err != nil {
		return err
	}
	index, err := o.build()
	if err != nil {
		return err
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	if err := writeLayout(o.output, o.version, index); err != nil {
		return fmt.Errorf("writing %s: %w", o.output, err)
	}
	fmt.Fprintf(out, "%s@%s\n", o.output, digest)
	if o.push == "" {
		return nil
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("pushing %s: %w", tag, err)
	}
	fmt.Fprintf(out, "%s@%s\n", tag, digest)
	return nil
}
