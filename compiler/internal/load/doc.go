// Package load is the first stage of ifoctl, and has no code of its own. Its packages read the inputs:
// source parses files, config reads ifoctl.yaml, ruleset and guard read rules, schema reads CRDs,
// cluster reads live objects, and project gathers what a command starts from.
package load
