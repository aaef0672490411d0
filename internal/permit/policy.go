package permit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// The limits of the CRD, repeated so that a file which passes here is also admitted.
const (
	maxItems = 64
	maxNodes = 1_000_000
)

var (
	durationPattern   = regexp.MustCompile(`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`)
	percentagePattern = regexp.MustCompile(`^(100|[1-9]?[0-9])%$`)
)

// Policy is a MaintenancePolicy, parsed.
type Policy struct {
	Name string
	Spec v1alpha1.MaintenancePolicySpec
	// Problems says what is invalid, field by field. A policy with any allows nothing.
	Problems  field.ErrorList
	SettleFor time.Duration

	nodes   labels.Selector
	ignore  []labels.Selector
	windows []window
}

// Parse validates a policy and prepares it for use. One whose nodeSelector is invalid selects every node,
// since it may have been meant for any.
func Parse(object *v1alpha1.MaintenancePolicy) *Policy {
	p := &Policy{Name: object.Name, Spec: object.Spec, SettleFor: v1alpha1.DefaultSettleFor, nodes: labels.Everything()}
	spec := field.NewPath("spec")
	if p.Spec.NodeSelector != nil {
		if selector, ok := p.parseSelector(p.Spec.NodeSelector, spec.Child("nodeSelector")); ok {
			p.nodes = selector
		}
	}
	if budget := p.Spec.MaxUnavailable; budget != nil && !validBudget(*budget) {
		p.invalid(spec.Child("maxUnavailable"), budget.String(), fmt.Sprintf("must be an unquoted number from 0 to %d, or a percentage from 0%% to 100%%", maxNodes))
	}
	if p.Spec.TopologyKey != "" {
		p.Problems = append(p.Problems, metav1validation.ValidateLabelName(p.Spec.TopologyKey, spec.Child("topologyKey"))...)
	}
	p.limit(spec.Child("windows"), len(p.Spec.Windows), maxItems)
	for i, w := range p.Spec.Windows {
		p.parseWindow(w, spec.Child("windows").Index(i))
	}
	p.limit(spec.Child("classes"), len(p.Spec.Classes), len(v1alpha1.Classes()))
	for i, class := range p.Spec.Classes {
		if !slices.Contains(v1alpha1.Classes(), class) {
			p.Problems = append(p.Problems, field.NotSupported(spec.Child("classes").Index(i), string(class), v1alpha1.Classes()))
		}
	}
	p.limit(spec.Child("ignore"), len(p.Spec.Ignore), maxItems)
	for i := range p.Spec.Ignore {
		path := spec.Child("ignore").Index(i)
		switch selector, ok := p.parseSelector(&p.Spec.Ignore[i], path); {
		case !ok:
		case selector.Empty():
			p.Problems = append(p.Problems, field.Required(path, "an empty selector would ignore every operation"))
		default:
			p.ignore = append(p.ignore, selector)
		}
	}
	if p.Spec.SettleFor != "" {
		if settleFor, ok := p.parseDuration(p.Spec.SettleFor, spec.Child("settleFor")); ok {
			p.SettleFor = settleFor
		}
	}
	return p
}

// ParseAll parses policies, and sorts them by name.
func ParseAll(objects []v1alpha1.MaintenancePolicy) []*Policy {
	policies := make([]*Policy, len(objects))
	for i := range objects {
		policies[i] = Parse(&objects[i])
	}
	slices.SortFunc(policies, func(a, b *Policy) int { return strings.Compare(a.Name, b.Name) })
	return policies
}

// Selecting returns the policies that cover a node with these labels.
func Selecting(policies []*Policy, nodeLabels map[string]string) []*Policy {
	var selecting []*Policy
	for _, p := range policies {
		if p.Selects(nodeLabels) {
			selecting = append(selecting, p)
		}
	}
	return selecting
}

// Selects reports whether the policy covers a node with these labels.
func (p *Policy) Selects(nodeLabels map[string]string) bool {
	return p.nodes.Matches(labels.Set(nodeLabels))
}

// Err names the policy and its problems, or is nil if it is valid.
func (p *Policy) Err() error {
	if len(p.Problems) == 0 {
		return nil
	}
	return fmt.Errorf("policy %s is invalid: %w", p.Name, p.Problems.ToAggregate())
}

// Budget returns how many nodes may be out at once, given how many the policy selects.
func (p *Policy) Budget(selected int) int {
	switch budget := p.Spec.MaxUnavailable; {
	case len(p.Problems) > 0:
		return 0
	case budget == nil:
		return 1
	case budget.Type == intstr.Int:
		return int(budget.IntVal)
	default:
		// Rounding up could take down more nodes than allowed, and rounding down to 0 would block a small pool for ever.
		down, _ := intstr.GetScaledValueFromIntOrPercent(budget, selected, false)
		up, _ := intstr.GetScaledValueFromIntOrPercent(budget, selected, true)
		return max(down, min(up, 1))
	}
}

func validBudget(budget intstr.IntOrString) bool {
	if budget.Type == intstr.Int {
		return budget.IntVal >= 0 && budget.IntVal <= maxNodes
	}
	return percentagePattern.MatchString(budget.StrVal)
}

func (p *Policy) parseSelector(selector *metav1.LabelSelector, path *field.Path) (labels.Selector, bool) {
	if problems := metav1validation.ValidateLabelSelector(selector, metav1validation.LabelSelectorValidationOptions{}, path); len(problems) > 0 {
		// They come in map order. Unsorted, they would change the status on every pass, and cause endless writes.
		slices.SortFunc(problems, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
		p.Problems = append(p.Problems, problems...)
		return nil, false
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		p.invalid(path, selector, err.Error())
	}
	return parsed, err == nil
}

func (p *Policy) parseDuration(text string, path *field.Path) (time.Duration, bool) {
	duration, err := time.ParseDuration(text)
	if err != nil || !durationPattern.MatchString(text) {
		p.invalid(path, text, "must be a duration such as 90s, 30m or 6h")
		return 0, false
	}
	return duration, true
}

func (p *Policy) limit(path *field.Path, count, most int) {
	if count > most {
		p.Problems = append(p.Problems, field.TooMany(path, count, most))
	}
}

func (p *Policy) invalid(path *field.Path, value any, detail string) {
	p.Problems = append(p.Problems, field.Invalid(path, value, detail))
}
