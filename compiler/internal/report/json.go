package report

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

type jsonReport struct {
	Passed   bool       `json:"passed"`
	RuleSets int        `json:"ruleSets"`
	Guards   int        `json:"guards,omitempty"`
	Findings diag.List  `json:"findings"`
	Cases    []jsonCase `json:"cases"`
	Coverage *Tally     `json:"coverage,omitempty"`
	Mutation *Tally     `json:"mutation,omitempty"`
}

type jsonCase struct {
	Case
	Passed bool `json:"passed"`
}

func (r *Report) writeJSON(w io.Writer) error {
	document := jsonReport{
		Passed: !r.Failed(), RuleSets: r.RuleSets, Guards: r.Guards, Coverage: r.Coverage, Mutation: r.Mutation,
		Findings: append(diag.List{}, r.Findings.Sorted()...), Cases: []jsonCase{},
	}
	for _, c := range r.Cases {
		document.Cases = append(document.Cases, jsonCase{c, len(c.Failures) == 0})
	}
	return EncodeJSON(w, document)
}

// EncodeJSON prints one indented JSON document, leaving CEL's && and < readable.
func EncodeJSON(w io.Writer, document any) error {
	data, err := MarshalJSON(document, "")
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// MarshalJSON returns what EncodeJSON prints, with a prefix before each line but the first.
func MarshalJSON(document any, prefix string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent(prefix, "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return text.EscapeJSON(out.Bytes()), err
}
