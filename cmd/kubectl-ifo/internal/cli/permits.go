package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/permits"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/text"
)

// permitCommand is the annotation on the commands that write permits. They take no filters, and clean up after a signal.
const permitCommand = "permits"

// GraceAfterSignal returns how long the command in args may take to exit after a signal. Most only print a final message.
// Those that ask for permits must also stop a running command and withdraw their requests.
func GraceAfterSignal(args []string) time.Duration {
	if cmd, _, err := NewCommand(args).Find(args); err == nil && writesPermits(cmd) {
		return 30 * time.Second
	}
	return 2 * time.Second
}

func writesPermits(cmd *cobra.Command) bool {
	_, writes := cmd.Annotations[permitCommand]
	return writes
}

func isFilter(flag *pflag.Flag) bool {
	switch flag.Name {
	case "output", "color", "no-color", "operator-namespace":
		return false
	}
	return flag.Annotations[connectionFlag] == nil
}

// asPermitCommand completes cmd as a command that names nodes and writes their permits. check validates its own flags.
func (o *options) asPermitCommand(cmd *cobra.Command, check func(args []string) error) *cobra.Command {
	cmd.Annotations = map[string]string{permitCommand: ""}
	cmd.ValidArgsFunction = completion(o.fromCluster(func(ctx context.Context, client *cluster.Client) []string {
		names, _ := client.Names(ctx, "nodes", "")
		return names
	}))
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		return usageError(cmd, cmp.Or(o.refuseFilters(cmd), checkFlagValues(cmd), check(args)))
	}
	return cmd
}

// refuseFilters rejects the filter flags, so that nobody assumes that they narrow what the command does, or what blocks it.
func (o *options) refuseFilters(cmd *cobra.Command) (err error) {
	cmd.Root().PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		switch {
		case !flag.Changed || !isFilter(flag):
		case flag.Name == "operation" && len(o.filter.Operations) == 0: // -o json
		case flag.Name == "node":
			err = errors.New("name the node as an argument, without --node")
		case flag.Name == "selector" && cmd.Flags().Lookup("node-selector") != nil:
			err = errors.New("--selector is for operations: use --node-selector")
		default:
			err = fmt.Errorf("%s takes no --%s: a MaintenancePolicy says what blocks a permit", cmd.Name(), flag.Name)
		}
	})
	return err
}

func checkFlagValues(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch value := flag.Value.String(); {
		case flag.Value.Type() == "duration" && strings.HasPrefix(value, "-"):
			err = fmt.Errorf("--%s cannot be negative", flag.Name)
		case flag.Name == "duration" && value != "0s" && !strings.ContainsAny(value, "µn"):
		case flag.Name == "duration":
			err = errors.New("--duration must be at least 1ms")
		case (flag.Name == "holder" || flag.Name == "node-selector") && strings.TrimSpace(value) == "":
			err = fmt.Errorf("--%s is empty", flag.Name) // Most often a shell variable that is not set.
		case flag.Name == "holder" && strings.ContainsFunc(value, text.Unsafe):
			err = errors.New("--holder has a control character")
		case flag.Name == "holder" && value == v1alpha1.EvictionHolder && cmd.Name() != "release":
			err = fmt.Errorf("--holder %s is the eviction gate's own", value)
		}
	})
	return err
}

// nodeName takes a name also as `kubectl get nodes -o name` prints it.
func nodeName(arg string) (string, error) {
	name := strings.TrimPrefix(arg, "node/")
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return "", fmt.Errorf("%q cannot be the name of a node", arg)
	}
	return name, nil
}

func oneNode(args []string) (string, error) {
	if len(args) != 1 {
		return "", errors.New("name one node")
	}
	return nodeName(args[0])
}

// durationFlag adds --duration, and returns what to put in a permit: nothing unless the flag is given.
func durationFlag(cmd *cobra.Command) func() string {
	duration := cmd.Flags().Duration("duration", v1alpha1.DefaultPermitDuration, "How long after its grant the permit becomes Overdue, and alerts")
	return func() string {
		if !cmd.Flags().Changed("duration") {
			return ""
		}
		return duration.String()
	}
}

// clients are what the permit commands talk through.
type clients struct {
	reader  *cluster.Client
	permits *permits.Client
	core    kubernetes.Interface
	// operatorNamespace is empty unless the flag is given.
	operatorNamespace string
}

func (o *options) connectForPermits() (c clients, err error) {
	c.operatorNamespace = o.operatorNamespace
	if c.reader, err = o.connect(); err != nil {
		return c, err
	}
	config, err := o.kubeconfig.ToRESTConfig()
	if err != nil {
		return c, err
	}
	if c.permits, err = permits.NewClient(config); err != nil {
		return c, err
	}
	c.core, err = kubernetes.NewForConfig(permits.Config(config))
	return c, err
}

// trouble is a permits.Trouble. It reports nothing if there is no heartbeat Lease or no permission to read it, so that an
// unanswered request ends in an error instead of waiting.
func (c clients) trouble(ctx context.Context) string {
	leases, err := c.reader.Heartbeats(ctx, c.operatorNamespace)
	if err != nil {
		if doubt := cluster.DoubtOf(err); doubt.Reason == gate.Unreachable {
			return "the API server does not answer"
		}
		return ""
	}
	if _, silent := cluster.AboutLease(cluster.Freshest(leases.Items), c.reader.Now()); silent && len(leases.Items) > 0 {
		return "the operator is not running, or is behind: its heartbeat has stopped"
	}
	return ""
}
