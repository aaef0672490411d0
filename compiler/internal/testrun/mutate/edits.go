package mutate

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/check/syntax"
)

// An edit puts text in the place of a span.
type edit struct {
	span syntax.Span
	text string
}

// edits returns each way to get the node's own operator or literal wrong.
func edits(n *syntax.Node) []edit {
	switch n.Kind {
	case syntax.String:
		return []edit{{n.Span, otherString(n.Text())}}
	case syntax.Number:
		return []edit{{n.Span, nextNumber(n.Text())}}
	case syntax.Bool:
		return []edit{{n.Span, strconv.FormatBool(n.Text() != "true")}}
	case syntax.Unary:
		return []edit{{n.Operators[0], ""}}
	case syntax.Conditional:
		return []edit{negation(n.Operands[0])}
	case syntax.Method:
		return replacements(n.Name)
	case syntax.Binary, syntax.Logical:
		if n.Operators[0].Text() == "in" {
			return []edit{negation(n)}
		}
		return replacements(n.Operators...)
	default:
		return nil
	}
}

func negation(n *syntax.Node) edit {
	return edit{n.Span, "!(" + n.Text() + ")"}
}

func replacements(operators ...syntax.Span) []edit {
	var all []edit
	for _, operator := range operators {
		for _, text := range alternatives(operator.Text()) {
			all = append(all, edit{operator, text})
		}
	}
	return all
}

// alternatives returns the operator's opposite and, for an ordering, its neighbour across the boundary.
func alternatives(operator string) []string {
	switch operator {
	case "==":
		return []string{"!="}
	case "!=":
		return []string{"=="}
	case "<":
		return []string{"<=", ">="}
	case "<=":
		return []string{"<", ">"}
	case ">":
		return []string{">=", "<="}
	case ">=":
		return []string{">", "<"}
	case "&&":
		return []string{"||"}
	case "||":
		return []string{"&&"}
	case "+":
		return []string{"-"}
	case "-":
		return []string{"+"}
	case "*":
		return []string{"/"}
	case "/", "%":
		return []string{"*"}
	case "all", "exists_one", "existsOne":
		return []string{"exists"}
	case "exists":
		return []string{"all"}
	default:
		return nil
	}
}

// otherString adds a character that no Kubernetes name or enum value has.
func otherString(literal string) string {
	quote := literal[len(literal)-1:]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(strings.TrimLeft(literal, "rR"), triple) {
		quote = triple
	}
	return strings.TrimSuffix(literal, quote) + "~" + quote
}

// nextNumber adds one, and keeps the literal's type.
func nextNumber(literal string) string {
	literal = syntax.OneLine(literal)
	digits := strings.TrimRight(strings.ReplaceAll(literal, " ", ""), "uU")
	suffix := ""
	if strings.ContainsAny(literal, "uU") {
		suffix = "u"
	}
	base := 10
	if strings.Contains(digits, "0x") {
		base = 0
	}
	if n, ok := new(big.Int).SetString(digits, base); ok {
		return n.Add(n, big.NewInt(1)).String() + suffix
	}
	// The grammar leaves only doubles, which have compiled and so are in range.
	value, _ := strconv.ParseFloat(digits, 64)
	text := strconv.FormatFloat(value+1, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
