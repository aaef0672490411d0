apiVersion: v2
name: inflightops
description: Tells what is in flight in a cluster, and whether maintenance is safe. Needs the chart inflightops-crds.
# `make dist` writes the release's version here.
version: 0.0.0
appVersion: dev
kubeVersion: ">=1.32.0-0"
home: https://github.com/inflightops/inflightops
