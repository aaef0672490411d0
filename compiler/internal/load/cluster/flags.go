package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const defaultTimeout = time.Minute

var errNoCluster = errors.New("no cluster is configured: set KUBECONFIG or pass --kubeconfig")

// Flags are kubectl's flags that say which cluster to talk to, and as whom.
type Flags struct {
	config *genericclioptions.ConfigFlags
}

// Register adds the flags. Help lists only --kubeconfig and --context, so that the command's own flags stay in sight.
func (f *Flags) Register(flags *pflag.FlagSet) {
	f.config = genericclioptions.NewConfigFlags(false)
	// Each command gives -n its own meaning, and nothing is cached on disk.
	f.config.Namespace, f.config.CacheDir = nil, nil
	added := pflag.NewFlagSet("cluster", pflag.ContinueOnError)
	f.config.AddFlags(added)
	added.VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "kubeconfig" && flag.Name != "context" })
	added.Lookup("kubeconfig").Usage = "kubeconfig file (default $KUBECONFIG, then ~/.kube/config); kubectl's other connection flags, such as --as, work too"
	added.Lookup("context").Usage = "kubeconfig context (default the current one)"
	flags.AddFlagSet(added)
}

// Connect reads the kubeconfig. It makes no request.
func (f *Flags) Connect() (*Client, error) {
	loader := f.config.ToRawKubeConfigLoader()
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if f.fellBack(config) {
		return nil, errNoCluster
	}
	client := &Client{timeout: cmp.Or(config.Timeout, defaultTimeout)}
	// A timeout on the HTTP client would cut watches short.
	config.Timeout, config.QPS, config.WarningHandler = 0, -1, rest.NoWarnings{}
	if client.Namespace, _, err = loader.Namespace(); err != nil {
		return nil, err
	}
	if client.Dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	config.Timeout = client.timeout
	client.Discovery, err = discovery.NewDiscoveryClientForConfig(config)
	return client, err
}

// fellBack reports that nothing names a server, so that kubectl's loader chose localhost:8080.
func (f *Flags) fellBack(config *rest.Config) bool {
	if config.Host != clientcmd.ClusterDefaults.Server || *f.config.APIServer != "" {
		return false
	}
	raw, _ := f.config.ToRawKubeConfigLoader().RawConfig() // It has just been read without error.
	for _, cluster := range raw.Clusters {
		if cluster.Server == config.Host {
			return false
		}
	}
	return true
}
