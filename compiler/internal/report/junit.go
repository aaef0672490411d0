package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	File      string        `xml:"file,attr,omitempty"`
	Line      int           `xml:"line,attr,omitempty"`
	Time      string        `xml:"time,attr,omitempty"`
	Failure   *junitFailure `xml:"failure"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string    `xml:"message,attr"`
	Type    diag.Code `xml:"type,attr"`
	Text    string    `xml:",chardata"`
}

// writeJUnit makes a failed test case of each finding that fails the run, so that the file agrees with the exit code.
func (r *Report) writeJUnit(w io.Writer) error {
	document := &junitReport{junitCounts: junitCounts{Name: "ifoctl"}}
	var remarks strings.Builder
	for _, finding := range r.Findings.Sorted() {
		if failing := (diag.List{finding}); failing.Fails(r.Strict) {
			name := strings.TrimSpace(fmt.Sprintf("%s %s", finding.Code, finding.Position))
			document.add("lint", junitCase{Name: name, ClassName: "lint", File: finding.File, Line: finding.Line}, failing)
		} else {
			remarks.WriteString(describe(finding))
		}
	}
	// Some readers reject a file without a test case.
	if len(document.Suites) == 0 || remarks.Len() > 0 {
		document.add("lint", junitCase{Name: r.checked(), ClassName: "lint", Output: remarks.String()}, nil)
	}
	for _, c := range r.Cases {
		seconds := fmt.Sprintf("%.3f", c.Duration.Seconds())
		document.add(c.File, junitCase{Name: c.Name, ClassName: c.owner(), File: c.File, Line: c.Line, Time: seconds}, c.Failures)
	}
	encoded, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	return err
}

func (j *junitReport) add(suiteName string, c junitCase, failures diag.List) {
	i := slices.IndexFunc(j.Suites, func(suite *junitSuite) bool { return suite.Name == suiteName })
	if i < 0 {
		i, j.Suites = len(j.Suites), append(j.Suites, &junitSuite{junitCounts: junitCounts{Name: suiteName}})
	}
	suite := j.Suites[i]
	if len(failures) > 0 {
		headline, _, _ := strings.Cut(failures[0].Message, "\n")
		c.Failure = &junitFailure{Message: text.Printable(headline), Type: failures[0].Code}
		for _, failure := range failures {
			c.Failure.Text += describe(failure)
		}
		suite.Failures++
		j.Failures++
	}
	c.Name = text.Printable(c.Name)
	suite.Cases = append(suite.Cases, c)
	suite.Tests++
	j.Tests++
}
