package eviction

import (
	"crypto/tls"
	"errors"
	"net/http"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Names in kustomize/components/eviction-gate.
const (
	// objectName is that of the Service, the Secret and the webhook configuration.
	objectName  = "ifo-eviction-gate"
	webhookPath = "/evictions"
)

// Options say where the gate runs.
type Options struct {
	// Host and Port are the address to listen on. An empty host means all.
	Host string
	Port int
	// Namespace is the operator's.
	Namespace string
	Log       logr.Logger
}

// Add makes a manager serve the gate, whether or not it is the leader. The manager is ready only once it can.
func Add(mgr manager.Manager, options Options) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	live, err := client.New(mgr.GetConfig(), client.Options{Scheme: scheme, Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()})
	if err != nil {
		return err
	}
	h, err := newHandler(newGate(live, options.Namespace, clock.RealClock{}), metrics.Registry)
	if err != nil {
		return err
	}
	serving, err := addCertificate(mgr, options.Namespace, options.Log)
	if err != nil {
		return err
	}

	server := webhook.NewServer(webhook.Options{Host: options.Host, Port: options.Port, TLSOpts: []func(*tls.Config){func(c *tls.Config) {
		c.GetCertificate = serving.get
		c.NextProtos = []string{"http/1.1"} // All that the API server speaks to a Service.
	}}})
	server.Register(webhookPath, &webhook.Admission{Handler: h})
	// The manager starts its webhook servers before anything else, so one that has a certificate is listening.
	hasCertificate := func(*http.Request) error {
		_, err := serving.get(nil)
		return err
	}
	return errors.Join(mgr.Add(server), mgr.AddReadyzCheck("eviction-gate", hasCertificate))
}
