// Package settings names and parses the manager's environment variables, for the manager and for ifoctl.
package settings

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/internal/version"
)

// Settings are the manager's environment variables, parsed.
type Settings struct {
	Debounce        time.Duration
	SyncTimeout     time.Duration
	APITimeout      time.Duration
	Resync          time.Duration
	RequeueInterval time.Duration
	ProofInterval   time.Duration

	RetainCompleted bool
	CompletedTTL    time.Duration
	MaxCompleted    int
	MaxActive       int
	Workers         int
	EmitEvents      bool

	Namespace     string
	Permits       bool
	TenantRecords bool
	Version       string
}

// Load reads the settings. An empty variable means its default. The error names each bad one.
func Load(getenv func(string) string) (Settings, error) {
	r := reader{getenv: getenv}
	given := readVariables(&r)
	loaded := Settings{
		Debounce:        durationOr(given.DebounceThreshold, 30*time.Second),
		SyncTimeout:     durationOr(given.InformerSyncTimeout, 30*time.Second),
		APITimeout:      durationOr(given.APITimeout, 30*time.Second),
		Resync:          durationOr(given.InformerResync, 30*time.Second),
		RequeueInterval: durationOr(given.RequeueInterval, time.Minute),
		ProofInterval:   durationOr(given.ProofInterval, 30*time.Second),
		RetainCompleted: bool(ptr.Deref(given.RetainCompleted, false)),
		CompletedTTL:    durationOr(given.CompletedTTL, 24*time.Hour),
		MaxCompleted:    int(ptr.Deref(given.MaxCompleted, 10_000)),
		MaxActive:       int(ptr.Deref(given.MaxActive, 50_000)),
		Workers:         int(ptr.Deref(given.MaxConcurrentReconciles, 16)),
		EmitEvents:      bool(ptr.Deref(given.EmitEvents, true)),
		Version:         ptr.Deref(given.OperatorVersion, version.String()),

		// The manifests set these, so ifoctl.yaml does not.
		Namespace:     read(&r, "POD_NAMESPACE", "ifo-system", namespace),
		Permits:       read(&r, "PERMITS", false, boolean),
		TenantRecords: read(&r, "TENANT_RECORDS", false, boolean),
	}
	return loaded, errors.Join(r.errs...)
}

type reader struct {
	getenv func(string) string
	errs   []error
}

func read[T any](r *reader, name string, fallback T, parse func(string) (T, error)) T {
	text := strings.TrimSpace(r.getenv(name))
	if text == "" {
		return fallback
	}
	value, err := parse(text)
	if err != nil {
		r.errs = append(r.errs, fmt.Errorf("%s=%q: %w", name, text, err))
	}
	return value
}

func boolean(text string) (bool, error) {
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, errors.New("want true or false")
	}
	return value, nil
}

func namespace(text string) (string, error) {
	if len(validation.IsDNS1123Label(text)) > 0 {
		return "", errors.New("want the name of a namespace")
	}
	return text, nil
}
