package report

import (
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/version"
)

// projectFile stands for a project that has no such file.
const projectFile = "ifoctl.yaml"

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID diag.Code `json:"id"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool `json:"executionSuccessful"`
}

type sarifResult struct {
	RuleID  diag.Code     `json:"ruleId"`
	Level   diag.Severity `json:"level"`
	Message struct {
		Text string `json:"text"`
	} `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine   int `json:"startLine"`
			StartColumn int `json:"startColumn,omitempty"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

func (r *Report) writeSARIF(w io.Writer) error {
	run := sarifRun{Invocations: []sarifInvocation{{!r.Incomplete()}}, ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := sarifDriver{Name: "ifoctl", Version: version.String(), Rules: []sarifRule{}}
	for _, d := range r.diagnostics() {
		if !slices.Contains(driver.Rules, sarifRule{d.Code}) {
			driver.Rules = append(driver.Rules, sarifRule{d.Code})
		}
		result := sarifResult{RuleID: d.Code, Level: d.Severity}
		// Even in a plain-text message, SARIF reads [text](target) as a link.
		result.Message.Text = strings.ReplaceAll(printableLines(d.Message), "](", "] (")
		// GitHub rejects the whole file if one result has no location.
		d.File = cmp.Or(d.File, r.Project, projectFile)
		result.Locations = []sarifLocation{locate(d.Position)}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = driver
	return EncodeJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func locate(at diag.Position) sarifLocation {
	uri := url.URL{Path: filepath.ToSlash(at.File)}
	if filepath.IsAbs(at.File) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	var location sarifLocation
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region.StartLine, location.Physical.Region.StartColumn = max(at.Line, 1), at.Column
	return location
}
