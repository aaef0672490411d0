package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/live"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/web"
)

const uiCommand = "ui"

func newUICommand(o *options) *cobra.Command {
	var (
		port    uint16
		groupBy string
	)
	cmd := &cobra.Command{
		Use:   uiCommand,
		Short: "Serve a live page of nodes, operations and permits",
		Long: `Serve a live page of nodes, operations and permits, and print its address. It runs until it is interrupted.

The page only reads, with your own credentials. It is served on 127.0.0.1, and its address holds a random token.`,
		Example: `  # Watch a maintenance run
  kubectl ifo ui

  # Group nodes by pool, on a port that SSH forwards
  kubectl ifo ui --group-by example.com/pool --port 8400`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			cmd.Flags().Visit(func(flag *pflag.Flag) {
				if leftToPage(cmd, flag) {
					err = fmt.Errorf("ui takes no --%s: the page has its own filters", flag.Name)
				}
			})
			if problems := validation.IsQualifiedName(groupBy); len(problems) > 0 {
				err = fmt.Errorf("--group-by: %q cannot be a label: %s", groupBy, strings.Join(problems, "; "))
			}
			return usageError(cmd, err)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := o.connect()
			if err != nil {
				return err
			}
			server, err := web.Listen(port, web.Options{Context: o.contextName(), GroupBy: groupBy})
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "Open this address in a browser. Ctrl-C stops serving it.")
			fmt.Fprintln(cmd.OutOrStdout(), server.URL())

			var following sync.WaitGroup
			defer following.Wait()
			ctx, stop := context.WithCancel(cmd.Context())
			defer stop()
			following.Go(func() { live.Follow(ctx, client, server.Show) })
			return server.Serve(ctx)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "The `port` to serve on; by default any free port")
	cmd.Flags().StringVar(&groupBy, "group-by", corev1.LabelTopologyZone, "Group nodes by this `label`")
	return cmd
}

// leftToPage reports whether cmd is ui and the flag is a filter or output flag, which ui would ignore.
func leftToPage(cmd *cobra.Command, flag *pflag.Flag) bool {
	return cmd.Name() == uiCommand && cmd.Root().PersistentFlags().Lookup(flag.Name) != nil &&
		flag.Annotations[connectionFlag] == nil && flag.Name != "operator-namespace"
}

// contextName tells the user which cluster a page shows. It is empty inside a pod, where there is no kubeconfig.
func (o *options) contextName() string {
	config, _ := o.kubeconfig.ToRawKubeConfigLoader().RawConfig() // connect has reported any error.
	return cmp.Or(*o.kubeconfig.APIServer, *o.kubeconfig.ClusterName, *o.kubeconfig.Context, config.CurrentContext)
}
