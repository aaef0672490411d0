package manager

import (
	"crypto/tls"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"go.uber.org/zap/zapcore"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// hiddenPrefix starts the flags that the reference operator's Deployments pass and we have no use for.
const hiddenPrefix = "webhook-cert-"

type flags struct {
	version      bool
	leaderElect  bool
	probeAddress string
	pprofAddress string
	gateAddress  gateAddress
	enableHTTP2  bool
	metrics      metricsserver.Options
	logging      zap.Options
}

func parseFlags(args []string, output io.Writer) (flags, error) {
	// A stack trace on each logged error would bury the message.
	f := flags{logging: zap.Options{StacktraceLevel: zapcore.DPanicLevel}}
	set := flag.NewFlagSet("manager", flag.ContinueOnError)
	set.SetOutput(output)
	set.BoolVar(&f.version, "version", false, "Print the version and exit.")
	set.BoolVar(&f.leaderElect, "leader-elect", false, "Act only while holding the leader lock.")
	set.StringVar(&f.probeAddress, "health-probe-bind-address", ":8081", "Address for /healthz and /readyz; 0 disables it.")
	set.StringVar(&f.pprofAddress, "pprof-bind-address", "0", "Address for Go's unauthenticated profiling endpoints; 0 disables it.")
	set.Var(&f.gateAddress, "eviction-gate-bind-address", "The `address` of the eviction gate's webhook; 0 disables it.")
	set.StringVar(&f.metrics.BindAddress, "metrics-bind-address", "0", "Address for /metrics; 0 disables it.")
	set.BoolVar(&f.metrics.SecureServing, "metrics-secure", true, "Serve metrics over HTTPS, to authorized clients only.")
	set.StringVar(&f.metrics.CertDir, "metrics-cert-path", "", "Folder with the metrics certificate; without one it is self-signed.")
	set.StringVar(&f.metrics.CertName, "metrics-cert-name", "tls.crt", "File name of the metrics certificate.")
	set.StringVar(&f.metrics.KeyName, "metrics-cert-key", "tls.key", "File name of the metrics certificate's key.")
	set.BoolVar(&f.enableHTTP2, "enable-http2", false, "Allow HTTP/2 on the metrics server.")
	for _, name := range []string{"path", "name", "key"} {
		set.String(hiddenPrefix+name, "", "")
	}
	f.logging.BindFlags(set)
	config.RegisterFlags(set)
	set.Usage = func() { printUsage(set) }

	if err := set.Parse(args); err != nil {
		return f, err
	}
	if set.NArg() > 0 {
		return f, fmt.Errorf("unexpected argument %q", set.Arg(0))
	}
	return f, nil
}

func printUsage(all *flag.FlagSet) {
	shown := flag.NewFlagSet(all.Name(), flag.ContinueOnError)
	shown.SetOutput(all.Output())
	all.VisitAll(func(each *flag.Flag) {
		if !strings.HasPrefix(each.Name, hiddenPrefix) {
			shown.Var(each.Value, each.Name, each.Usage)
			shown.Lookup(each.Name).DefValue = each.DefValue
		}
	})
	_, _ = fmt.Fprintln(all.Output(), "The InFlightOps operator. Most settings are environment variables; the flags are:")
	shown.PrintDefaults()
}

func (f flags) metricsOptions() (metricsserver.Options, error) {
	options := f.metrics
	if options.SecureServing {
		options.FilterProvider = filters.WithAuthenticationAndAuthorization
	}
	if !f.enableHTTP2 {
		options.TLSOpts = append(options.TLSOpts, func(c *tls.Config) { c.NextProtos = []string{"http/1.1"} })
	}
	// The server would quietly fall back on a self-signed certificate.
	if options.CertDir != "" {
		if _, err := tls.LoadX509KeyPair(filepath.Join(options.CertDir, options.CertName), filepath.Join(options.CertDir, options.KeyName)); err != nil {
			return options, fmt.Errorf("--metrics-cert-path: %w", err)
		}
	}
	return options, nil
}
