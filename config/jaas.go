package config

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// jaas is the one entry of sasl.jaas.config.
type jaas struct {
	module     string // the class, without its package
	options    settings
	extensions map[string]string // options called extension_NAME, whose case matters
}

// jaasToken matches as Java's StreamTokenizer does for Kafka: a comment, a
// string in either kind of quotes, a word, or one other character.
const jaasToken = `(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\s"'=;]+|\S`

// parseJAAS reads `Module required name="value" ...;`. Its errors quote
// nothing, since any part of a broken entry may be the password.
func parseJAAS(text string) (jaas, error) {
	entry := jaas{options: settings{}}
	var tokens []string
	for _, token := range regexp.MustCompile(jaasToken).FindAllString(text, -1) {
		if !strings.HasPrefix(token, "//") && !strings.HasPrefix(token, "/*") {
			tokens = append(tokens, token)
		}
	}
	if len(tokens) == 0 {
		return entry, nil
	}
	if tokens[len(tokens)-1] != ";" {
		return entry, errors.New(`sasl.jaas.config must end with ; and each line that it goes on from with \`)
	}
	malformed := errors.New(`sasl.jaas.config must be one entry of the form Module required name="value" ...; ` +
		`a quote inside a value is written \\"`)
	if len(tokens)%3 != 0 || !regexp.MustCompile(`(?i)^(required|requisite|sufficient|optional)$`).MatchString(tokens[1]) {
		return entry, malformed
	}
	entry.module = tokens[0][strings.LastIndex(tokens[0], ".")+1:]
	for rest := tokens[2 : len(tokens)-1]; len(rest) > 0; rest = rest[3:] {
		name, ok := jaasText(rest[0])
		value, valueOK := jaasText(rest[2])
		if !ok || !valueOK || rest[1] != "=" {
			return entry, malformed
		}
		if extension, ok := strings.CutPrefix(name, "extension_"); ok {
			entry.extensions = union(entry.extensions, map[string]string{extension: value})
		}
		entry.options[strings.ToLower(name)] = value
	}
	return entry, nil
}

// jaasText returns the text of a word or a quoted string.
func jaasText(token string) (string, bool) {
	if !strings.ContainsAny(token[:1], `"'=;`) {
		return token, true
	}
	if len(token) == 1 {
		return "", false
	}
	escape := regexp.MustCompile(`(?s)\\([0-3][0-7]{2}|[0-7]{1,2}|.)`)
	return escape.ReplaceAllStringFunc(token[1:len(token)-1], func(sequence string) string {
		if code, err := strconv.ParseUint(sequence[1:], 8, 8); err == nil {
			return string(rune(code))
		}
		if i := strings.Index("abfnrtv", sequence[1:]); i >= 0 {
			return "\a\b\f\n\r\t\v"[i : i+1]
		}
		return sequence[1:]
	}), true
}
