package diff

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/load/cluster"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// JudgeFixtures compares the verdicts on every state in either revision's
// suites, so that deleting a case does not hide what it would have shown.
func (r *Result) JudgeFixtures() {
	if len(r.affected) == 0 {
		return
	}
	seen := map[string]bool{}
	for _, revision := range []*Revision{r.after, r.before} {
		var suites []testrun.Loaded
		for _, part := range testrun.Whole(revision.project).Parts() {
			suites = append(suites, part.RuleTests()...)
		}
		for _, loaded := range suites {
			if len(loaded.Faults) > 0 {
				r.Findings = append(r.Findings, diag.Notef(diag.Position{File: revision.display(loaded.Faults[0].File)}, diag.Skipped,
					"skipped the fixtures of faulty tests; see ifoctl test"))
			}
			for _, test := range loaded.Tests {
				for _, event := range test.Events {
					if state := toJSON(event.Object); event.Object != nil && !seen[state] {
						seen[state] = true
						r.judgeStored(event.Object, revision.display(event.Position().String()), test.Name)
					}
				}
			}
		}
	}
}

// JudgeFiles compares the verdicts on the objects in a file, a folder or standard input.
func (r *Result) JudgeFiles(path string, stdin io.Reader) {
	files, err := source.Find(path, stdin)
	found := err != nil
	r.fail(err)
	for _, file := range files {
		documents, err := file.Objects()
		if errors.Is(err, source.ErrNoObjects) {
			continue
		}
		found = true
		r.fail(err)
		for _, document := range documents {
			object, err := program.Decode(document.JSON())
			r.fail(err)
			r.judgeStored(object, document.Position("").String(), "")
		}
	}
	if !found {
		r.fail(diag.Errorf(diag.Position{File: source.DisplayName(path)}, diag.Unreadable, "%v", source.ErrNoObjects))
	}
}

func (r *Result) fail(err error) {
	r.Findings = append(r.Findings, diag.FromError(err)...)
}

// judgeStored goes by group and kind, since a file has its objects in one version only.
func (r *Result) judgeStored(object map[string]any, position, test string) {
	subject := lifecycle.SubjectOf(object)
	kind := kschema.FromAPIVersionAndKind(subject.APIVersion, subject.Kind).GroupKind()
	isOf := func(resource kschema.GroupResource) bool {
		return slices.ContainsFunc(append(r.before.project.Parts(), r.after.project.Parts()...), func(p *project.Project) bool {
			has, err := p.Schemas.HasKind(resource, kind)
			r.fail(err)
			return has
		})
	}
	if !slices.ContainsFunc(r.affected, isOf) {
		return
	}
	j := newJudgement(object)
	j.subject.Source, j.subject.Test = position, test
	r.judge(j, object, func(target kschema.GroupVersionResource) bool { return isOf(target.GroupResource()) })
	r.conclude(j)
}

// JudgeCluster compares the verdicts on live objects, in one namespace or, given "", in all.
// Both revisions judge the same reading of an object, unless they target different versions.
func (r *Result) JudgeCluster(ctx context.Context, client *cluster.Client, namespace string) {
	for _, resource := range r.affected {
		judgements := map[string]*judgement{}
		for _, version := range r.versionsOf(resource) {
			listed := resource.WithVersion(version)
			err := client.Each(ctx, listed, namespace, func(item *unstructured.Unstructured) error {
				object, err := cluster.Decode(item)
				if err != nil {
					return err
				}
				key := item.GetNamespace() + "/" + item.GetName()
				if judgements[key] == nil {
					judgements[key] = newJudgement(object)
				}
				r.judge(judgements[key], object, func(target kschema.GroupVersionResource) bool { return target == listed })
				return nil
			})
			switch {
			case apierrors.IsNotFound(err) && namespace != "":
				r.Findings = append(r.Findings, diag.Notef(diag.Position{}, diag.Skipped, "skipped %s %s, which the cluster does not serve in namespaces", resource, version))
			case apierrors.IsNotFound(err):
				r.Findings = append(r.Findings, diag.Notef(diag.Position{}, diag.Skipped, "skipped %s %s, which the cluster does not serve", resource, version))
			case err != nil:
				r.Findings = append(r.Findings, diag.Errorf(diag.Position{}, diag.Unreadable, "could not list %s: %v", resource, err))
			}
		}
		for _, key := range slices.Sorted(maps.Keys(judgements)) {
			r.conclude(judgements[key])
		}
	}
}

func (r *Result) versionsOf(resource kschema.GroupResource) []string {
	var versions []string
	for _, revision := range []*Revision{r.before, r.after} {
		for _, set := range revision.ruleSets {
			if set.target().GroupResource() == resource {
				versions = append(versions, set.target().Version)
			}
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}
