package filter

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	tokenSymbol   lexer.TokenType = iota + 1 // and, or, not, brackets and commas
	tokenOperator                            // what stands between two operands
	tokenTerm                                // an operand or a literal
)

const (
	maxExpression = 256 << 10
	maxNesting    = 100
)

// tokenizer is written by hand because a JSONPath nests brackets and quotes,
// which no regular expression can follow.
type tokenizer struct{}

func (tokenizer) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Symbol": tokenSymbol, "Operator": tokenOperator, "Term": tokenTerm}
}

func (tokenizer) Lex(_ string, input io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(input)
	return &tokenStream{text: string(text)}, err
}

type tokenStream struct {
	text      string
	at, depth int
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

func (s *tokenStream) Next() (lexer.Token, error) {
	rest := strings.TrimLeftFunc(s.text[s.at:], isSpace)
	s.at = len(s.text) - len(rest)
	token := lexer.Token{Type: lexer.EOF, Pos: lexer.Position{Offset: s.at}}
	if rest == "" {
		return token, nil
	}
	size := symbolLength(rest)
	if size == 0 {
		var unclosed bool
		if size, unclosed = termLength(rest); unclosed {
			return token, mistake(s.text, s.at+size, "this %c is never closed", rest[size])
		}
	}
	token.Type, token.Value = classify(rest[:size])
	switch token.Value {
	case "(":
		if s.depth++; s.depth > maxNesting {
			return token, mistake(s.text, s.at, "parentheses can nest at most %d deep", maxNesting)
		}
	case ")":
		s.depth--
	}
	s.at += size
	return token, nil
}

const symbolCharacters = "()[],=!<>&|"

func symbolLength(text string) int {
	switch text[:min(2, len(text))] {
	case "==", "!=", "<=", ">=", "=~", "&&", "||":
		return 2
	}
	if strings.IndexByte(symbolCharacters, text[0]) >= 0 {
		return 1
	}
	return 0
}

// termLength measures a string, a word or a path. If a quote or a bracket is
// left open, it gives the position of that instead.
func termLength(text string) (size int, unclosed bool) {
	takesBrackets := text[0] == '$' || strings.HasPrefix(strings.ToLower(text[:min(7, len(text))]), "header[")
	var open []int
	for size < len(text) {
		r, width := utf8.DecodeRuneInString(text[size:])
		switch {
		case isQuote(r):
			if size > 0 && len(open) == 0 {
				return size, false
			}
			if width = quotedLength(text[size:]); width == 0 {
				return size, true
			} else if size == 0 {
				return width, false
			}
		case r == '[' && takesBrackets:
			open = append(open, size)
		case r == ']' && len(open) > 0:
			open = open[:len(open)-1]
		case len(open) == 0 && (isSpace(r) || strings.ContainsRune(symbolCharacters, r)):
			return size, false
		}
		size += width
	}
	if len(open) > 0 {
		return open[0], true
	}
	return size, false
}

func isQuote(r rune) bool { return r == '"' || r == '\'' }

// quotedLength is 0 for a string that never ends.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 0
}

// classify also gives each operator one spelling.
func classify(text string) (lexer.TokenType, string) {
	switch word := strings.ToLower(text); word {
	case "and", "&&":
		return tokenSymbol, "and"
	case "or", "||":
		return tokenSymbol, "or"
	case "not", "!":
		return tokenSymbol, "not"
	case "(", ")", "[", "]", ",", "&", "|":
		return tokenSymbol, word
	case "=":
		return tokenOperator, "=="
	case "==", "!=", "<", "<=", ">", ">=", "=~", "contains", "in":
		return tokenOperator, word
	}
	return tokenTerm, text
}
