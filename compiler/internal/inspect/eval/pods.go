package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// PodSource returns the pods of some namespaces, and why those of any of them are unknown.
type PodSource func(namespaces []string) (*placement.Index, map[string]error)

// SplitPods takes the pods out of the objects. If there is nothing else, they are the subjects too.
func SplitPods(objects [][]byte) (subjects [][]byte, source PodSource) {
	var pods []*placement.Pod
	for _, data := range objects {
		if object, _ := program.Decode(data); object["apiVersion"] == "v1" && object["kind"] == "Pod" {
			pods = append(pods, placement.Decode(string(data)))
		} else {
			subjects = append(subjects, data)
		}
	}
	if len(subjects) == 0 {
		subjects = objects
	}
	index := placement.IndexOf(pods...)
	return subjects, func(namespaces []string) (*placement.Index, map[string]error) {
		unknown := map[string]error{}
		for _, namespace := range namespaces {
			if !index.Known(namespace) {
				unknown[namespace] = fmt.Errorf("the files hold no pod of the namespace %s", namespace)
			}
		}
		return index, unknown
	}
}

// Place takes the expression as a podsExpression, and gives each result the nodes of those pods, or an error.
func Place(p *project.Project, expression string, variables []v1alpha1.Variable, results []Result, pods PodSource) {
	compiled := p.Programs.Compile(&v1alpha1.OperationRuleSet{Spec: v1alpha1.OperationRuleSetSpec{
		Variables: variables,
		Rules:     []v1alpha1.Rule{{Operation: "Placed", Expression: "true", RuleDetails: v1alpha1.RuleDetails{PodsExpression: expression}}},
	}})
	for i := range results {
		if result := &results[i]; result.Err == nil {
			result.Placed, result.Err = place(compiled, result.object, pods)
		}
	}
}

func place(rules *program.Program, object map[string]any, source PodSource) (*lifecycle.Record, error) {
	state := suite.Judge(rules, object, nil)
	if failures := state.Result.Failures; len(failures) > 0 {
		return nil, failures[0].Err
	}
	if len(state.Active) == 0 {
		return nil, errors.New("the ruleset's variables do not compile; see ifoctl lint")
	}
	var namespaces []string
	for _, selector := range state.Active[0].Placement.Selectors {
		if selector.Namespace() == "" {
			return nil, errors.New("the object is in no namespace, so the expression must name one")
		}
		namespaces = append(namespaces, selector.Namespace())
	}
	namespaces = slices.Compact(slices.Sorted(slices.Values(namespaces)))
	pods, unknown := source(namespaces)
	for _, namespace := range namespaces {
		if err := unknown[namespace]; err != nil {
			return nil, err
		}
	}
	record := state.Active[0]
	suite.Place(&record, pods)
	if record.Nodes == nil {
		return nil, errors.New("the expression, or a part of it, has no value")
	}
	return &record, nil
}
