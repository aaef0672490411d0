apiVersion: v2
name: inflightops-crds
description: The CustomResourceDefinitions of InFlightOps. Install and upgrade this chart before the chart inflightops.
# `make dist` writes the release's version here.
version: 0.0.0
appVersion: dev
kubeVersion: ">=1.32.0-0"
home: https://github.com/inflightops/inflightops
