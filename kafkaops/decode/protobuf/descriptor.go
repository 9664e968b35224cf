package protobuf

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"github.com/bufbuild/protocompile/walk"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// serializedFile reads a descriptor in base64, which is how the Python client
// registers schemas, and how some registries hand them back.
func serializedFile(text []byte) *descriptorpb.FileDescriptorProto {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	file := &descriptorpb.FileDescriptorProto{}
	if err != nil || len(data) == 0 || proto.Unmarshal(data, file) != nil {
		return nil
	}
	return file
}

// expandedFile reads text that spells out its maps as messages with "option
// map_entry", as many registries write it and no compiler accepts it. It
// returns nil for any other text.
func expandedFile(name string, text []byte) *descriptorpb.FileDescriptorProto {
	const option = "map_entry"
	if !bytes.Contains(text, []byte(option)) {
		return nil
	}
	parsed := parsedFile(name, text, false)
	if parsed == nil {
		return nil
	}
	var file *descriptorpb.FileDescriptorProto
	_ = walk.DescriptorProtos(parsed, func(_ protoreflect.FullName, element proto.Message) error {
		if message, is := element.(*descriptorpb.DescriptorProto); is && message.Options != nil {
			options := message.Options
			options.UninterpretedOption = slices.DeleteFunc(options.UninterpretedOption, func(o *descriptorpb.UninterpretedOption) bool {
				found := o.Name[0].GetNamePart() == option
				if found {
					options.MapEntry, file = new(o.GetIdentifierValue() == "true"), parsed
				}
				return found
			})
		}
		return nil
	})
	return file
}

// parsedFile returns nil for text with a fault.
func parsedFile(name string, text []byte, validate bool) *descriptorpb.FileDescriptorProto {
	handler := reporter.NewHandler(nil)
	tree, err := parser.Parse(name, bytes.NewReader(text), handler)
	if err != nil {
		return nil
	}
	parsed, err := parser.ResultFromAST(tree, validate, handler)
	if err != nil {
		return nil
	}
	return parsed.FileDescriptorProto()
}

// keepWireOptions drops the options of a parsed file that have no bearing on its messages.
func keepWireOptions(file *descriptorpb.FileDescriptorProto) {
	needed := []string{"allow_alias", "default", "features", "json_name", "message_set_wire_format", "packed"}
	_ = protorange.Range(file.ProtoReflect(), func(path protopath.Values) error {
		last := path.Index(-1)
		if field := last.Step.FieldDescriptor(); field == nil || field.Name() != "uninterpreted_option" {
			return nil
		}
		options, kept := last.Value.List(), 0
		for i := range options.Len() {
			option, is := options.Get(i).Message().Interface().(*descriptorpb.UninterpretedOption)
			if is && len(option.Name) > 0 && !option.Name[0].GetIsExtension() && slices.Contains(needed, option.Name[0].GetNamePart()) {
				options.Set(kept, options.Get(i))
				kept++
			}
		}
		options.Truncate(kept)
		return nil
	})
}

// withJSONNames fills in the names that generated code leaves out of its
// descriptors, and that the linker insists on.
func withJSONNames(file *descriptorpb.FileDescriptorProto) protocompile.SearchResult {
	_ = walk.DescriptorProtos(file, func(_ protoreflect.FullName, element proto.Message) error {
		if field, is := element.(*descriptorpb.FieldDescriptorProto); is && field.JsonName == nil {
			words := strings.Split(field.GetName(), "_")
			for i, word := range words[1:] {
				words[i+1] = strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):]
			}
			field.JsonName = new(strings.Join(words, ""))
		}
		return nil
	})
	return protocompile.SearchResult{Proto: file}
}
