package pin

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/internal/text"
)

// CacheVariable is the environment variable that names the cache's folder.
const CacheVariable = "IFOCTL_CACHE"

// transferTimeout bounds one fetch or push, so that a server that never answers does not hold a CI job for ever.
const transferTimeout = 5 * time.Minute

// Store gets packs, through a cache.
type Store struct {
	// Cache is a folder, or empty for no cache.
	Cache string
	// Base is the folder that the path of a local repository is relative to.
	Base string
}

// NewStore returns a store with the user's cache.
func NewStore(base string) Store {
	store := Store{Cache: os.Getenv(CacheVariable), Base: base}
	if folder, err := os.UserCacheDir(); store.Cache == "" && err == nil {
		store.Cache = filepath.Join(folder, "ifoctl", "packs")
	}
	return store
}

// Resolve fetches what the pack's reference stands for now.
func (s Store) Resolve(ctx context.Context, pack config.PinnedPack) (Pin, error) {
	pin := Pin{PinnedPack: pack}
	content, err := s.fetch(ctx, &pin)
	if err != nil {
		return Pin{}, err
	}
	pin.Content = content.Digest()
	s.keep(pin, content)
	return pin, nil
}

// Get returns the content that the pin names. It fetches only if the cache has no copy that matches the digest.
func (s Store) Get(ctx context.Context, pin Pin) (*Content, error) {
	content, cacheErr := s.cached(pin)
	if cacheErr == nil {
		return content, nil
	}
	content, err := s.fetch(ctx, &pin)
	if err == nil {
		err = verify(content, pin)
	}
	switch {
	case err == nil:
		s.keep(pin, content)
		return content, nil
	case errors.Is(cacheErr, fs.ErrNotExist):
		return nil, err
	}
	return nil, fmt.Errorf("refused the cached copy %s (%w), and could not fetch it again: %w", s.cacheFile(pin), cacheErr, err)
}

func verify(content *Content, pin Pin) error {
	if digest := content.Digest(); digest != pin.Content {
		return fmt.Errorf("the content does not match its digest: it is %s, and %s has %s", digest, config.LockName, pin.Content)
	}
	return nil
}

// fetch gets the pin's commit or digest. If the pin has none yet, fetch looks it up and sets it.
func (s Store) fetch(ctx context.Context, pin *Pin) (content *Content, err error) {
	err = transfer(ctx, pin.Git+pin.OCI, func(ctx context.Context) error {
		if pin.Git != "" {
			content, err = fetchGit(ctx, s.Base, pin)
		} else {
			content, err = pull(ctx, pin)
		}
		return err
	})
	return content, err
}

// transfer bounds an exchange with a server, and makes whatever that server said safe to print.
func transfer(ctx context.Context, address string, exchange func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, transferTimeout, fmt.Errorf("not done after %v", transferTimeout))
	defer cancel()
	err := exchange(ctx)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return errors.New(text.Printable(config.Redact(address + ": " + err.Error())))
}

// cacheFile depends on the revision and the folders too, so that a lock which a fresh clone would refuse is not served from the cache.
func (s Store) cacheFile(pin Pin) string {
	key, _ := json.Marshal(Pin{ // Strings always encode.
		PinnedPack: config.PinnedPack{Path: pin.Path, Tests: pin.Tests, Schemas: pin.Schemas},
		Commit:     pin.Commit, Digest: pin.Digest, Content: pin.Content,
	})
	return filepath.Join(s.Cache, fmt.Sprintf("%x.tar.gz", sha256.Sum256(key)))
}

func (s Store) cached(pin Pin) (*Content, error) {
	if s.Cache == "" {
		return nil, fs.ErrNotExist
	}
	file, err := os.Open(s.cacheFile(pin))
	if err != nil {
		return nil, fs.ErrNotExist
	}
	defer func() { _ = file.Close() }()
	content, err := unpack(file)
	if err != nil {
		return nil, err
	}
	return content, verify(content, pin)
}

// keep may fail, as it does with a read-only home folder. That costs only another fetch.
func (s Store) keep(pin Pin, content *Content) {
	if archive, err := content.archive(); err == nil && s.Cache != "" && os.MkdirAll(s.Cache, 0o700) == nil {
		_ = replaceFile(s.cacheFile(pin), archive)
	}
}
