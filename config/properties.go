package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/magiconair/properties"
)

// settings are the keys and values of a client file or of a JAAS entry. Keys are in lower case.
type settings map[string]string

// get returns the first of the keys that has a value.
func (s settings) get(keys ...string) string {
	for _, key := range keys {
		if value := s[key]; value != "" {
			return value
		}
	}
	return ""
}

func (s settings) secret(keys ...string) Secret { return Secret{Value: s.get(keys...)} }

// under returns the keys that start with prefix, without it.
func (s settings) under(prefix string) settings {
	found := settings{}
	for key, value := range s {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			found[rest] = value
		}
	}
	return found
}

// librdkafkaKey matches a line that only librdkafka understands.
const librdkafkaKey = `(?im)^(kcat\.|kafkacat\.|metadata\.broker\.list|sasl\.(mechanisms|username|password|oauthbearer\.(method|client\.(id|secret)))\s*=|` +
	`enable\.ssl\.|(schema\.registry\.)?ssl\.(ca|certificate|key)\.(location|pem))`

// parseSettings reads either dialect. They differ in that a backslash is an
// escape in Java, and an ordinary character in librdkafka.
func parseSettings(text string) (settings, error) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	text = strings.Join(lines, "\n") + "\n"
	if regexp.MustCompile(librdkafkaKey).MatchString(text) && !strings.Contains(text, "\nsasl.jaas.config") && !strings.HasPrefix(text, "sasl.jaas.config") {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	parsed, err := loader.LoadBytes([]byte(text))
	if err != nil {
		return nil, errors.New(`not a properties file: a line has no key, or a \u has no four hex digits after it`)
	}
	found := settings{}
	for _, key := range parsed.Keys() {
		value, _ := parsed.Get(key)
		key = strings.ToLower(key)
		if strings.ContainsRune(value, utf8.RuneError) && isConnectionKey(key) {
			return nil, fmt.Errorf("the value of %s is not UTF-8: save the file as UTF-8", key)
		}
		found[key] = strings.TrimSpace(value)
	}
	return found, nil
}

func isConnectionKey(key string) bool {
	return regexp.MustCompile(`^(bootstrap|metadata\.broker|security|sasl|ssl|schema\.registry|basic\.auth|bearer\.auth)\.`).MatchString(key)
}
