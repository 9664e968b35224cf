package filter

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// compiler turns the syntax tree of an expression into predicates. It keeps
// the first mistake, and what it builds after one is thrown away.
type compiler struct {
	text  string
	now   time.Time
	first *SyntaxError
	times []writtenTime
}

// writtenTime is a string of the expression that was read as a time.
type writtenTime struct {
	token  lexer.Token
	moment time.Time
}

func (s Spec) compiler() *compiler {
	return &compiler{text: s.Where, now: cmp.Or(s.Now, time.Now())}
}

// compile returns the conditions that the expression joins with "and".
func (c *compiler) compile() ([]condition, error) {
	if strings.TrimFunc(c.text, isSpace) == "" {
		return nil, nil
	}
	tree, err := parseWhere(c.text)
	if err != nil {
		return nil, err
	}
	var conditions []condition
	if len(tree.Options) == 1 {
		conditions = c.conditions(tree.Options[0])
	} else {
		conditions = []condition{{c.anyOf(tree), strings.TrimSpace(c.text)}}
	}
	if c.first != nil {
		return nil, c.first
	}
	return conditions, nil
}

// TimelessWhere is Where with each time written in full, so that it means the same later and in any zone.
func (s Spec) TimelessWhere() string {
	c, text := s.compiler(), s.Where
	if _, err := c.compile(); err != nil {
		return text
	}
	slices.SortFunc(c.times, func(a, b writtenTime) int { return cmp.Compare(b.token.Pos.Offset, a.token.Pos.Offset) })
	for _, written := range c.times {
		from, instant := written.token.Pos.Offset, written.moment.Truncate(time.Millisecond).UTC().Format(time.RFC3339Nano)
		text = text[:from] + Quote(instant) + text[from+len(written.token.Value):]
	}
	return text
}

func (c *compiler) fail(offset int, format string, args ...any) {
	if c.first == nil {
		c.first = mistake(c.text, offset, format, args...)
	}
}

func (c *compiler) anyOf(tree *orSyntax) predicate {
	var options []predicate
	for _, option := range tree.Options {
		options = append(options, allOf(cheapestFirst(predicates(c.conditions(option)))))
	}
	return anyOf(cheapestFirst(options))
}

func (c *compiler) conditions(tree andSyntax) (all []condition) {
	for _, part := range tree.Parts {
		var test predicate
		if part.Group != nil {
			test = c.anyOf(part.Group)
		} else {
			test = c.test(part.Test)
		}
		test = negatedIf(len(part.Nots)%2 == 1, test)
		all = append(all, condition{test, strings.TrimSpace(c.text[part.Pos.Offset:part.EndPos.Offset])})
	}
	return all
}

func negatedIf(negated bool, test predicate) predicate {
	if negated {
		return negation{test}
	}
	return test
}

func (c *compiler) test(tree *testSyntax) predicate {
	left, operator := c.operand(tree.Left), tree.Operator.Value
	hasOperand := left.source != fromConstants || tree.Right != nil && c.operand(tree.Right.Token).source != fromConstants
	switch {
	case !hasOperand:
		c.fail(tree.Left.Pos.Offset, "a condition needs an operand, such as key, type or $.field")
	case operator == "":
		return &existence{left}
	case tree.IsList && operator != "in":
		c.fail(tree.Operator.Pos.Offset, `a list needs the operator "in"`)
	case left.isNumeric() && (operator == "=~" || operator == "contains"):
		c.fail(tree.Operator.Pos.Offset, "%s is a number: compare it with == != < <= > >= or in", tree.Left.Value)
	case tree.IsList:
		return negatedIf(tree.Negated, &comparison{left: left, right: c.list(tree.List, left)})
	case operator == "=~":
		return negatedIf(tree.Negated, &patternMatch{left, c.pattern(tree.Right.Token)})
	default:
		return negatedIf(tree.Negated != (operator == "!="), c.comparison(tree, left))
	}
	return allOf{}
}

func (c *compiler) comparison(tree *testSyntax, left operand) predicate {
	right := c.operandFacing(tree.Right.Token, left)
	left = c.operandFacing(tree.Left, right)
	if tree.Operator.Value == "in" {
		if right.source == fromConstants || right.isNumeric() {
			c.fail(tree.Right.Token.Pos.Offset, "expected %s", expectedAfter("in"))
		}
		return &comparison{left: right, right: left, relation: containing}
	}
	relations := map[string]relation{"<": lessThan, "<=": atMost, ">": greaterThan, ">=": atLeast, "contains": containing}
	return &comparison{left: left, right: right, relation: relations[tree.Operator.Value]}
}

