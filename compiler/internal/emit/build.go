// Package emit writes a project's files. Build is `ifoctl build`: after lint and tests have passed, package
// environment applies the overrides, manifests renders the result, and outdir writes it. Init is `ifoctl init`.
package emit

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
	"github.com/inflightops/inflightops/compiler/internal/emit/manifests"
	"github.com/inflightops/inflightops/compiler/internal/emit/outdir"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun"
)

const codeDrift diag.Code = "drift"

// Options say what to build, and where to.
type Options struct {
	// Folder holds the project.
	Folder string
	// Output, if set, replaces the project's output folder.
	Output string
	// Check reports each difference as a finding, and writes nothing.
	Check bool
	// Strict lets a warning stop the build.
	Strict bool
}

// Result is what a build found and did. If the report fails, nothing was written.
type Result struct {
	Report *report.Report
	// Output is the output folder, and Changes what has changed in it.
	Output  string
	Changes []outdir.Change
}

// Build builds a project. Whatever goes wrong is in the report.
func Build(options Options) Result {
	p, err := open(options.Folder)
	if err != nil {
		return Result{Report: &report.Report{Findings: diag.FromError(err)}}
	}
	result := Result{Report: testrun.Whole(p).Run(testrun.Options{}), Output: cmp.Or(options.Output, p.Config.Output)}
	result.Report.Strict = options.Strict
	if result.Report.Failed() {
		return result
	}
	resolved, findings := environment.Resolve(p)
	if result.add(findings); result.Report.Failed() {
		return result
	}

	switch files, err := compile(resolved, p.Config, result.Output); {
	case err != nil:
		result.add(diag.FromError(err))
	case options.Check:
		result.add(drift(files, result.Output))
	default:
		if changes, err := outdir.Write(result.Output, files); err != nil {
			result.add(diag.FromError(err))
		} else {
			result.Changes = changes
		}
	}
	return result
}

func (r Result) add(findings diag.List) {
	r.Report.Findings = append(r.Report.Findings, findings...)
}

func open(folder string) (*project.Project, error) {
	c, err := config.Find(folder)
	if err != nil {
		return nil, err
	}
	p, err := project.Open(project.Options{Config: c})
	if errors.Is(err, project.ErrNoRules) {
		if c.File == "" {
			return nil, diag.Errorf(diag.Position{File: folder}, diag.Unreadable, "has neither %s nor a rules folder; `ifoctl init` writes both", config.FileName)
		}
		// Its environments may need only shipped packs.
		return p, nil
	}
	return p, err
}

func compile(resolved environment.Resolved, c *config.Config, output string) (manifests.Files, error) {
	for _, rules := range c.Rules {
		if config.IsInside(output, rules) || config.IsInside(rules, filepath.Join(output, manifests.PacksFolder)) {
			return nil, diag.Errorf(diag.Position{File: output}, diag.Unreadable, "overlaps the rules in %s, so its rulesets would be read as rules: choose another output folder", rules)
		}
	}
	return manifests.Build(resolved)
}

func drift(files manifests.Files, output string) diag.List {
	plan, err := outdir.Compare(output, files)
	if err != nil {
		return diag.FromError(err)
	}
	states := map[outdir.Action]string{outdir.Create: "missing", outdir.Update: "out of date", outdir.Remove: "no longer wanted"}
	var found diag.List
	for _, change := range plan.Changes {
		at := diag.Position{File: filepath.Join(output, filepath.FromSlash(change.Path))}
		found = append(found, diag.Errorf(at, codeDrift, "the file is %s; run `ifoctl build`", states[change.Action]))
	}
	return found
}
