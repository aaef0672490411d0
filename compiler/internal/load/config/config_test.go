package config

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

const head = "apiVersion: ifo.kubevirt.io/v1alpha1\nkind: Project\n"

func load(t *testing.T, content string) (*Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{"repo/" + FileName: {Data: []byte(content)}}); err != nil {
		t.Fatal(err)
	}
	return Find("repo")
}

func TestWithoutAFileTheConventionalFoldersThatExistAreUsed(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.Mkdir(filepath.Join(dir, "rules"), 0o777)).To(Succeed())

	g.Expect(Find(dir)).To(Equal(&Config{
		Home:         dir,
		Rules:        []string{filepath.Join(dir, "rules")},
		Output:       filepath.Join(dir, "kustomize"),
		Environments: []Environment{{Name: "all", Operator: Operator{Namespace: DefaultNamespace}}},
	}))
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	g := NewWithT(t)
	c, err := load(t, head+"rules: [a/b, builtin:generic, /abs]\ntests: [missing]\noutput: ../out")

	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.Rules).To(Equal([]string{"repo/a/b", "builtin:generic", "/abs"}))
	g.Expect(c.Tests).To(Equal([]string{"repo/missing"}))
	g.Expect(c.Output).To(Equal("out"))
}

func TestSettingsMayBeWrittenWithOrWithoutQuotes(t *testing.T) {
	g := NewWithT(t)
	c, err := load(t, head+`environments:
- name: a
  operator:
    settings: {EMIT_EVENTS: false, RETAIN_COMPLETED_IFOS: "true", DEBOUNCE_THRESHOLD: 0, COMPLETED_IFO_TTL: 1h, MAX_ACTIVE_IFOS: "1000000"}`)

	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.Environments[0].Operator.Settings.Env()).To(Equal([]corev1.EnvVar{
		{Name: "DEBOUNCE_THRESHOLD", Value: "0"},
		{Name: "RETAIN_COMPLETED_IFOS", Value: "true"},
		{Name: "COMPLETED_IFO_TTL", Value: "1h"},
		{Name: "MAX_ACTIVE_IFOS", Value: "1000000"},
		{Name: "EMIT_EVENTS", Value: "false"},
	}))
}

func TestAMistakeIsReportedWhereItStands(t *testing.T) {
	env := func(keys string) string { return head + "environments:\n- name: a\n  " + keys }
	for content, want := range map[string]string{
		"":                    ": must hold one document, of kind Project, but holds 0",
		head + "---\n" + head: ": must hold one document, of kind Project, but holds 2",
		"kind: Project":       `:1:1: apiVersion must be "ifo.kubevirt.io/v1alpha1", not ""`,
		head + "rule: [a]":    `:3:1: unknown key "rule"; did you mean "rules"?`,

		head + "environments: [{name: ../a}]":         `:3:23: environment name "../a" must be`,
		head + "environments: [{name: a}, {name: a}]": `:3:34: environment "a" is listed twice`,

		env("policies: [{name: a, nodeSelector: {pool: b}}]"): `:5:39: unknown key "pool"; put labels under matchLabels`,

		env("packs: [x, x]"):                                 `:5:14: pack "x" is listed twice`,
		env("operator: {namespace: A}"):                      `:5:25: namespace "A" must be`,
		env("operator: {image: a b}"):                        `:5:21: "a b" is not an image reference`,
		env("operator: {components: [ha]}"):                  `:5:27: no component "ha"; there are [eviction-gate high-availability`,
		env("operator: {components: [monitoring]}"):          `:5:27: monitoring has nothing to scrape`,
		env("operator: {install: false, image: a}"):          `:5:23: image, components and settings have no effect`,
		env("operator: {settings: {EMIT_EVENT: true}}"):      `:5:25: unknown key "EMIT_EVENT"; did you mean "EMIT_EVENTS"?`,
		env("operator: {settings: {EMIT_EVENTS: 3}}"):        `:5:38: EMIT_EVENTS: 3 is neither true nor false`,
		env("operator: {settings: {COMPLETED_IFO_TTL: 1d}}"): `:5:44: COMPLETED_IFO_TTL: "1d" is not a duration`,
		env("operator: {settings: {MAX_ACTIVE_IFOS: 0}}"):    `:5:42: MAX_ACTIVE_IFOS: 0 is not a whole number above zero`,
		env("overrides: [{disabled: true}]"):                 `:5:15: the override names nothing`,
		env("overrides: [{pack: a}]"):                        `:5:15: the override changes nothing`,
		env("overrides: [{operation: A, namespaces: []}]"):   `:5:27: component, namespaces and labels belong to a whole ruleset`,
	} {
		_, err := load(t, content)
		NewWithT(t).Expect(err).To(MatchError(HavePrefix("repo/ifoctl.yaml"+want)), content)
	}
}
