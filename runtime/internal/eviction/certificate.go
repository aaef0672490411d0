package eviction

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/go-logr/logr"
	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// onlyOurs selects the gate's Secret, or its webhook configuration.
var onlyOurs = fields.OneTermEqualSelector("metadata.name", objectName)

// certificate is the webhook's serving certificate. cert-controller makes it, renews it in the Secret, and
// writes its authority into the webhook configuration.
//
// It is served from a watch of the Secret. A mounted Secret lags by a minute or more, and for that long after a CA
// rotation the API server would not trust the gate, and would allow every eviction.
type certificate struct {
	secrets cache.ListerWatcher
	// folder gets a copy of the public half, which cert-controller waits for as the sign that it is in use.
	folder string
	log    logr.Logger

	current atomic.Pointer[tls.Certificate]
}

// addCertificate has every replica keep the certificate fresh. Their writes are compare-and-swap, so one wins.
func addCertificate(mgr manager.Manager, namespace string, log logr.Logger) (*certificate, error) {
	core, err := coreclient.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", objectName)
	if err != nil {
		return nil, err
	}
	c := &certificate{secrets: cache.NewListWatchFromClient(core.RESTClient(), "secrets", namespace, onlyOurs), folder: folder, log: log}
	return c, errors.Join(mgr.Add(c), rotator.AddRotator(narrowManager{mgr}, &rotator.CertRotator{
		SecretKey:      client.ObjectKey{Namespace: namespace, Name: objectName},
		CertDir:        folder,
		CAName:         objectName + "-ca",
		CAOrganization: "InFlightOps",
		DNSName:        objectName + "." + namespace + ".svc",
		Webhooks:       []rotator.WebhookInfo{{Name: objectName, Type: rotator.Mutating}},
		FieldOwner:     "ifo-manager",
		IsReady:        make(chan struct{}),
	}))
}

// NeedLeaderElection is false, since a standby answers too.
func (c *certificate) NeedLeaderElection() bool { return false }

// Start follows the Secret until ctx ends. If the Secret is emptied or deleted, the last certificate stays in use.
func (c *certificate) Start(ctx context.Context) error {
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: c.secrets,
		ObjectType:    &corev1.Secret{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: c.load, UpdateFunc: func(_, secret any) { c.load(secret) }},
	})
	informer.RunWithContext(ctx)
	return os.RemoveAll(c.folder)
}

func (c *certificate) load(object any) {
	data := object.(*corev1.Secret).Data
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		c.log.Info("Waiting for a new certificate", "secret", objectName, "cause", err.Error())
		return
	}
	c.current.Store(&pair)
	c.log.Info("Serving a certificate", "expires", pair.Leaf.NotAfter)
	if err := os.WriteFile(filepath.Join(c.folder, corev1.TLSCertKey), data[corev1.TLSCertKey], 0o600); err != nil {
		c.log.Error(err, "Cannot copy the certificate")
	}
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if pair := c.current.Load(); pair != nil {
		return pair, nil
	}
	return nil, fmt.Errorf("the Secret %s has no certificate yet", objectName)
}

// narrowManager makes cert-controller's cache list and watch only the gate's own objects, so that RBAC can name
// them. The library has no option for that, and would need to read every Secret in the operator's namespace.
type narrowManager struct{ manager.Manager }

func (m narrowManager) GetConfig() *rest.Config {
	config := rest.CopyConfig(m.Manager.GetConfig())
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return narrowTransport{next} })
	return config
}

type narrowTransport struct{ next http.RoundTripper }

func (t narrowTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	query := request.URL.Query()
	query.Set("fieldSelector", onlyOurs.String())
	request.URL.RawQuery = query.Encode()
	return t.next.RoundTrip(request)
}
