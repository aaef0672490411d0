package manifests

import (
	"fmt"
	"maps"
	"path"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
)

// PacksFolder is where in the output the bases are.
const PacksFolder = "packs"

// packLabel is on every object of a pack.
const packLabel = v1alpha1.Group + "/pack"

const (
	argoSyncWave    = "argocd.argoproj.io/sync-wave"
	argoSyncOptions = "argocd.argoproj.io/sync-options"
	argoSkipDryRun  = "SkipDryRunOnMissingResource=true"
	fluxSubstitute  = "kustomize.toolkit.fluxcd.io/substitute"
)

// Argo CD's waves. The CRDs, the operator and namespaces are in the default wave, 0.
const (
	rbacWave    = "1"
	ruleSetWave = "2"
	guardWave   = "3"
)

// packID names a pack in paths and labels. It is lower case, since some file systems ignore case.
func packID(pack environment.Pack) string {
	return v1alpha1.LabelValue(strings.ToLower(strings.ReplaceAll(pack.Name, ":", "-")))
}

func baseFolder(pack environment.Pack) string {
	return path.Join(PacksFolder, packID(pack))
}

// packObjects returns all that a pack puts in a cluster whose operator runs in the namespace.
func packObjects(pack environment.Pack, operatorNamespace string) []object {
	var objects []object
	for _, ruleSet := range pack.RuleSets {
		objects = append(objects, ruleSetObject(packID(pack), ruleSet.OperationRuleSet))
		objects = append(objects, rbacObjects(packID(pack), ruleSet, operatorNamespace)...)
	}
	for _, guard := range pack.Guards {
		objects = append(objects, guardObjects(packID(pack), guard)...)
	}
	return objects
}

func (b *builder) addBase(pack environment.Pack) error {
	folder := baseFolder(pack)
	if other, taken := b.packAt[folder]; taken {
		return fmt.Errorf("packs %s and %s would both be written to %s: rename one", other, pack.Name, folder)
	}
	b.packAt[folder] = pack.Name

	objects := packObjects(pack, config.DefaultNamespace)
	if len(objects) == 0 {
		// The pack has only guards, and kustomize refuses an empty base.
		return nil
	}
	b.intents = append(b.intents, intent{folder: folder, objects: objects})
	base := newKustomization()
	var err error
	if base.Resources, err = b.addObjects(folder, objects); err != nil {
		return err
	}
	return b.addYAML(path.Join(folder, kustomizationFile), base)
}

// ruleSetObject leaves out status and the metadata that a cluster sets, so that an exported ruleset builds like a written one.
func ruleSetObject(pack string, source *v1alpha1.OperationRuleSet) object {
	labels := map[string]string{}
	maps.Copy(labels, source.Labels)
	labels[packLabel] = pack

	// Flux would replace `${...}` in an expression with nothing.
	annotations := map[string]string{fluxSubstitute: "disabled"}
	maps.Copy(annotations, source.Annotations)
	// Argo CD waits for each wave to be healthy, which a ruleset cannot be before the operator and its RBAC are there.
	if wave, err := strconv.Atoi(annotations[argoSyncWave]); err != nil || wave <= 0 {
		annotations[argoSyncWave] = ruleSetWave
	}
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	if options := annotations[argoSyncOptions]; !strings.Contains(options, argoSkipDryRun) {
		annotations[argoSyncOptions] = strings.TrimPrefix(options+","+argoSkipDryRun, ",")
	}

	return object{
		file: path.Join("rulesets", source.Name+".yaml"),
		manifest: &v1alpha1.OperationRuleSet{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.OperationRuleSetKind},
			ObjectMeta: metav1.ObjectMeta{Name: source.Name, Labels: labels, Annotations: annotations},
			Spec:       source.Spec,
		},
	}
}
