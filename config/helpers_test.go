package config

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

// environment has a profile file with the given text, and variables written as NAME=value.
func environment(t *testing.T, profiles string, variables ...string) Environment {
	t.Helper()
	values := map[string]string{"KTRAWL_CONFIG": filepath.Join(t.TempDir(), "new", "config.yaml")}
	if profiles != "" {
		values["KTRAWL_CONFIG"] = pki.File(t, profiles)
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	return Environment{Getenv: func(name string) string { return values[name] }}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// failsWith also checks that the error does not show the tests' secret.
func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got error %v, want one with %q and no secret", err, want)
	}
}

// firstLogin is what the connection would send a broker, or "" with no login.
func firstLogin(t *testing.T, conn *Connection) string {
	t.Helper()
	if conn.SASL == nil {
		return ""
	}
	_, message, err := conn.SASL.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer("\x00", "|", "\x01", "|").Replace(string(message))
}
