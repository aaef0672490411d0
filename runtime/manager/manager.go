// Package manager is the operator as a process: its flags, its start-up checks, and the wiring of its parts.
package manager

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/inflightops/inflightops/internal/settings"
	"github.com/inflightops/inflightops/internal/version"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/gather"
)

// leaderLock has the same name as the reference operator's, so that the two never write at once.
const leaderLock = "21f1c3a5.ifo.kubevirt.io"

// Main runs the operator until ctx ends, and returns the exit code:
// 0 after a clean stop, 1 if it could not run, 2 for a bad flag or setting.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	parsed, flagErr := parseFlags(args, stderr)
	if errors.Is(flagErr, flag.ErrHelp) {
		return 0
	}
	if flagErr == nil && parsed.version {
		_, _ = fmt.Fprintln(stdout, "manager", version.String())
		return 0
	}
	loaded, settingsErr := settings.Load(os.Getenv)
	metricsOptions, metricsErr := parsed.metricsOptions()
	if err := errors.Join(flagErr, settingsErr, metricsErr, parsed.gateAddress.check(loaded)); err != nil {
		_, _ = fmt.Fprintln(stderr, "manager:", err)
		return 2
	}

	log := zap.New(zap.UseFlagOptions(&parsed.logging), zap.WriteTo(stderr))
	ctrllog.SetLogger(log)
	klog.SetLogger(log)
	err := run(ctx, loaded, parsed.gateAddress, log, ctrlmanager.Options{
		Metrics:                       metricsOptions,
		HealthProbeBindAddress:        parsed.probeAddress,
		PprofBindAddress:              parsed.pprofAddress,
		LeaderElection:                parsed.leaderElect,
		LeaderElectionID:              leaderLock,
		LeaderElectionNamespace:       loaded.Namespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		log.Error(err, "The operator cannot run")
		return 1
	}
	return 0
}

func run(ctx context.Context, loaded settings.Settings, gate gateAddress, log logr.Logger, options ctrlmanager.Options) error {
	restConfig, err := config.GetConfig()
	if err != nil {
		return fmt.Errorf("finding the cluster: %w", err)
	}
	restConfig.UserAgent = "ifo-manager/" + version.String()
	// The number of workers bounds our requests, and the API server's own fairness does the rest.
	restConfig.QPS = -1
	// Decompressing a large list costs more CPU than evaluating it.
	restConfig.DisableCompression = true
	// By default, MaxSilence is a little longer than the minute between the API server's bookmarks.
	source := &feed.Source{Timeout: loaded.APITimeout, MaxSilence: max(loaded.RequeueInterval*5/4, 2*time.Second)}
	restConfig.Wrap(source.WatchContact)
	if restConfig, err = gather.Config(restConfig); err != nil {
		return fmt.Errorf("setting up the connection to the cluster: %w", err)
	}

	mgr, err := ctrlmanager.New(restConfig, options)
	if err != nil {
		return err
	}
	operator, err := newOperator(mgr, source, loaded, log)
	if err != nil {
		return err
	}
	if err := operator.checkDefinitions(ctx); err != nil {
		return err
	}
	if err := addPermits(ctx, mgr, operator, loaded, log); err != nil {
		return err
	}
	if err := addTenants(mgr, operator, loaded, log); err != nil {
		return err
	}
	if err := addEvictionGate(mgr, gate, loaded, log); err != nil {
		return fmt.Errorf("setting up the eviction gate: %w", err)
	}
	// A standby is ready too, or a rolling update would wait for a lock that the old pod never gives up.
	if err := errors.Join(mgr.Add(operator), mgr.AddHealthzCheck("evaluation", operator.checkLiveness), mgr.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	log.Info("Starting", "version", loaded.Version, "namespace", loaded.Namespace)
	return mgr.Start(ctx)
}
