package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/text"
)

// completionTimeout keeps a slow cluster from freezing the shell.
const completionTimeout = 3 * time.Second

// candidates returns what may be typed. Completion has no way to show an error, so a failure gives none.
type candidates func(context.Context) []string

func completion(source candidates) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		fitting := slices.DeleteFunc(slices.Clone(source(ctx)), func(candidate string) bool {
			return !strings.HasPrefix(candidate, prefix) || strings.ContainsFunc(candidate, text.Unsafe)
		})
		slices.Sort(fitting)
		return slices.Compact(fitting), cobra.ShellCompDirectiveNoFileComp
	}
}

func complete(cmd *cobra.Command, flag string, source candidates) {
	if err := cmd.RegisterFlagCompletionFunc(flag, completion(source)); err != nil {
		panic(err) // The flag's name is misspelt.
	}
}

func oneOf[T ~string](values []T) candidates {
	return func(context.Context) []string { return asStrings(values) }
}

func (o *options) fromCluster(read func(context.Context, *cluster.Client) []string) candidates {
	return func(ctx context.Context) []string {
		client, err := o.connect()
		if err != nil {
			return nil
		}
		return read(ctx, client)
	}
}

func (o *options) addCompletions(root *cobra.Command) {
	objects := func(plural string) candidates {
		return o.fromCluster(func(ctx context.Context, client *cluster.Client) []string {
			names, _ := client.Names(ctx, plural, "")
			return names
		})
	}
	inRuleSets := func(names func([]*v1alpha1.OperationRuleSet) []string, more ...string) candidates {
		return o.fromCluster(func(ctx context.Context, client *cluster.Client) []string {
			ruleSets, _ := client.RuleSets(ctx)
			return append(names(ruleSets.Items), more...)
		})
	}
	complete(root, "namespace", objects("namespaces"))
	complete(root, "operator-namespace", objects("namespaces"))
	complete(root, "node", objects("nodes"))
	complete(root, "component", inRuleSets(gate.Components))
	complete(root, "operation", inRuleSets(gate.Operations, string(formatJSON), string(formatYAML), string(formatWide)))
	complete(root, "kind", inRuleSets(func(ruleSets []*v1alpha1.OperationRuleSet) (resources []string) {
		for _, ruleSet := range ruleSets {
			if !gate.TargetAbsent(ruleSet) {
				resources = append(resources, ruleSet.Spec.Target.Resource)
			}
		}
		return resources
	}))
	complete(root, "class", oneOf(v1alpha1.Classes()))
	complete(root, "output", oneOf(formats()))
	complete(root, "context", func(context.Context) []string {
		config, _ := o.kubeconfig.ToRawKubeConfigLoader().RawConfig()
		return slices.Collect(maps.Keys(config.Contexts))
	})
}

func (o *options) completeSubjects(ctx context.Context) []string {
	return o.fromCluster(func(ctx context.Context, client *cluster.Client) (subjects []string) {
		operations, _ := client.Operations(ctx, false)
		for _, op := range operations.Items {
			ref := gate.SubjectRef(op)
			ref.Kind = strings.ToLower(ref.Kind)
			subjects = append(subjects, ref.String())
		}
		return subjects
	})(ctx)
}
