package decode

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops/decode/avro"
	"github.com/ktrawl/ktrawl/kafkaops/decode/protobuf"
	"github.com/ktrawl/ktrawl/kafkaops/decode/registry"
)

// Formats lists the names that Options.KeyFormat and ValueFormat take.
var Formats = []string{"auto", "string", "json", "bytes", "msgpack", "int16", "int32", "int64", "float", "double", "uuid"}

// FormatFiles lists the extensions of the schema files that they take as well.
// A Protobuf file may be followed by #Message.
var FormatFiles = []string{"avsc", "proto", "desc", "pb", "binpb", "protoset"}

// FormatHelp describes the formats in one line.
func FormatHelp() string {
	return strings.Join(Formats, ", ") + ", FILE.avsc, FILE.proto[#Message] or FILE.desc[#Message]"
}

type formatKind uint8

const (
	formatAuto formatKind = iota
	formatString
	formatJSON
	formatBytes
	formatBuiltIn
	formatFile
)

// format is a parsed Options.KeyFormat or ValueFormat.
type format struct {
	kind    formatKind
	builtIn transcoder
	file    *codec
	message *protobuf.Plan // of file, when one is named
}

func parseFormat(text string) (format, error) {
	text = strings.TrimSpace(text)
	switch name := strings.ToLower(text); name {
	case "", "auto":
		return format{}, nil
	case "string":
		return format{kind: formatString}, nil
	case "json":
		return format{kind: formatJSON}, nil
	case "bytes":
		return format{kind: formatBytes}, nil
	case "msgpack":
		return format{kind: formatBuiltIn, builtIn: messagePack{}}, nil
	case "int16", "int32", "int64", "float", "double", "uuid":
		return format{kind: formatBuiltIn, builtIn: newPrimitive(name)}, nil
	case registry.Avro, registry.Protobuf:
		return format{}, fmt.Errorf("%s needs a schema: set --registry and leave the format out, or name a schema file", name)
	}
	path, message := text, ""
	if at := strings.LastIndexByte(text, '#'); at >= 0 && !isSchemaFile(text) {
		path, message = text[:at], text[at+1:]
	}
	if !isSchemaFile(path) {
		return format{}, fmt.Errorf("unknown format %q; use %s", text, FormatHelp())
	}
	return loadFormat(path, strings.TrimSpace(message))
}

func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func isSchemaFile(path string) bool { return slices.Contains(FormatFiles, extension(path)) }

func loadFormat(path, message string) (format, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return format{}, err
	}
	c := &codec{schema: Schema{Format: registry.Protobuf, Text: string(trimByteOrderMark(data))}}
	f := format{kind: formatFile, file: c}
	switch extension(path) {
	case "avsc":
		if c.schema.Format = registry.Avro; message != "" {
			return format{}, fmt.Errorf("%s: only a Protobuf file takes #Message", path)
		}
		c.avro, err = avro.Compile(c.schema.Text, nil)
	case "proto":
		c.protobuf, err = protobuf.Compile(filepath.Base(path), importsNear(path))
	default:
		c.schema.Text = ""
		c.protobuf, err = protobuf.CompileSet(data)
	}
	if err == nil && c.protobuf != nil {
		if f.message, err = c.protobuf.Message(message); message == "" {
			f.message = nil // a framed message's indexes decide
		}
	}
	if err != nil {
		return format{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// importsNear looks in the file's folder and then in those above it, since
// imports are usually written from the root of a source tree.
func importsNear(path string) func(name string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		folder, err := filepath.Abs(path)
		for err == nil && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
			if data, err := os.ReadFile(filepath.Join(folder, name)); !errors.Is(err, fs.ErrNotExist) {
				return data, err
			}
		}
		return nil, fmt.Errorf("%s is not in the file's folder or above it", name)
	}
}
