package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/objects"
)

// ownKeys are those that are written, or that would be read back as a sentence's words or labels.
var ownKeys = slices.Concat(
	slices.Concat(format.LabelKeys[:]...), format.WordKeys, format.TextKeys, spanKeys, []string{startsKey, "line", "offsets", "file"},
)

// movedPrefix starts the name under which an input's field is kept if its own is taken.
const movedPrefix = "input_"

// keepingOthers lets the sentences that read finds carry the rest of their line.
func (r *reader) keepingOthers(read func(*objects.Object) (format.Block, error)) func(*objects.Object) (format.Block, error) {
	return func(o *objects.Object) (format.Block, error) {
		block, err := read(o)
		others := sync.OnceValue(func() string { return r.others(o) })
		for i := range block.Records {
			block.Records[i].Others = others
		}
		return block, err
	}
}

// others returns the members but the words and the text, as they are written, each with a comma after it.
func (r *reader) others(o *objects.Object) string {
	var members strings.Builder
	for key, value := range gjson.Parse(o.Text).ForEach {
		name := key.Str
		if strings.EqualFold(name, r.words) || r.text != "" && strings.EqualFold(name, r.text) {
			continue
		}
		if slices.Contains(ownKeys, strings.ToLower(name)) {
			name = movedPrefix + name
			for o.Get(name).Exists() {
				name = movedPrefix + name
			}
		}
		var compact bytes.Buffer
		_ = json.Compact(&compact, []byte(value.Raw)) // it has been checked, and in an array it may span lines
		members.WriteString(format.JSON(name) + ":" + compact.String() + ",")
	}
	return members.String()
}
