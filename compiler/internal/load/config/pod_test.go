package config

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestPodSettingsThatTheAPIServerWouldRefuseAreNamed(t *testing.T) {
	const project = "apiVersion: ifo.kubevirt.io/v1alpha1\nkind: Project\nenvironments:\n- name: a\n  operator:\n    "
	for keys, want := range map[string]string{
		"resources: {requests: {memory: 1Gi}}":                "the memory request, 1Gi, is above the limit, 512Mi by default",
		"resources: {limits: {memory: 512m}}":                 "the memory request, 128Mi by default, is above the limit, 512m",
		"resources: {limits: {memory: 1GB}}":                  `memory must be a quantity such as 500m, 2 or 512Mi, not "1GB"`,
		"resources: {limits: {memory: 0}}":                    "limits.memory must be above zero",
		"resources: {requests: {cpu: -1}}":                    "requests.cpu must not be negative",
		"resources: {limit: {cpu: 1}}":                        `unknown key "limit"; did you mean "limits"?`,
		"nodeSelector: {a b: c}":                              `"a b" is not a label key`,
		"nodeSelector: {a: b c}":                              `"b c" is not a label value`,
		"nodeSelector: {a: true}":                             "put it in quotes",
		"tolerations: [{effect: NoSchedule}]":                 "a toleration needs a key, or the operator Exists",
		"tolerations: [{key: a, operator: Exists, value: b}]": "the operator Exists takes no value",
		"tolerations: [{key: a, operator: In}]":               `an operator is Equal or Exists, not "In"`,
		"tolerations: [{key: a, effect: Never}]":              `not "Never"`,
		"tolerations: [{key: a, tolerationSeconds: 5}]":       "tolerationSeconds needs the effect NoExecute",
		"priorityClassName: High":                             `"High" is not a PriorityClass name`,
		"imagePullSecrets: [registry]":                        "must be a mapping",
		"imagePullSecrets: [{name: a}, {name: a}]":            `pull secret "a" is listed twice`,
		"{install: false, priorityClassName: high}":           "no effect when install is false",
	} {
		_, err := load(t, project+keys)
		NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("repo/ifoctl.yaml:6:"), ContainSubstring(want))), keys)
	}
}
