package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// dumpMembers are the members of a line. The first requiredMembers must be present.
var dumpMembers = [...]string{"dump", "topic", "partition", "offset", "timestamp", "key", "value", "headers",
	"cluster", "keySchemaSha256", "valueSchemaSha256"}

const requiredMembers = 8

// ParseDumped reads one line of a dump. It refuses whatever it could not
// reproduce exactly. The result does not point into line.
func ParseDumped(line []byte) (Dumped, error) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if !utf8.Valid(line) || !json.Valid(line) || line[0] != '{' {
		return Dumped{}, errors.New("not a JSON object in UTF-8: a dump is what -o dump writes")
	}
	object := gjson.ParseBytes(line)
	switch version := object.Get("dump"); {
	case !version.Exists():
		return Dumped{}, errors.New(`no "dump" member: write the input with -o dump`)
	case version.Raw != dumpVersion:
		return Dumped{}, fmt.Errorf("dump version %.20s is unknown: this ktrawl reads version %s", version.Raw, dumpVersion)
	}
	var d Dumped
	var seen [len(dumpMembers)]bool
	var err error
	object.ForEach(func(name, value gjson.Result) bool {
		if err = markMember(&seen, name.Str); err == nil {
			err = d.set(name.Str, value)
		}
		if err != nil {
			err = fmt.Errorf("%.40q: %w", name.Str, err)
		}
		return err == nil
	})
	for i := 0; err == nil && i < requiredMembers; i++ {
		if !seen[i] {
			err = fmt.Errorf("%q is missing", dumpMembers[i])
		}
	}
	if err != nil {
		return Dumped{}, err
	}
	return d, nil
}

func markMember(seen *[len(dumpMembers)]bool, name string) error {
	for i, member := range &dumpMembers {
		if member == name {
			if seen[i] {
				return errors.New("appears twice")
			}
			seen[i] = true
			return nil
		}
	}
	return errors.New("not a member of a dump line")
}

func (d *Dumped) set(member string, value gjson.Result) (err error) {
	switch member {
	case "cluster":
		d.Cluster, err = dumpString(value)
	case "topic":
		d.Topic, err = dumpString(value)
	case "partition":
		partition, parseErr := strconv.ParseUint(value.Raw, 10, 31)
		if d.Partition = int32(partition); parseErr != nil {
			err = errors.New("want a partition number")
		}
	case "offset":
		d.Offset, err = dumpInteger(value)
	case "timestamp":
		if d.Timestamp = NoTimestamp; value.Type != gjson.Null {
			d.Timestamp, err = dumpInteger(value)
		}
	case "key":
		d.Key, err = dumpBytes(value)
	case "value":
		d.Value, err = dumpBytes(value)
	case "headers":
		d.Headers, err = dumpHeaders(value)
	case "keySchemaSha256":
		d.KeySchema, err = dumpDigest(value)
	case "valueSchemaSha256":
		d.ValueSchema, err = dumpDigest(value)
	}
	return err
}

func dumpInteger(value gjson.Result) (int64, error) {
	n, err := strconv.ParseInt(value.Str, 10, 64)
	if err != nil {
		return 0, errors.New(`want an integer in quotes, such as "42"`)
	}
	return n, nil
}

func dumpDigest(value gjson.Result) (string, error) {
	if sum, err := hex.DecodeString(value.Str); err != nil || len(sum) != sha256.Size {
		return "", errors.New("want 64 hex digits")
	}
	return strings.ToLower(value.Str), nil
}

func dumpString(value gjson.Result) (string, error) {
	if value.Type != gjson.String {
		return "", errors.New("want a string")
	}
	if strings.Contains(value.Str, "\ufffd") && jsontext.HasLoneSurrogate([]byte(value.Raw)) {
		return "", errors.New("half of a surrogate pair has no UTF-8 form")
	}
	return value.Str, nil
}

func dumpBytes(value gjson.Result) ([]byte, error) {
	switch value.Type {
	case gjson.Null:
		return nil, nil
	case gjson.String:
		text, err := dumpString(value)
		return []byte(text), err
	}
	members := 0
	value.ForEach(func(_, _ gjson.Result) bool { members++; return true })
	encoded := value.Get("base64")
	if members != 1 || encoded.Type != gjson.String {
		return nil, errors.New(`want null, a string or {"base64":"..."}`)
	}
	return base64.StdEncoding.Strict().DecodeString(encoded.Str)
}

func dumpHeaders(list gjson.Result) (Headers, error) {
	errShape := errors.New("want a list of [name, value] pairs")
	if !list.IsArray() {
		return nil, errShape
	}
	var headers Headers
	for _, pair := range list.Array() {
		parts := pair.Array()
		if len(parts) != 2 || parts[0].Type == gjson.Null {
			return nil, errShape
		}
		name, nameErr := dumpBytes(parts[0])
		value, valueErr := dumpBytes(parts[1])
		if nameErr != nil {
			return nil, nameErr
		}
		if valueErr != nil {
			return nil, valueErr
		}
		headers = headers.Append(string(name), value)
	}
	return headers, nil
}
