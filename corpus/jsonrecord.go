package corpus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// record is a line of JSON. Its values stay as they are written, so that they can be replaced in place.
type record struct {
	line    int
	members map[string]cell // by key in lower case; only the keys that may be read
	end     int             // of its last value
	spaced  bool            // as Python writes it, with a space after each colon and comma

	words     []string // of all its sentences
	sentences int
}

func parseRecord(file File, l line, wanted []string) (record, error) {
	r := record{line: l.number, members: map[string]cell{}}
	if err := r.decode(l, wanted); err != nil {
		return r, file.errorAt(l.number, "this is not one JSON object on one line (%w); correct it, convert a JSON array with jq -c '.[]', or use --format text for raw text", err)
	}
	return r, nil
}

func (r *record) decode(l line, wanted []string) error {
	decoder := json.NewDecoder(strings.NewReader(l.text))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return fmt.Errorf("it starts with %.20q", l.text)
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		r.spaced = strings.HasPrefix(l.text[decoder.InputOffset():], ": ")
		var value valueLength
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		end := int(decoder.InputOffset())
		start := end - int(value)
		if key, _ := token.(string); indexFold(wanted, key) >= 0 {
			r.members[strings.ToLower(key)] = cell{text: l.text[start:end], offset: l.offset + start}
		}
		r.end = l.offset + end
	}
	if _, err := decoder.Token(); err != nil {
		return io.ErrUnexpectedEOF
	}
	if strings.TrimSpace(l.text[decoder.InputOffset():]) != "" {
		return errors.New("more follows the object")
	}
	return nil
}

// valueLength measures a value without copying it.
type valueLength int

func (v *valueLength) UnmarshalJSON(data []byte) error {
	*v = valueLength(len(data))
	return nil
}

func (r record) member(key string) (cell, bool) {
	value, found := r.members[strings.ToLower(key)]
	return value, found
}

// starts tells a value's type by how it opens.
func (r record) starts(key, opening string) bool {
	value, _ := r.member(key)
	return strings.HasPrefix(value.text, opening)
}

var errNotAList = errors.New("is not a list of strings or numbers")

// list returns the items of a list as trimmed text, and how many
// there are. It only counts them if there are more than most.
func (r record) list(key string, most int) (items []string, count int, err error) {
	value, found := r.member(key)
	if !found {
		return nil, 0, errors.New("is missing")
	}
	data := []byte(value.text)
	if bytes.Count(data, []byte(",")) >= most {
		var counted []skipped
		if err := json.Unmarshal(data, &counted); err != nil {
			return nil, 0, errNotAList
		}
		if len(counted) > most {
			return nil, len(counted), nil
		}
	}
	var scalars []scalar
	if err := json.Unmarshal(data, &scalars); err != nil {
		return nil, 0, errNotAList
	}
	items = slices.Grow(items, len(scalars))
	for _, item := range scalars {
		items = append(items, cmp.Or(strings.Trim(string(item), blanks), string(item)))
	}
	return items, len(items), nil
}

// skipped takes no memory, however long a list of it is.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// scalar is a string, a number as it is written, or nothing for null.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '[', '{':
		return errNotAList
	case 'n':
		*s = ""
	case '"':
		if bytes.Contains(data, []byte(`\`)) {
			return json.Unmarshal(data, (*string)(s))
		}
		*s = scalar(data[1 : len(data)-1])
	default:
		*s = scalar(data)
	}
	return nil
}
