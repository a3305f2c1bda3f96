package cudakernels

import "google.golang.org/protobuf/encoding/protowire"

// message holds the fields of one protobuf message.
type message struct {
	integers map[protowire.Number]int
	nested   map[protowire.Number][][]byte // strings too
}

// reader keeps an error to itself, so that parsing is checked once, at the end.
type reader struct{ err error }

func (r *reader) read(encoded []byte) message {
	m := message{map[protowire.Number]int{}, map[protowire.Number][][]byte{}}
	for len(encoded) > 0 {
		field, kind, size := protowire.ConsumeField(encoded)
		if size < 0 {
			r.err = protowire.ParseError(size)
			break
		}
		_, _, tagSize := protowire.ConsumeTag(encoded)
		switch kind {
		case protowire.VarintType:
			number, _ := protowire.ConsumeVarint(encoded[tagSize:])
			m.integers[field] = int(number)
		case protowire.BytesType:
			content, _ := protowire.ConsumeBytes(encoded[tagSize:])
			m.nested[field] = append(m.nested[field], content)
		default:
		}
		encoded = encoded[size:]
	}
	return m
}

func (r *reader) child(m message, field protowire.Number) message { return r.read(m.last(field)) }

func (m message) last(field protowire.Number) []byte {
	if all := m.nested[field]; len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

func (m message) text(field protowire.Number) string { return string(m.last(field)) }

func (m message) texts(field protowire.Number) []string {
	var texts []string
	for _, content := range m.nested[field] {
		texts = append(texts, string(content))
	}
	return texts
}
