package lint

import (
	"github.com/inflightops/inflightops/compiler/internal/check/syntax"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// foldedComments reports CEL comments that swallow later lines because YAML folds them into one.
// What is left often compiles, so nothing else would reveal the lost clause.
func (c *findings) foldedComments(field string) {
	for _, comment := range syntax.Comments(c.document.String(field)) {
		first, last := c.document.PositionIn(field, comment.First), c.document.PositionIn(field, comment.Last)
		if first.Line != last.Line {
			c.add(field, diag.Errorf(first, diag.InvalidExpression,
				"YAML joins these lines, so the comment runs on to line %d; write the expression under |", last.Line))
		}
	}
}
