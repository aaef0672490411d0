// Command bench measures what the manager costs, beside plain informers. It runs on Linux.
// docs/performance.md describes the method. Arguments after -- go to the manager.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inflightops/inflightops/test/controlplane"
)

// options are what every scenario shares.
type options struct {
	repeat        int
	updates       int
	operations    int
	idle          time.Duration
	syncOnly      bool
	pagesFromEtcd bool
	managerArgs   []string
}

// scenario is one kind of load. It runs once for each size, on a cluster of its own.
type scenario struct {
	name string
	// sizeFlag sets the sizes, which count what unit names.
	sizeFlag, unit string
	sizes          sizes
	run            func(b *bench)
}

func scenarios() []*scenario {
	return []*scenario{
		{"vms", "fleet", "VirtualMachines", sizes{10_000}, measureVMs},
		{"open", "open", "open operations", sizes{10_000}, measureOpenOperations},
		{"tenants", "records", "open operations with records for tenants", sizes{10_000}, measureTenants},
		{"pods", "pods", "pods", sizes{50_000}, measurePods},
		{"rollout", "replicas", "replicas in a rollout", sizes{100}, measureRollout},
		{"idle", "idle-minutes", "idle minutes with every shipped pack", sizes{1}, measureIdlePacks},
		{"rulesets", "rulesets", "rulesets for one target", sizes{500}, measureRuleSets},
		{"permits", "nodes", "nodes, each with a waiting permit", sizes{1000}, measurePermits},
	}
}

// sizes is a flag that takes positive numbers, separated by commas.
type sizes []int

func (s *sizes) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(*s)), "[]"), " ", ",")
}

func (s *sizes) Set(list string) error {
	*s = nil
	for text := range strings.SplitSeq(list, ",") {
		size, err := strconv.Atoi(text)
		if err != nil || size < 1 {
			return fmt.Errorf("%q is not a positive number", text)
		}
		*s = append(*s, size)
	}
	return nil
}

func main() {
	chosen, o, err := parse(flag.CommandLine, os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	fmt.Printf("%d cores. Each figure is the median of %d runs, with the least and the greatest in brackets.\n", runtime.NumCPU(), o.repeat)
	for _, each := range chosen {
		var sheets []*sheet
		if code := controlplane.Main(func(t controlplane.T) { sheets = each.measure(t, o) }); code != 0 {
			os.Exit(code)
		}
		for _, figures := range sheets {
			figures.write(os.Stdout)
		}
		writeGrowth(os.Stdout, sheets)
	}
}

// measure returns a sheet for each size.
func (s *scenario) measure(t controlplane.T, o options) (sheets []*sheet) {
	var bodies []func(passTurn func())
	for _, size := range s.sizes {
		figures := &sheet{size: size, unit: s.unit}
		sheets = append(sheets, figures)
		bodies = append(bodies, func(passTurn func()) { s.run(newBench(t, o, figures, passTurn)) })
	}
	inTurns(bodies)
	return sheets
}

func parse(flags *flag.FlagSet, args []string) ([]*scenario, options, error) {
	var o options
	var names []string
	all := scenarios()
	for _, each := range all {
		names = append(names, each.name)
		flags.Var(&each.sizes, each.sizeFlag, "the number of "+each.unit+"; several, as in 5000,50000, take turns and are compared")
	}
	only := flags.String("only", strings.Join(names, ","), "the scenarios to run")
	flags.IntVar(&o.repeat, "repeat", 3, "how often to measure each figure")
	flags.IntVar(&o.updates, "updates", 10_000, "the number of updates that change no verdict")
	flags.IntVar(&o.operations, "operations", 1000, "the number of operations to start in a fleet")
	flags.DurationVar(&o.idle, "idle", time.Minute, "how long to leave operations and permits untouched")
	flags.BoolVar(&o.syncOnly, "sync-only", false, "end each run of vms and open after the sync, and record open operations in the first run only")
	flags.BoolVar(&o.pagesFromEtcd, "pages-from-etcd", false, "have the API server read the pages of a list from etcd, as it does before Kubernetes 1.34")
	if err := flags.Parse(args); err != nil {
		return nil, o, err
	}
	if o.managerArgs = flags.Args(); min(o.repeat, o.updates, o.operations) < 1 || o.idle <= 0 {
		return nil, o, errors.New("-repeat, -updates, -operations and -idle must be positive")
	}
	var chosen []*scenario
	for name := range strings.SplitSeq(*only, ",") {
		at := slices.Index(names, name)
		if at < 0 {
			return nil, o, fmt.Errorf("-only: %q is not one of %s", name, strings.Join(names, ", "))
		}
		if least := slices.Min(all[at].sizes); name == "vms" && least < o.operations {
			return nil, o, fmt.Errorf("-fleet: %d is less than -operations (%d)", least, o.operations)
		}
		chosen = append(chosen, all[at])
	}
	return chosen, o, nil
}
