package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

type format string

const (
	formatTable format = "table"
	formatWide  format = "wide"
	formatJSON  format = "json"
	formatYAML  format = "yaml"
)

func formats() []format {
	return []format{formatTable, formatWide, formatJSON, formatYAML}
}

// output is where a command prints, and in what form.
type output struct {
	stdout, stderr screen.Screen
	format         format
	now            func() time.Time
	// nodesOmitted is set once the operations come from a tenant's records.
	nodesOmitted bool
}

func (o *options) outputOf(cmd *cobra.Command) *output {
	detect := func(w io.Writer) screen.Screen {
		s := screen.Detect(w)
		s.Color = (s.Color || o.color) && !o.noColor
		return s
	}
	return &output{stdout: detect(cmd.OutOrStdout()), stderr: detect(cmd.ErrOrStderr()), format: o.format, now: time.Now}
}

func (out *output) view(on screen.Screen) view.View {
	return view.View{Now: out.now(), Width: on.Width(), Wide: out.format == formatWide, NodesOmitted: out.nodesOmitted}
}

func (out *output) forMachines() bool {
	return out.format == formatJSON || out.format == formatYAML
}

// print writes document for a machine, or else what draw returns.
func (out *output) print(document any, draw func(view.View) []screen.Text) error {
	if out.forMachines() {
		return out.encode(document, "  ")
	}
	return out.stdout.Print(draw(out.view(out.stdout))...)
}

// note writes to stderr. Failing to is no reason to withhold the answer.
func (out *output) note(lines ...screen.Text) {
	_ = out.stderr.Print(lines...)
}

func (out *output) encode(document any, indent string) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	data := text.EscapeJSON(buffer.Bytes())
	if out.format == formatYAML {
		var err error
		if data, err = yaml.JSONToYAML(data); err != nil {
			return err
		}
		// The YAML encoder writes these as they are, in scalars that have no escapes.
		data = bytes.Map(func(r rune) rune {
			if unicode.Is(unicode.Bidi_Control, r) {
				return utf8.RuneError
			}
			return r
		}, data)
	}
	_, err := out.stdout.Out.Write(data)
	return err
}
