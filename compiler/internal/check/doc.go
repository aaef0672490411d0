// Package check is the stage that finds faults in rules without running them, and has no code of its own.
// Package lint makes the findings, typecheck compares expressions with a schema, and syntax parses them.
package check
