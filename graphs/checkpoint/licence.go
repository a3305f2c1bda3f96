package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Licence returns the licence in the metadata of the model's card, README.md, as the hub spells it
// (apache-2.0), or "" if that is unknown. Several are joined by commas. It asks the hub only for a card that is not cached.
func (c *Checkpoint) Licence(ctx context.Context) string {
	card := bytes.TrimLeft(c.Snapshot.Card(ctx), "\ufeff \r\n")
	var metadata struct {
		Licence yaml.Node `yaml:"license"`
		Name    string    `yaml:"license_name"` // of the licence "other"
	}
	front, hasMetadata := bytes.CutPrefix(card, []byte("---"))
	front, _, _ = bytes.Cut(front, []byte("\n---"))
	if !hasMetadata || yaml.Unmarshal(front, &metadata) != nil {
		return ""
	}
	var several []string
	_ = metadata.Licence.Decode(&several) // or else there is one
	licence := cmp.Or(strings.Join(several, ", "), metadata.Licence.Value)
	if licence == "other" {
		return cmp.Or(metadata.Name, licence)
	}
	return licence
}
