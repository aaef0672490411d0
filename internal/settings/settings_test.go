package settings_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/internal/settings"
)

func load(env map[string]string) (settings.Settings, error) {
	return settings.Load(func(name string) string { return env[name] })
}

func TestDefaults(t *testing.T) {
	NewWithT(t).Expect(load(map[string]string{"OPERATOR_VERSION": "v1"})).To(Equal(settings.Settings{
		Debounce: 30 * time.Second, SyncTimeout: 30 * time.Second, APITimeout: 30 * time.Second, Resync: 30 * time.Second, RequeueInterval: time.Minute,
		ProofInterval: 30 * time.Second, CompletedTTL: 24 * time.Hour, MaxCompleted: 10_000, MaxActive: 50_000, Workers: 16, EmitEvents: true, Namespace: "ifo-system", Version: "v1",
	}))
}

func TestADurationMayBeBareSeconds(t *testing.T) {
	for text, want := range map[string]time.Duration{"45": 45 * time.Second, "1m30s": 90 * time.Second, "0": 0, "0.5": 500 * time.Millisecond} {
		NewWithT(t).Expect(load(map[string]string{"DEBOUNCE_THRESHOLD": text})).To(HaveField("Debounce", want))
	}
}

func TestEveryBadValueIsNamed(t *testing.T) {
	env := map[string]string{
		"DEBOUNCE_THRESHOLD": "-1", "INFORMER_SYNC_TIMEOUT": "0", "K8S_API_TIMEOUT": "NaN", "K8S_INFORMER_RESYNC": "often", "REQUEUE_INTERVAL": "1d",
		"RETAIN_COMPLETED_IFOS": "maybe", "COMPLETED_IFO_TTL": "99999999999h", "MAX_COMPLETED_IFOS": "1.5", "MAX_ACTIVE_IFOS": "0",
		"MAX_CONCURRENT_RECONCILES": "-2", "EMIT_EVENTS": "2", "PROOF_INTERVAL": "0", "POD_NAMESPACE": "Not_One",
	}
	_, err := load(env)
	for name := range env {
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(name + "=")))
	}
}
