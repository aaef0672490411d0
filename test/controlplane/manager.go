package controlplane

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
)

// Where kustomize/operator installs the manager, and the name of its ServiceAccount and Deployment.
const (
	OperatorNamespace = "ifo-system"
	OperatorName      = "ifo-manager"
)

// ManagerOptions configure one manager process. The zero value gives the default settings.
type ManagerOptions struct {
	// Env holds settings as NAME=value.
	Env []string
	// Args follow the default flags, and so override them.
	Args []string
	// Namespace holds the ServiceAccount and the Leases, if that is not OperatorNamespace.
	Namespace string
	// Proxy, if set, sees every request that the manager makes.
	Proxy Middleware
}

// Manager is the operator, running as a process of its own.
type Manager struct {
	*Process

	// ProbeAddress and MetricsAddress are the host:port at which it serves plain HTTP.
	ProbeAddress, MetricsAddress string
}

// StartManager runs the manager with only the rights of its ServiceAccount, and waits until it is ready.
// Apply kustomize/operator, or an overlay that includes it, first.
func (c *Cluster) StartManager(t T, options ManagerOptions) *Manager {
	t.Helper()
	m := c.SpawnManager(t, options)
	Await(t, "the manager to be ready", func(ctx context.Context) error {
		if m.ended() {
			t.Fatalf("the manager exited with code %d", m.Wait(t).Code)
		}
		_, err := Get(ctx, "http://"+m.ProbeAddress+"/readyz")
		return err
	})
	return m
}

// SpawnManager is StartManager without the wait, for a manager that may never be ready.
func (c *Cluster) SpawnManager(t T, options ManagerOptions) *Manager {
	t.Helper()
	namespace := cmp.Or(options.Namespace, OperatorNamespace)
	account := c.As(t, namespace, OperatorName)
	if options.Proxy != nil {
		account = account.Through(t, options.Proxy)
	}
	cmd := account.Command(t, "manager")
	m := &Manager{ProbeAddress: FreeAddress(t), MetricsAddress: FreeAddress(t)}
	cmd.Args = append(cmd.Args, "--health-probe-bind-address="+m.ProbeAddress,
		"--metrics-bind-address="+m.MetricsAddress, "--metrics-secure=false")
	cmd.Args = append(cmd.Args, options.Args...)
	cmd.Env = append(append(cmd.Env, "POD_NAMESPACE="+namespace), options.Env...)
	m.Process = Spawn(t, cmd)
	return m
}

// Metrics returns the manager's metrics in Prometheus' text format.
func (m *Manager) Metrics(t T) string {
	t.Helper()
	text, err := Get(t.Context(), "http://"+m.MetricsAddress+"/metrics")
	Must(t, err, "reading the manager's metrics")
	return text
}

// Get returns the body at a URL, or an error for any status but 200.
func Get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}
