package syntax

import (
	"fmt"
	"strings"

	"github.com/antlr4-go/antlr/v4"
	"github.com/google/cel-go/parser/gen"
)

// Parse reads an expression with CEL's own grammar. It sets no limit on size
// or nesting, so it is for expressions that have already compiled.
func Parse(source string) (*Node, error) {
	listener := &errorListener{}
	lexer := gen.NewCELLexer(antlr.NewInputStream(source))
	lexer.RemoveErrorListeners()
	lexer.AddErrorListener(listener)
	parser := gen.NewCELParser(antlr.NewCommonTokenStream(lexer, antlr.TokenDefaultChannel))
	parser.RemoveErrorListeners()
	parser.AddErrorListener(listener)

	tree := parser.Start_()
	if listener.err != nil {
		return nil, listener.err
	}
	b := builder{source: source}
	for offset := range source {
		b.offsets = append(b.offsets, offset)
	}
	b.offsets = append(b.offsets, len(source))
	return b.node(tree.GetE()), nil
}

// OneLine returns source without its comments, and with each run of white space between tokens made one space.
func OneLine(source string) string {
	lexer := gen.NewCELLexer(antlr.NewInputStream(source))
	lexer.RemoveErrorListeners()
	var line strings.Builder
	gap := false
	for _, token := range lexer.GetAllTokens() {
		if token.GetChannel() != antlr.TokenDefaultChannel {
			gap = line.Len() > 0
			continue
		}
		if gap {
			line.WriteByte(' ')
		}
		line.WriteString(token.GetText())
		gap = false
	}
	return line.String()
}

type errorListener struct {
	antlr.DefaultErrorListener
	err error
}

func (l *errorListener) SyntaxError(_ antlr.Recognizer, _ any, line, column int, message string, _ antlr.RecognitionException) {
	if l.err == nil {
		l.err = fmt.Errorf("%d:%d: %s", line, column+1, message)
	}
}

type builder struct {
	source string
	// offsets turns the lexer's code point indexes into byte offsets.
	offsets []int
}

func (b builder) span(first, last antlr.Token) Span {
	return Span{source: b.source, start: b.offsets[first.GetStart()], end: b.offsets[last.GetStop()+1]}
}

func (b builder) node(tree antlr.ParserRuleContext) *Node {
	n := &Node{Span: b.span(tree.GetStart(), tree.GetStop())}
	var operators []antlr.Token
	switch tree := tree.(type) {
	case *gen.IdentContext:
		n.Kind = Ident
	case *gen.StringContext:
		n.Kind = String
	case *gen.IntContext, *gen.UintContext, *gen.DoubleContext:
		n.Kind = Number
	case *gen.BoolTrueContext, *gen.BoolFalseContext:
		n.Kind = Bool
	case *gen.NullContext, *gen.BytesContext:
		n.Kind = OtherLiteral
	case *gen.NestedContext:
		n.Kind = Group
	case *gen.IndexContext:
		n.Kind = Index
	case *gen.CreateListContext, *gen.CreateStructContext, *gen.CreateMessageContext:
		n.Kind = Aggregate
	case *gen.SelectContext:
		n.Kind, n.Name = Select, b.span(tree.GetId().GetStart(), tree.GetId().GetStop())
	case *gen.GlobalCallContext:
		n.Kind, n.Name = Function, b.span(tree.GetId(), tree.GetId())
	case *gen.MemberCallContext:
		n.Kind, n.Name = Method, b.span(tree.GetId(), tree.GetId())
	case *gen.LogicalNotContext:
		n.Kind, operators = Unary, tree.GetOps()
	case *gen.NegateContext:
		n.Kind, operators = Unary, tree.GetOps()
	default:
		// The grammar has a level for each precedence, which an operand passes through alone.
		if tree.GetChildCount() == 1 {
			return b.operands(tree)[0]
		}
		n.Kind, operators = infix(tree)
	}
	for _, operator := range operators {
		n.Operators = append(n.Operators, b.span(operator, operator))
	}
	n.Operands = b.operands(tree)
	for _, operand := range n.Operands {
		operand.Parent = n
	}
	return n
}

// infix reads the grammar's rules that put operators between operands.
func infix(tree antlr.ParserRuleContext) (Kind, []antlr.Token) {
	var operators []antlr.Token
	for _, child := range tree.GetChildren() {
		if terminal, ok := child.(antlr.TerminalNode); ok {
			operators = append(operators, terminal.GetSymbol())
		}
	}
	switch tree.(type) {
	case *gen.ExprContext:
		return Conditional, operators
	case *gen.ConditionalAndContext, *gen.ConditionalOrContext:
		return Logical, operators
	default:
		return Binary, operators
	}
}

// operands returns the expressions directly below tree, looking through the rules that only list them.
func (b builder) operands(tree antlr.Tree) []*Node {
	var nodes []*Node
	for _, child := range tree.GetChildren() {
		switch child := child.(type) {
		case gen.IEscapeIdentContext, gen.IOptFieldContext:
		case gen.IExprListContext, gen.IListInitContext, gen.IMapInitializerListContext,
			gen.IFieldInitializerListContext, gen.IOptExprContext:
			nodes = append(nodes, b.operands(child)...)
		case antlr.ParserRuleContext:
			nodes = append(nodes, b.node(child))
		}
	}
	return nodes
}
