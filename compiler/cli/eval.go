package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/compiler/internal/inspect/eval"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/internal/placement"
)

type evalOptions struct {
	files     []string
	rules     []string
	ruleSet   string
	namespace string
	format    string
	pods      bool
	schemas   schemaFlags
}

func newEvalCommand() *cobra.Command {
	var options evalOptions
	cmd := &cobra.Command{
		Use:   "eval EXPRESSION (-f PATH | TYPE/NAME)",
		Short: "Try an expression on objects in files, or on a live one",
		Long: `Eval prints the value of a CEL expression for an object, exactly as the operator
would compute it. Where the object's schema is known, it also warns of misspelt
fields and values.

It exits 0 if the expression has a value, even false, and 2 if it is unknown.`,
		Example: `  ifoctl eval "condition(object, 'Available').status" -f deployment.yaml
  ifoctl eval 'object.?status.?migrationState' vmi/web -n shop

  # Read the variables of a ruleset
  ifoctl eval variables.unfinished --ruleset deployment-rules deploy/web

  # See which nodes a podsExpression would block
  ifoctl eval --pods "{'selector': object.spec.selector, 'keep': 2}" sts/db`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              options.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&options.files, "filename", "f", nil, "`file` or folder of objects, or - for standard input (repeatable)")
	flags.StringVarP(&options.namespace, "namespace", "n", "", "namespace of the live object (default the context's)")
	flags.StringVar(&options.ruleSet, "ruleset", "", "`name` of a ruleset, the project's or a shipped one, whose variables the expression may read")
	flags.StringArrayVar(&options.rules, "rules", nil, "`file` or folder in which to look for --ruleset (repeatable)")
	flags.BoolVar(&options.pods, "pods", false, "take the expression as a podsExpression, and print the nodes of its pods")
	options.schemas.register(cmd)
	registerOutput(cmd, &options.format, "text", "json")
	completeFlag(cmd, "rules", completeRules)
	return cmd
}

func (o *evalOptions) run(cmd *cobra.Command, args []string) error {
	objects, pods, err := o.objects(cmd, args[1:])
	if err != nil {
		return err
	}
	opened, err := o.open(cmd)
	if err != nil {
		return err
	}
	variables, err := eval.Variables(opened, o.ruleSet)
	if err != nil {
		return err
	}
	results, findings, err := eval.Run(opened, args[0], variables, objects)
	if err != nil {
		return err
	}
	if o.pods {
		eval.Place(opened, args[0], variables, results, pods)
	}
	write := eval.WriteText
	if o.format == "json" {
		write = eval.WriteJSON
	}
	if err := errors.Join(report.WriteFindings(cmd.ErrOrStderr(), findings), write(cmd.OutOrStdout(), results)); err != nil {
		return err
	}
	if findings.Fails(false) || slices.ContainsFunc(results, func(r eval.Result) bool { return r.Err != nil }) {
		return errCannotTell
	}
	return nil
}

// open ignores errors in the project's rules unless a ruleset is asked for, since eval is the tool for debugging them.
func (o *evalOptions) open(cmd *cobra.Command) (*project.Project, error) {
	options, err := o.schemas.options(cmd, o.rules)
	if err != nil {
		return nil, err
	}
	options.MergePinned = true
	opened, err := project.Open(options)
	if opened != nil && (o.ruleSet == "" || errors.Is(err, project.ErrNoRules)) {
		return opened, nil
	}
	return opened, err
}

// objects returns the subjects and, for --pods, where their pods are.
func (o *evalOptions) objects(cmd *cobra.Command, live []string) ([][]byte, eval.PodSource, error) {
	if (len(o.files) > 0) == (len(live) > 0) {
		return nil, nil, errors.New("name the object either with -f PATH or as TYPE/NAME")
	}
	if len(live) > 0 {
		return o.liveObject(cmd, live[0])
	}
	objects, err := eval.ReadObjects(o.files, cmd.InOrStdin())
	if !o.pods {
		return objects, nil, err
	}
	subjects, pods := eval.SplitPods(objects)
	return subjects, pods, err
}

func (o *evalOptions) liveObject(cmd *cobra.Command, name string) ([][]byte, eval.PodSource, error) {
	client, err := o.schemas.cluster.Connect()
	if err != nil {
		return nil, nil, err
	}
	ref, err := client.Resolve(name, o.namespace)
	if err != nil {
		return nil, nil, err
	}
	object, err := client.Get(cmd.Context(), ref)
	if err != nil {
		return nil, nil, err
	}
	data, err := object.MarshalJSON()
	return [][]byte{data}, func(namespaces []string) (*placement.Index, map[string]error) {
		return client.Pods(cmd.Context(), namespaces)
	}, err
}
