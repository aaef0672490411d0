package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/text"
)

// connectionFlag is the annotation on the flags that come from kubectl.
const connectionFlag = "connection"

// options holds the flags that every command takes.
type options struct {
	kubeconfig        *genericclioptions.ConfigFlags
	operatorNamespace string
	allPhases         bool
	color, noColor    bool

	// As typed; resolve reads them into filter and format.
	classes, selectors []string
	output             string

	filter gate.Filter
	format format
}

func newOptions() *options {
	kubeconfig := genericclioptions.NewConfigFlags(true)
	kubeconfig.Namespace = nil // Ours is a filter, which the context has no say in.
	return &options{kubeconfig: kubeconfig}
}

// names is a flag that may be repeated or comma-separated. If the last value won, as is usual, `--node a --node b` would
// not check a. It rejects an empty name, which is most often an unset shell variable.
type names struct {
	values *[]string
	noun   string
}

func (n names) Type() string   { return n.noun }
func (n names) String() string { return strings.Join(*n.values, ",") }

func (n names) Set(s string) error {
	for name := range strings.SplitSeq(s, ",") {
		if name = strings.TrimSpace(name); name == "" {
			return errors.New("a name is empty")
		}
		*n.values = append(*n.values, name)
	}
	return nil
}

func (o *options) addFlags(root *cobra.Command) {
	flags, f := root.PersistentFlags(), &o.filter
	o.kubeconfig.AddFlags(flags)
	flags.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{connectionFlag: {}} })

	flags.VarP(names{&f.Namespaces, "names"}, "namespace", "n", "Only subjects in these namespaces")
	flags.VarP(names{&f.Components, "names"}, "component", "c", "Only these components")
	flags.VarP(names{&f.Kinds, "kinds"}, "kind", "k", "Only subjects of these kinds, named as in kubectl: vm, Deployment, machines.cluster.x-k8s.io")
	flags.VarP(names{&f.Operations, "names"}, "operation", "o", "Only these operations; the values json, yaml and wide choose the output format instead")
	flags.Var(names{&f.Nodes, "names"}, "node", "Only operations that involve these nodes, are cluster-wide, or whose nodes are not known")
	flags.BoolVar(&f.IgnoreUnplaced, "ignore-unplaced", false, "With --node, count an operation whose nodes are not all known only on its known nodes")
	flags.Var(names{&o.classes, "classes"}, "class", "Only these classes: Working, Waiting, Failing or Steady; check, wait and nodes default to Working")
	flags.BoolVar(&f.Stalled, "stalled", false, "Only operations that have run for longer than their rule's stallAfter")
	flags.StringArrayVarP(&o.selectors, "selector", "l", nil, "Only operations whose own labels match this `selector`")
	flags.BoolVarP(&o.allPhases, "all-phases", "A", false, "Show Completed operations too; they never block")
	flags.StringVarP(&o.output, "output", "O", "", "Output `format`: table, wide, json or yaml")
	flags.BoolVar(&o.color, "color", false, "Use colour even in a pipe, or with NO_COLOR set")
	flags.BoolVar(&o.noColor, "no-color", false, "Use no colour")
	flags.StringVar(&o.operatorNamespace, "operator-namespace", "", "Require the operator to be in this `namespace`; by default it is read from the rulesets' status")
	o.addCompletions(root)
}

// resolve checks the flags, and fills in filter and format.
func (o *options) resolve(cmd *cobra.Command) error {
	var err error
	if o.filter.Classes, err = parseAll("--class", o.classes, v1alpha1.Classes()); err != nil {
		return err
	}
	if len(o.selectors) > 1 {
		return errors.New("--selector can be given only once; write 'a=x,b=y' for both labels, or 'a in (x,y)' for either value")
	}
	if len(o.selectors) == 1 {
		if o.filter.Selector, err = labels.Parse(o.selectors[0]); err != nil {
			return fmt.Errorf("--selector: %w", err)
		}
	}
	for i, node := range o.filter.Nodes {
		o.filter.Nodes[i] = strings.TrimPrefix(node, "node/") // as `kubectl get nodes -o name` prints it
	}
	_, aboutNodes := cmd.Annotations[everyNode]
	switch {
	case slices.Contains(o.filter.Nodes, ""):
		return errors.New("--node: a name is empty")
	case o.filter.IgnoreUnplaced && len(o.filter.Nodes) == 0 && !aboutNodes:
		return errors.New("--ignore-unplaced needs --node")
	case o.operatorNamespace != "" && len(validation.IsDNS1123Label(o.operatorNamespace)) > 0:
		return fmt.Errorf("--operator-namespace: %q cannot be a namespace", o.operatorNamespace)
	}
	return o.resolveFormat()
}

func (o *options) resolveFormat() error {
	var asked, operations []string
	for _, value := range o.filter.Operations {
		if f := format(value); f == formatJSON || f == formatYAML || f == formatWide {
			asked = append(asked, value)
		} else {
			operations = append(operations, value)
		}
	}
	o.filter.Operations = operations
	if o.output != "" {
		asked = append(asked, o.output)
	}
	chosen, err := parseAll("--output", asked, formats())
	if err != nil {
		return err
	}
	switch chosen = slices.Compact(chosen); len(chosen) {
	case 0:
		o.format = formatTable
	case 1:
		o.format = chosen[0]
	default:
		return fmt.Errorf("the output cannot be both %s and %s", chosen[0], chosen[1])
	}
	return nil
}

// parseAll reads values as members of allowed, in any letter case.
func parseAll[T ~string](flag string, values []string, allowed []T) ([]T, error) {
	var parsed []T
	for _, value := range values {
		i := slices.IndexFunc(allowed, func(a T) bool { return strings.EqualFold(string(a), value) })
		if i < 0 {
			return nil, fmt.Errorf("%s: %q is none of %s%s", flag, value, strings.Join(asStrings(allowed), ", "), text.DidYouMean(value, asStrings(allowed)))
		}
		parsed = append(parsed, allowed[i])
	}
	return parsed, nil
}

func asStrings[T ~string](values []T) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = string(value)
	}
	return all
}

func (o *options) connect() (*cluster.Client, error) {
	config, err := o.kubeconfig.ToRESTConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	return cluster.New(config, o.operatorNamespace)
}
