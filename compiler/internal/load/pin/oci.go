package pin

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/internal/version"
)

// A pack in a registry is an OCI manifest with a config and one layer, of these types.
const (
	configType types.MediaType = "application/vnd.inflightops.pack.config.v1+json"
	layerType  types.MediaType = "application/vnd.inflightops.pack.content.v1.tar+gzip"
)

// Push publishes the content under a tag, and returns the digest of its manifest.
func Push(ctx context.Context, tag name.Tag, content *Content) (string, error) {
	archive, err := content.archive()
	if err != nil {
		return "", err
	}
	artifact, err := artifactOf(archive)
	if err != nil {
		return "", err
	}
	digest, err := artifact.Digest()
	if err != nil {
		return "", err
	}
	return digest.String(), transfer(ctx, tag.String(), func(ctx context.Context) error {
		return withRegistry(ctx, tag, func(options ...remote.Option) error { return remote.Write(tag, artifact, options...) })
	})
}

func artifactOf(archive []byte) (v1.Image, error) {
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), configType)
	return mutate.AppendLayers(base, static.NewLayer(archive, layerType))
}

// pull relies on the client, which checks the manifest and the layer against the digests that they are asked for by.
func pull(ctx context.Context, pin *Pin) (content *Content, err error) {
	reference, err := config.ParseOCI(pin.OCI)
	if err != nil {
		return nil, err
	}
	if pin.Digest != "" {
		reference = reference.Context().Digest(pin.Digest)
	}
	err = withRegistry(ctx, reference, func(options ...remote.Option) error {
		descriptor, err := remote.Get(reference, options...)
		if err != nil {
			return err
		}
		pin.Digest = descriptor.Digest.String()
		layer, err := onlyLayer(descriptor.Manifest)
		if err != nil {
			return err
		}
		archive, err := download(reference.Context().Digest(layer.Digest.String()), layer.Size, options)
		if err == nil {
			content, err = unpack(bytes.NewReader(archive))
		}
		return err
	})
	return content, err
}

func onlyLayer(rawManifest []byte) (v1.Descriptor, error) {
	manifest, err := v1.ParseManifest(bytes.NewReader(rawManifest))
	switch {
	case err != nil:
		return v1.Descriptor{}, fmt.Errorf("the manifest is malformed: %w", err)
	case len(manifest.Layers) != 1 || manifest.Layers[0].MediaType != layerType:
		return v1.Descriptor{}, errors.New("this is an image or another artifact, not a pack that `ifoctl pack push` published")
	case manifest.Layers[0].Size > maxArchive:
		return v1.Descriptor{}, fmt.Errorf("the pack is larger than the limit of %d MiB", maxBytes>>20)
	}
	return manifest.Layers[0], nil
}

func download(blob name.Digest, size int64, options []remote.Option) ([]byte, error) {
	layer, err := remote.Layer(blob, options...)
	if err != nil {
		return nil, err
	}
	body, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer body.Close()
	archive, err := io.ReadAll(io.LimitReader(body, size+1))
	if err == nil && int64(len(archive)) != size {
		err = fmt.Errorf("it is not the %d bytes that its manifest states", size)
	}
	if err != nil {
		return nil, fmt.Errorf("refused the layer %s: %w", blob.DigestStr(), err)
	}
	return archive, nil
}

// withRegistry runs an exchange under Docker's credentials, and keeps those out of its error.
func withRegistry(ctx context.Context, reference name.Reference, exchange func(...remote.Option) error) error {
	authenticator, err := authn.Resolve(ctx, authn.DefaultKeychain, reference.Context())
	if err != nil {
		return fmt.Errorf("cannot read Docker's credentials: %w", err)
	}
	if err = exchange(remote.WithContext(ctx), remote.WithAuth(authenticator), remote.WithUserAgent("ifoctl/"+version.String())); err == nil {
		return nil
	}
	message := strings.TrimSpace(err.Error())
	if refusal, ok := errors.AsType[*transport.Error](err); ok && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden) {
		message += "; log in with `docker login " + reference.Context().RegistryStr() + "`"
	}
	// A proxy's error page may quote the request.
	if c, err := authn.Authorization(ctx, authenticator); err == nil {
		for _, secret := range []string{base64.StdEncoding.EncodeToString([]byte(c.Username + ":" + c.Password)), c.Password, c.Auth, c.IdentityToken, c.RegistryToken} {
			if secret != "" {
				message = strings.ReplaceAll(message, secret, "***")
			}
		}
	}
	return errors.New(message)
}
