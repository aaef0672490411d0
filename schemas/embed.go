// Package schemas embeds the JSON Schemas of ifoctl's file formats, so that `ifoctl init` can hand them to editors.
package schemas

import "embed"

//go:generate go run ../compiler/tools/schemagen

// FS holds a KIND.schema.json for each of Project, PackLock, RuleTest, Guard and GuardTest, in lower case.
//
//go:embed *.schema.json
var FS embed.FS
