package settings

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Variables are the settings that a user may give, as written, under the names of their environment variables.
// ifoctl reads them from ifoctl.yaml, and Load from the environment. A nil field is not given.
type Variables struct {
	// DebounceThreshold is how long an operation stays Active after it stops matching.
	DebounceThreshold *Duration `json:"DEBOUNCE_THRESHOLD,omitempty"`

	// InformerSyncTimeout is how long the first read of a target may take before its rulesets report a failure.
	InformerSyncTimeout *Period `json:"INFORMER_SYNC_TIMEOUT,omitempty"`

	// APITimeout limits each request to the API server.
	APITimeout *Period `json:"K8S_API_TIMEOUT,omitempty"`

	// InformerResync is how often the operator compares its records with the cluster's.
	InformerResync *Duration `json:"K8S_INFORMER_RESYNC,omitempty"`

	// RequeueInterval is the longest time for which the operator caches whether a target exists.
	RequeueInterval *Period `json:"REQUEUE_INTERVAL,omitempty"`

	// ProofInterval is how often an idle operator proves that its watches are current.
	ProofInterval *Period `json:"PROOF_INTERVAL,omitempty"`

	// RetainCompleted keeps completed operations as history.
	RetainCompleted *Switch `json:"RETAIN_COMPLETED_IFOS,omitempty"`

	// CompletedTTL is how long a retained operation is kept.
	CompletedTTL *Period `json:"COMPLETED_IFO_TTL,omitempty"`

	// MaxCompleted is the maximum number of completed operations that are kept.
	MaxCompleted *Count `json:"MAX_COMPLETED_IFOS,omitempty"`

	// MaxActive is the maximum number of Active operations.
	MaxActive *Count `json:"MAX_ACTIVE_IFOS,omitempty"`

	// MaxConcurrentReconciles is how many operations are written at once.
	MaxConcurrentReconciles *Count `json:"MAX_CONCURRENT_RECONCILES,omitempty"`

	// EmitEvents puts an Event on the subject when an operation starts, stalls and ends.
	EmitEvents *Switch `json:"EMIT_EVENTS,omitempty"`

	// OperatorVersion replaces the version that the operator reports.
	OperatorVersion *string `json:"OPERATOR_VERSION,omitempty"`
}

// Env returns the variables that are given.
func (v Variables) Env() []corev1.EnvVar {
	var env []corev1.EnvVar
	for field, value := range reflect.ValueOf(v).Fields() {
		if !value.IsNil() {
			env = append(env, corev1.EnvVar{Name: variableName(field), Value: fmt.Sprint(value.Elem())})
		}
	}
	return env
}

// readVariables returns the variables that are set and valid.
func readVariables(r *reader) Variables {
	var v Variables
	for field, value := range reflect.ValueOf(&v).Elem().Fields() {
		value.Set(read(r, variableName(field), value, func(text string) (reflect.Value, error) {
			parsed := reflect.New(field.Type.Elem())
			quoted, _ := json.Marshal(text) // A string always encodes.
			if err := json.Unmarshal(quoted, parsed.Interface()); err != nil {
				return value, err
			}
			return parsed, nil
		}))
	}
	return v
}

func variableName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