func (c *compiler) list(terms []termSyntax, facing operand) (list operand) {
	for _, term := range terms {
		element := c.operandFacing(term.Token, facing)
		if element.source != fromConstants {
			c.fail(term.Token.Pos.Offset, "a list holds only strings, numbers, true, false and null")
		}
		list.constants = append(list.constants, element.constants...)
	}
	return list
}

func (c *compiler) pattern(token lexer.Token) *regexp.Regexp {
	if !isQuote(rune(token.Value[0])) {
		c.fail(token.Pos.Offset, "expected a regular expression in quotes")
		return nil
	}
	// In a pattern \b is a word boundary, not a backspace.
	pattern, err := regexp.Compile(unquote(strings.NewReplacer(`\\`, `\\`, `\b`, `\\b`).Replace(token.Value)))
	if err != nil {
		c.fail(token.Pos.Offset, "bad regular expression: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return pattern
}

func unquote(quoted string) string {
	return string(appendUnescaped(nil, []byte(quoted[1:len(quoted)-1])))
}

// operandFacing reads a string as a time or a size where the other side is one.
func (c *compiler) operandFacing(token lexer.Token, other operand) operand {
	o := c.operand(token)
	if !other.isNumeric() || len(o.constants) == 0 || o.constants[0].isNumber() || o.constants[0].kind == kindNull {
		return o
	}
	switch text := string(o.constants[0].text); other.source {
	case fromTimestamp:
		moment, err := units.ParseTime(text, c.now)
		o.constants[0], c.times = c.integer(token, moment.UnixMilli(), err), append(c.times, writtenTime{token, moment})
	case fromSize:
		size, err := units.ParseSize(text)
		o.constants[0] = c.integer(token, size, err)
	default: // an offset is printed in quotes, so it gets pasted in them
		if o.constants[0], _ = bareLiteral(text); !o.constants[0].isNumber() {
			c.fail(token.Pos.Offset, "expected a number")
		}
	}
	return o
}

func (c *compiler) integer(token lexer.Token, n int64, err error) value {
	if err != nil {
		c.fail(token.Pos.Offset, "%s", err)
	}
	return integerValue(n)
}

func (c *compiler) operand(token lexer.Token) operand {
	text, lower := token.Value, strings.ToLower(token.Value)
	if literal, ok := bareLiteral(lower); ok {
		return operand{constants: []value{literal}}
	}
	named := map[string]source{"key": fromKey, "type": fromType, "partition": fromPartition, "offset": fromOffset, "timestamp": fromTimestamp, "size": fromSize}
	switch {
	case named[lower] != fromConstants:
		return operand{source: named[lower]}
	case isQuote(rune(text[0])):
		return textConstants(unquote(text))
	case text[0] == '$':
		path, err := jsonpath.Compile(text)
		if err != nil {
			bad := pointAt("", err)
			c.fail(token.Pos.Offset+bad.Offset, "%s", bad.Reason)
			return operand{}
		}
		return operand{source: fromPath, path: path}
	case lower == "header" || strings.HasPrefix(lower, "header.") || strings.HasPrefix(lower, "header["):
		return operand{source: fromHeader, header: c.headerName(token)}
	}
	c.fail(token.Pos.Offset, "unknown word %s: %s", text, hintFor(text))
	return operand{}
}

func hintFor(word string) string {
	hint := "write text in quotes, as " + Quote(strings.Trim(word, "“”‘’"))
	path := "$." + strings.TrimPrefix(strings.TrimLeft(word, "."), "value.") // $ is the value
	if _, err := jsonpath.Compile(path); err == nil {
		hint += ", and a field as " + path
	}
	return hint
}

func (c *compiler) headerName(token lexer.Token) string {
	rest := token.Value[len("header"):]
	if name, dotted := strings.CutPrefix(rest, "."); dotted && name != "" {
		return name
	}
	quoted := strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(rest, "["), "]"))
	if quoted == "" || !isQuote(rune(quoted[0])) || quotedLength(quoted) != len(quoted) {
		c.fail(token.Pos.Offset, `expected a header's name, as in header.retry or header["trace id"]`)
		return ""
	}
	return unquote(quoted)
}
