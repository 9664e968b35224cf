package kafkaops

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// Resend writes the stored bytes of messages that were read from this cluster,
// oldest first, whatever order they are given in.
func (c *Cluster) Resend(ctx context.Context, topic string, messages []*decode.Message) (*SendResult, error) {
	ordered := OldestFirst(messages)
	return c.Send(ctx, SendRequest{Topic: topic, CheckFirst: true, Records: func(yield func(Outgoing, error) bool) {
		for _, m := range ordered {
			if !yield(Outgoing{Record: m.Record, Replayed: true}, nil) {
				return
			}
		}
	}})
}

// Edited returns a message with its value replaced by an edit of what was
// shown, encoded with the original's own schema if it had one. It sends nothing.
func (c *Cluster) Edited(ctx context.Context, original *decode.Message, edit []byte) (*decode.Message, error) {
	if original.Redacted {
		return nil, errors.New("the message has masked fields, which an edit would overwrite with their masks")
	}
	decoder, err := decode.New(c.settings(original.Topic, Query{}).Decode, c.registry)
	if err != nil {
		return nil, err
	}
	edited := original.Record
	if edited.Value, err = c.encodeLike(ctx, original, bytes.TrimPrefix(edit, []byte("\ufeff"))); err != nil {
		return nil, err
	}
	view := decoder.NewView(ctx)
	view.Reset(&edited)
	return view.Keep(), nil
}

func (c *Cluster) encodeLike(ctx context.Context, original *decode.Message, edit []byte) ([]byte, error) {
	shown := original.DecodedValue
	if ref, framed := decode.Framing(&original.Record, false); framed {
		if c.registry == nil {
			return nil, fmt.Errorf("the value needs schema %v: set --registry", ref)
		}
		return c.registry.Reencode(ctx, original, edit)
	}
	switch stored, _ := compactJSON(bytes.TrimPrefix(original.Value, []byte("\ufeff"))); {
	case shown.Kind == decode.JSON && bytes.Equal(stored, shown.Data):
		return compactJSON(edit)
	case shown.Kind == decode.Null, shown.Kind == decode.Text && bytes.Equal(original.Value, shown.Data):
		if !bytes.HasSuffix(original.Value, []byte("\n")) { // editors end a file with one
			edit = bytes.TrimSuffix(bytes.TrimSuffix(edit, []byte("\n")), []byte("\r"))
		}
		if len(edit) == 0 && shown.Kind == decode.Null {
			return nil, nil
		}
		return append([]byte{}, edit...), nil
	}
	return nil, errors.New("only JSON, text and values with a registry schema can be edited")
}

func compactJSON(text []byte) ([]byte, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil {
		return nil, fmt.Errorf("not JSON: %w", err)
	}
	return compact.Bytes(), nil
}
