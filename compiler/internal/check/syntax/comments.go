package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/antlr4-go/antlr/v4"
	"github.com/google/cel-go/parser/gen"
)

// Comment holds the offsets, in characters, of a comment's first and last visible ones.
type Comment struct{ First, Last int }

// Comments returns the comments in source, which need not parse.
func Comments(source string) []Comment {
	if !strings.Contains(source, "//") {
		return nil
	}
	lexer := gen.NewCELLexer(antlr.NewInputStream(source))
	lexer.RemoveErrorListeners()
	var comments []Comment
	for _, token := range lexer.GetAllTokens() {
		if token.GetTokenType() == gen.CELLexerCOMMENT {
			length := utf8.RuneCountInString(strings.TrimRightFunc(token.GetText(), unicode.IsSpace))
			comments = append(comments, Comment{token.GetStart(), token.GetStart() + length - 1})
		}
	}
	return comments
}
