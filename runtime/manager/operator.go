package manager

import (
	"context"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes/scheme"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery"
	"github.com/inflightops/inflightops/internal/settings"
	"github.com/inflightops/inflightops/runtime/internal/definitions"
	"github.com/inflightops/inflightops/runtime/internal/events"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/heartbeat"
	"github.com/inflightops/inflightops/runtime/internal/ledger"
	"github.com/inflightops/inflightops/runtime/internal/metrics"
	"github.com/inflightops/inflightops/runtime/internal/rulesets"
)

// stuckAfter is far longer than the cost limit lets any subject take.
const stuckAfter = time.Minute

// operator is all that runs only on the leader. Its parts share one HTTP client,
// so that a dead connection stops the heartbeat along with the watches.
type operator struct {
	namespace   string
	source      *feed.Source
	kinds       definitions.Kinds
	supervisor  *rulesets.Supervisor
	heartbeat   *heartbeat.Heartbeat
	broadcaster record.EventBroadcaster
	eventSink   record.EventSink
	// fatal takes an error that must stop the process.
	fatal chan error
}

func newOperator(mgr ctrlmanager.Manager, source *feed.Source, loaded settings.Settings, log logr.Logger) (*operator, error) {
	client, err := newRESTClient(mgr)
	if err != nil {
		return nil, err
	}
	leases, err := coordinationclient.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	core, err := coreclient.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	served, err := discovery.NewCache(mgr.GetConfig(), mgr.GetHTTPClient(), loaded.RequeueInterval)
	if err != nil {
		return nil, err
	}
	hostname, err := os.Hostname()
	if err != nil {
		return nil, err
	}

	source.Client = client
	meter := metrics.New(ctrlmetrics.Registry)
	broadcaster := record.NewBroadcaster()
	observers := []ledger.Observer{meter}
	if loaded.EmitEvents {
		observers = append(observers, events.NewEmitter(broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "ifo-manager"})))
	}
	records := ledger.New(source, ledgerOptions(loaded), log.WithName("ledger"), observers...)
	ctrlmetrics.Registry.MustRegister(metrics.NewActiveCollector(records))

	o := &operator{
		namespace: loaded.Namespace,
		source:    source,
		kinds:     definitions.Core(),
		supervisor: rulesets.NewSupervisor(rulesets.Options{
			Source:          source,
			Discovery:       served,
			Ledger:          records,
			Meter:           meter,
			Log:             log.WithName("rulesets"),
			Namespace:       loaded.Namespace,
			SyncTimeout:     loaded.SyncTimeout,
			RequeueInterval: loaded.RequeueInterval,
		}),
		broadcaster: broadcaster,
		eventSink:   &coreclient.EventSinkImpl{Interface: core.Events("")},
		fatal:       make(chan error, 1),
	}
	o.heartbeat = heartbeat.New(heartbeat.Options{
		Leases:   leases.Leases(loaded.Namespace),
		Identity: hostname + "_" + string(uuid.NewUUID()),
		Annotations: map[string]string{
			v1alpha1.AnnotationOperatorVersion: loaded.Version,
			v1alpha1.AnnotationRetainCompleted: strconv.FormatBool(loaded.RetainCompleted),
		},
		ProofInterval: loaded.ProofInterval,
		Records:       checkedRecords{Supervisor: o.supervisor, check: o.checkDefinitions},
		Meter:         meter,
		Log:           log.WithName("heartbeat"),
	})
	return o, nil
}

func ledgerOptions(loaded settings.Settings) ledger.Options {
	options := ledger.Options{Debounce: loaded.Debounce, Resync: loaded.Resync, Workers: loaded.Workers, MaxActive: loaded.MaxActive}
	if loaded.RetainCompleted {
		options.Retention = ledger.Retention{TTL: loaded.CompletedTTL, MaxCount: loaded.MaxCompleted}
	}
	return options
}

// newRESTClient returns a client for any path, which speaks JSON.
func newRESTClient(mgr ctrlmanager.Manager) (*rest.RESTClient, error) {
	config := rest.CopyConfig(mgr.GetConfig())
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeJSON
	return rest.UnversionedRESTClientForConfigAndClient(config, mgr.GetHTTPClient())
}

// Start returns only when nothing is being written any more, so that the lock can be handed over at once.
func (o *operator) Start(ctx context.Context) error {
	o.broadcaster.StartRecordingToSink(o.eventSink)
	defer o.broadcaster.Shutdown()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() { o.supervisor.Run(ctx) })
	running.Go(func() { o.heartbeat.Run(ctx) })
	running.Go(func() { o.heartbeat.ServeRequests(ctx, o.source, o.namespace) })
	select {
	case <-ctx.Done():
		return nil
	case err := <-o.fatal:
		return err
	}
}
