package eval

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/internal/text"
)

// WriteText prints a line for each result, in CEL's own notation. A lone result goes without its subject's name.
func WriteText(w io.Writer, results []Result) error {
	var out strings.Builder
	for _, result := range results {
		line := ""
		if len(results) > 1 {
			line = fmt.Sprintf("%s %s: ", result.Subject.Kind, strings.TrimPrefix(result.Subject.Namespace+"/"+result.Subject.Name, "/"))
		}
		switch {
		case result.Err != nil:
			line += "unknown: " + result.Err.Error()
		case result.Placed != nil:
			line += "nodes [" + strings.Join(result.Placed.Nodes, ", ") + "]"
			if cause := result.Placed.Cause; cause != "" {
				line += "; " + cause
			}
		default:
			line += types.Format(result.Value)
		}
		out.WriteString(text.Printable(line) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

type jsonResult struct {
	Kind      string   `json:"kind,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
	Name      string   `json:"name,omitempty"`
	Value     any      `json:"value"`
	Nodes     []string `json:"nodes,omitzero"`
	Cause     string   `json:"cause,omitempty"`
	Error     string   `json:"error,omitempty"`
}

// WriteJSON prints the results as one document.
func WriteJSON(w io.Writer, results []Result) error {
	entries := make([]jsonResult, len(results))
	for i, result := range results {
		entries[i] = jsonResult{Kind: result.Subject.Kind, Namespace: result.Subject.Namespace, Name: result.Subject.Name}
		if result.Err != nil {
			entries[i].Error = result.Err.Error()
		} else {
			entries[i].Value = plain(result.Value)
		}
		if placed := result.Placed; placed != nil {
			entries[i].Nodes, entries[i].Cause = placed.Nodes, placed.Cause
		}
	}
	return report.EncodeJSON(w, map[string][]jsonResult{"results": entries})
}

// plain returns a value as JSON can hold it. An empty optional is null, and what JSON has no type for is a string.
func plain(value ref.Val) any {
	switch value := value.(type) {
	case types.Null:
		return nil
	case types.Bool, types.Int, types.Uint, types.String, types.Bytes:
		return value.Value()
	case types.Double:
		if number := float64(value); !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number
		}
	case types.Timestamp:
		return value.Format(time.RFC3339Nano)
	case *types.Optional:
		if !value.HasValue() {
			return nil
		}
		return plain(value.GetValue())
	case traits.Mapper:
		entries := map[string]any{}
		for keys := value.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			entries[fmt.Sprint(key.Value())] = plain(value.Get(key))
		}
		return entries
	case traits.Lister:
		items := []any{}
		for all := value.Iterator(); all.HasNext() == types.True; {
			items = append(items, plain(all.Next()))
		}
		return items
	}
	return fmt.Sprint(value.Value())
}
