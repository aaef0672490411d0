// Command baseline is what the benchmark compares the manager with: a plain informer, which writes nothing to the cluster.
// Given a ruleset, it evaluates that on every event of the target, and prints each match. Given "pods", it
// is client-go's typed informer on pods, and prints each status message. Both print "synced".
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "baseline:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return errors.New("usage: KUBECONFIG=FILE baseline RULESET|pods")
	}
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		return err
	}
	config.QPS = -1
	if args[0] == "pods" {
		return watchPods(ctx, config)
	}
	return watchTarget(ctx, config, args[0])
}

func watchPods(ctx context.Context, config *rest.Config) error {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	return inform(ctx, coreinformers.NewPodInformer(client, "", 0, nil), func(object any) {
		if message := object.(*corev1.Pod).Status.Message; message != "" {
			fmt.Println(message)
		}
	})
}

func watchTarget(ctx context.Context, config *rest.Config, file string) error {
	manifest, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var ruleSet v1alpha1.OperationRuleSet
	if err := yaml.UnmarshalStrict(manifest, &ruleSet); err != nil {
		return err
	}
	rules := program.NewCache().Compile(&ruleSet)
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(client, ruleSet.Spec.Target.GroupVersionResource(), "", 0, nil, nil).Informer()
	return inform(ctx, informer, func(object any) {
		subject := object.(*unstructured.Unstructured)
		for _, finding := range rules.Evaluate(subject.Object).Findings {
			if finding.Verdict == program.Match {
				fmt.Println(subject.GetName(), finding.Operation)
			}
		}
	})
}

func inform(ctx context.Context, informer cache.SharedIndexInformer, handle func(object any)) error {
	handler, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    handle,
		UpdateFunc: func(_, object any) { handle(object) },
	})
	if err != nil {
		return err
	}
	go func() {
		if cache.WaitForCacheSync(ctx.Done(), handler.HasSynced) {
			fmt.Println("synced")
		}
	}()
	informer.RunWithContext(ctx)
	return nil
}
