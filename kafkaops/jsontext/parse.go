package jsontext

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// FieldError is a fault at some place inside a value.
type FieldError struct {
	Path string // from the root, without the $
	Err  error
}

func (e *FieldError) Error() string {
	const maxPath = 200
	return fmt.Sprintf("$%.*s: %v", maxPath, e.Path, e.Err)
}

func (e *FieldError) Unwrap() error { return e.Err }

// InField says that err happened inside the named member.
func InField(name string, err error) error { return within("."+name, err) }

// InElement says that err happened inside an array's element.
func InElement(index int, err error) error { return within("["+strconv.Itoa(index)+"]", err) }

func within(step string, err error) error {
	if inner, ok := errors.AsType[*FieldError](err); ok {
		return &FieldError{step + inner.Path, inner.Err}
	}
	return &FieldError{step, err}
}

// Mismatch says what was wanted in place of a value.
func Mismatch(want string, json []byte) error {
	const shown = 60
	if len(json) > shown {
		return fmt.Errorf("want %s, got %s…", want, strings.ToValidUTF8(string(json[:shown]), ""))
	}
	return fmt.Errorf("want %s, got %s", want, json)
}

// ParseBool reads true or false.
func ParseBool(json []byte) (bool, error) {
	if string(json) != "true" && string(json) != "false" {
		return false, Mismatch("true or false", json)
	}
	return json[0] == 't', nil
}

// ParseInt reads a whole number that fits in so many bits.
func ParseInt(json []byte, bits int) (int64, error) {
	value, err := strconv.ParseInt(wholeDigits(json), 10, bits)
	if err != nil {
		return 0, Mismatch(fmt.Sprintf("a %d-bit integer", bits), json)
	}
	return value, nil
}

// ParseUint reads a whole number, not negative, that fits in so many bits.
func ParseUint(json []byte, bits int) (uint64, error) {
	value, err := strconv.ParseUint(wholeDigits(json), 10, bits)
	if err != nil {
		return 0, Mismatch(fmt.Sprintf("an unsigned %d-bit integer", bits), json)
	}
	return value, nil
}

// wholeDigits respells 1.0 and 1e3, which other programs write for integers.
func wholeDigits(json []byte) string {
	if digitsEnd(json, 1) < len(json) {
		if number, err := ParseDecimal(json); err == nil {
			if whole, exact := number.Rescale(0); exact {
				return whole.Unscaled.String()
			}
		}
	}
	return string(json)
}

// ParseFloat reads what AppendFloat writes.
func ParseFloat(json []byte, bits int) (float64, error) {
	switch string(json) {
	case `"NaN"`:
		return math.NaN(), nil
	case `"Infinity"`:
		return math.Inf(1), nil
	case `"-Infinity"`:
		return math.Inf(-1), nil
	}
	value, err := strconv.ParseFloat(string(json), bits)
	if err != nil {
		return 0, Mismatch(fmt.Sprintf("a %d-bit floating-point number", bits), json)
	}
	return value, nil
}

// ParseString reads a string.
func ParseString(json []byte) (string, error) {
	text, ok := Text(json)
	if !ok {
		return "", Mismatch("a string", json)
	}
	return text, nil
}

// ParseBase64 reads what AppendBase64 writes.
func ParseBase64(json []byte) ([]byte, error) {
	text, ok := Text(json)
	data, err := base64.StdEncoding.DecodeString(text)
	if !ok || err != nil {
		return nil, Mismatch("bytes in base64", json)
	}
	return data, nil
}

// ParseUUID reads the five groups of hexadecimal digits in a UUID.
func ParseUUID(text string) ([]byte, bool) {
	id, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	return id, err == nil && len(id) == 16 && len(text) == 36
}
