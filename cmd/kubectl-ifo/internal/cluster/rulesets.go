package cluster

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// RuleSetList holds the rulesets, and notes their fields that this program does not know.
type RuleSetList struct {
	List[*v1alpha1.OperationRuleSet]
	// UnknownFields has, by ruleset name, the paths in its spec that a newer API added.
	UnknownFields map[string][]string
}

// RuleSets lists the rulesets.
func (c *Client) RuleSets(ctx context.Context) (RuleSetList, error) {
	objects, err := list[*unstructured.Unstructured](ctx, c, ours(v1alpha1.OperationRuleSetResource), c.timeout)
	if err != nil {
		return RuleSetList{}, err
	}
	return DecodeRuleSets(objects)
}

// DecodeRuleSets converts rulesets to their Go type, and notes the fields that the type lacks.
func DecodeRuleSets(objects List[*unstructured.Unstructured]) (RuleSetList, error) {
	all := RuleSetList{UnknownFields: map[string][]string{}}
	all.Version = objects.Version
	for _, object := range objects.Items {
		ruleSet := &v1alpha1.OperationRuleSet{}
		err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, ruleSet, true)
		if strict, isStrict := runtime.AsStrictDecodingError(err); isStrict {
			for _, unknown := range strict.Errors() {
				if _, path, inSpec := strings.Cut(unknown.Error(), `"spec.`); inSpec {
					all.UnknownFields[ruleSet.Name] = append(all.UnknownFields[ruleSet.Name], "spec."+strings.TrimSuffix(path, `"`))
				}
			}
		} else if err != nil {
			return RuleSetList{}, explain(err, "list", ours(v1alpha1.OperationRuleSetResource))
		}
		all.Items = append(all.Items, ruleSet)
	}
	return all, nil
}
