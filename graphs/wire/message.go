// Package wire reads and writes the protobuf messages of an ONNX model. It works on the
// encoded bytes, so a model's weights are never copied just to look at its graph.
package wire

import (
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Number identifies a field within its message.
type Number = protowire.Number

// Message is an encoded protobuf message.
type Message []byte

// Integer appends an integer field.
func (m *Message) Integer(field Number, number int) {
	*m = protowire.AppendVarint(protowire.AppendTag(*m, field, protowire.VarintType), uint64(number))
}

// Float appends a float field.
func (m *Message) Float(field Number, number float32) {
	*m = protowire.AppendFixed32(protowire.AppendTag(*m, field, protowire.Fixed32Type), math.Float32bits(number))
}

// Text appends a string field.
func (m *Message) Text(field Number, text string) { m.Nest(field, Message(text)) }

// Nest appends a field that holds a message or bytes.
func (m *Message) Nest(field Number, inner Message) {
	m.Open(field, len(inner))
	*m = append(*m, inner...)
}

// Open starts a field whose size bytes are to follow.
func (m *Message) Open(field Number, size int) {
	*m = protowire.AppendVarint(protowire.AppendTag(*m, field, protowire.BytesType), uint64(size))
}

// Field is one field of a message, which it spans from Start to End.
type Field struct {
	Number     Number
	Start, End int
	Integer    int
	// Content is nil unless the field holds a message, a string or bytes.
	Content Message
}

// Reader keeps its first error, so that parsing is checked once, at the end.
type Reader struct{ Err error }

// Fail records an error unless there is one.
func (r *Reader) Fail(err error) {
	if r.Err == nil {
		r.Err = err
	}
}

// Fields yields a message's fields in order. It stops at the reader's first error.
func (r *Reader) Fields(m Message) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for start := 0; start < len(m) && r.Err == nil; {
			number, kind, size := protowire.ConsumeField(m[start:])
			if size < 0 {
				r.Fail(protowire.ParseError(size))
				return
			}
			field := Field{Number: number, Start: start, End: start + size}
			_, _, tag := protowire.ConsumeTag(m[start:])
			switch kind {
			case protowire.VarintType:
				integer, _ := protowire.ConsumeVarint(m[start+tag:])
				field.Integer = int(integer)
			case protowire.BytesType:
				field.Content, _ = protowire.ConsumeBytes(m[start+tag:])
			default:
			}
			start = field.End
			if !yield(field) {
				return
			}
		}
	}
}

// All yields the fields that have the given number.
func (r *Reader) All(m Message, number Number) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for field := range r.Fields(m) {
			if field.Number == number && !yield(field) {
				return
			}
		}
	}
}

// Last returns the field at the end of a path of nested fields, or the zero Field.
// Of several with one number the last counts, as in protobuf.
func (r *Reader) Last(m Message, path ...Number) (last Field) {
	for _, number := range path {
		last = Field{}
		for field := range r.All(m, number) {
			last = field
		}
		m = last.Content
	}
	return last
}

// Text returns a string field.
func (r *Reader) Text(m Message, number Number) string { return string(r.Last(m, number).Content) }

// Texts returns a repeated string field.
func (r *Reader) Texts(m Message, number Number) (texts []string) {
	for field := range r.All(m, number) {
		texts = append(texts, string(field.Content))
	}
	return texts
}

// Integers returns a repeated integer field, packed or not.
func (r *Reader) Integers(m Message, number Number) (integers []int) {
	for field := range r.All(m, number) {
		if field.Content == nil {
			integers = append(integers, field.Integer)
		}
		for packed := field.Content; len(packed) > 0; {
			integer, size := protowire.ConsumeVarint(packed)
			if size < 0 {
				r.Fail(protowire.ParseError(size))
				return nil
			}
			integers, packed = append(integers, int(integer)), packed[size:]
		}
	}
	return integers
}
