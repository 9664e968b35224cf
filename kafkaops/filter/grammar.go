package filter

import (
	"errors"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

type orSyntax struct {
	Options []andSyntax `parser:"@@ ('or' @@)*"`
}

type andSyntax struct {
	Parts []conditionSyntax `parser:"@@ ('and' @@)*"`
}

type conditionSyntax struct {
	Pos, EndPos lexer.Position

	Nots  []string    `parser:"@'not'*"`
	Group *orSyntax   `parser:"( '(' @@ ')'"`
	Test  *testSyntax `parser:"| @@ )"`
}

type testSyntax struct {
	Left     lexer.Token  `parser:"@Term"`
	Negated  bool         `parser:"( @'not'?"`
	Operator lexer.Token  `parser:"  @Operator"`
	IsList   bool         `parser:"  ( @'['"`
	List     []termSyntax `parser:"    @@ (',' @@)* ']'"`
	Right    *termSyntax  `parser:"  | @@ ) )?"`
}

type termSyntax struct {
	Token lexer.Token `parser:"@Term"`
}

// parseWhere builds its parser on each call: that takes well under a
// millisecond, and commands without an expression never pay it.
func parseWhere(text string) (*orSyntax, error) {
	if len(text) > maxExpression {
		return nil, mistake(text, maxExpression, "an expression can be at most %d KiB", maxExpression>>10)
	}
	parser, err := participle.Build[orSyntax](participle.Lexer(tokenizer{}), participle.UseLookahead(0))
	if err != nil {
		return nil, err
	}
	tree, err := parser.ParseString("", text)
	if own, ok := errors.AsType[*SyntaxError](err); ok {
		return nil, own
	}
	if stuck, ok := errors.AsType[participle.Error](err); ok {
		offset := stuck.Position().Offset
		return nil, mistake(text, offset, "expected %s", expectedAfter(text[:offset]))
	}
	return tree, err
}

// expectedAfter says in the user's words what may follow the start of an expression.
func expectedAfter(start string) string {
	stream := tokenStream{text: start}
	var beforeLast, last lexer.Token
	inList := false
	for token, err := stream.Next(); err == nil && !token.EOF(); token, err = stream.Next() {
		beforeLast, last = last, token
		inList = token.Value == "[" || inList && token.Value != "]"
	}
	switch {
	case last.Value == "in":
		return `a list, as in ["a", "b"]`
	case last.Type == tokenOperator || last.Value == "[" || last.Value == ",":
		return `a value, such as "text", 42 or true`
	case inList:
		return "a comma or ]"
	case last.Value == "not" && beforeLast.Type == tokenTerm:
		return "in or contains"
	case last.Type != tokenTerm && last.Value != ")" && last.Value != "]":
		return `a condition, such as type == "alert" or $.total > 100`
	case last.Type == tokenTerm && beforeLast.Type != tokenOperator:
		return "an operator: " + strings.Join(OperatorWords(), " ")
	case stream.depth > 0:
		return `"and", "or" or )`
	}
	return `"and", "or" or the end`
}
