// Package protobuf turns Protobuf's wire format into canonical JSON and back,
// following a plan that is compiled once for each message type.
package protobuf

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

//go:embed assumed/confluent assumed/google
var assumed embed.FS

// Compile builds the schema in the named file. source returns the text of that
// file and of those it imports, apart from Google's and Confluent's own.
func Compile(main string, source func(name string) ([]byte, error)) (*Schema, error) {
	s, err := compileText(main, source, false)
	if err == nil {
		return s, nil
	}
	// Confluent's registry checks neither options nor imports that no field needs.
	// Kafka Connect relies on that: it uses confluent/meta.proto without importing it.
	if s, laxErr := compileText(main, source, true); laxErr == nil {
		return s, nil
	}
	return nil, err
}

func compileText(main string, source func(name string) ([]byte, error), lax bool) (*Schema, error) {
	listsEntries := false
	resolver := withAssumed(func(name string) (protocompile.SearchResult, error) {
		text, err := source(name)
		if err != nil {
			return protocompile.SearchResult{}, err
		}
		file := serializedFile(text)
		if file == nil {
			file = expandedFile(name, text)
		}
		if name == main {
			listsEntries = file != nil
		}
		if file == nil && lax {
			file = parsedFile(name, text, true)
		}
		if file == nil {
			return protocompile.SearchResult{Source: bytes.NewReader(text)}, nil
		}
		if file.Name = &name; lax {
			keepWireOptions(file)
		}
		return withJSONNames(file), nil
	})
	if lax {
		resolver = protocompile.CompositeResolver{resolver, protocompile.ResolverFunc(emptyFile)}
	}
	s, err := link([]string{main}, resolver)
	if err == nil {
		s.listsEntries = listsEntries
	}
	return s, err
}

func emptyFile(name string) (protocompile.SearchResult, error) {
	return protocompile.SearchResult{Proto: &descriptorpb.FileDescriptorProto{Name: &name}}, nil
}

// CompileSet builds the schema in a descriptor set. The set's last file, which
// is the one that protoc was asked for, stands for the whole.
func CompileSet(data []byte) (*Schema, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(data, &set); err != nil || len(set.File) == 0 {
		return nil, errors.New("not a descriptor set; make one with protoc --include_imports --descriptor_set_out")
	}
	var names []string
	files := map[string]*descriptorpb.FileDescriptorProto{}
	for _, file := range set.File {
		names, files[file.GetName()] = append(names, file.GetName()), file
	}
	return link(names, withAssumed(func(name string) (protocompile.SearchResult, error) {
		if files[name] == nil {
			return protocompile.SearchResult{}, fmt.Errorf("%s is not in the set; make it with --include_imports", name)
		}
		return withJSONNames(files[name]), nil
	}))
}

func withAssumed(find protocompile.ResolverFunc) protocompile.Resolver {
	builtIn := &protocompile.SourceResolver{Accessor: openAssumed}
	return protocompile.WithStandardImports(protocompile.CompositeResolver{find, builtIn})
}

func link(names []string, resolver protocompile.Resolver) (*Schema, error) {
	compiler := protocompile.Compiler{Resolver: resolver}
	linked, err := compiler.Compile(context.Background(), names...)
	if err != nil {
		return nil, err
	}
	s := &Schema{main: linked[len(linked)-1], plans: map[string]*Plan{}}
	seen := map[string]bool{}
	for _, file := range linked {
		s.addFile(file, seen)
	}
	s.top = s.plansOf(s.main.Messages())
	return s, nil
}

func (s *Schema) addFile(file protoreflect.FileDescriptor, seen map[string]bool) {
	if seen[file.Path()] {
		return
	}
	seen[file.Path()] = true
	s.plansOf(file.Messages())
	for i := range file.Imports().Len() {
		s.addFile(file.Imports().Get(i).FileDescriptor, seen)
	}
}

func openAssumed(name string) (io.ReadCloser, error) { return assumed.Open("assumed/" + name) }
