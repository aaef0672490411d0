package lint

import (
	"regexp"
	"strings"
)

// explain takes the parser's jargon out of a message.
func explain(message string) (plain string, isSyntax bool) {
	if strings.HasPrefix(message, "Syntax error: mismatched input '<EOF>'") {
		return "Syntax error: the expression ends too soon", true
	}
	message, _, _ = strings.Cut(message, " expecting {")
	message = strings.TrimSuffix(message, " expecting <EOF>")
	return strings.Replace(message, " (in container '')", "", 1), strings.HasPrefix(message, "Syntax error")
}

var (
	otherSubject    = regexp.MustCompile(`^undeclared reference to '(self|obj|this|resource|subject)'`)
	topLevelField   = regexp.MustCompile(`^undeclared reference to '(metadata|spec|status)'`)
	wordOperator    = regexp.MustCompile(`^Syntax error: \w+ input '(?i:and|or|not)'`)
	optionalOperand = regexp.MustCompile(`^found no matching overload for '[^']+' applied to '\((.*, )?optional_type`)
	plainText       = regexp.MustCompile(`^\p{Lu}[\pL\d ,]*\.?\s*$`)
)

// advice says how to fix the mistakes of those who come to CEL from other languages, or returns "".
func advice(message, source string) string {
	if field := topLevelField.FindStringSubmatch(message); field != nil {
		return "; write object." + field[1]
	}
	switch {
	case plainText.MatchString(source):
		return `; a fixed text needs CEL's quotes inside YAML's: "'` + strings.TrimSpace(source) + `'"`
	case otherSubject.MatchString(message):
		return "; the subject is called object"
	case strings.HasPrefix(message, "undeclared reference to 'now'"):
		return "; expressions have no clock, and stallAfter marks what takes too long"
	case strings.HasPrefix(message, "Syntax error: token recognition error at: '="):
		return "; compare with =="
	case wordOperator.MatchString(message):
		return "; write &&, || and !"
	case optionalOperand.MatchString(message):
		return "; .? gives an optional, so end the path with .orValue(DEFAULT)"
	}
	return ""
}
