package checkpoint

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/polyview/polyview/graphs/checkpoint/hub"
)

// crfKey is where T-NER keeps a CRF's weights in config.json.
const crfKey = "crf_state_dict"

// checkPlainHead refuses the taggers whose classifier alone, read at each word's first piece, gives wrong labels.
func (c *Checkpoint) checkPlainHead() error {
	// A model that polyview trained has a plain head, whatever its encoder's configuration or its corpus's tags say.
	if _, err := os.Stat(c.path("polyview.json")); err == nil {
		return nil
	}
	if at := slices.IndexFunc(c.Labels, holdsRelation); at >= 0 {
		return fmt.Errorf("%s has labels such as %s, so it is a parser that needs its own decoding, as the -ud-goeswith models do; %s",
			c.Name, c.Labels[at], hub.PredictionsInstead)
	}
	if !slices.Contains(unset, string(c.rawConfig[crfKey])) || c.hasCRFWeights() {
		return fmt.Errorf("%s has a CRF after its classifier, which polyview does not run; %s", c.Name, hub.PredictionsInstead)
	}
	return nil
}

func holdsRelation(label string) bool {
	return strings.HasSuffix(label, "|goeswith") || strings.HasSuffix(label, "|root")
}

// hasCRFWeights leaves any fault of the files to their reader.
func (c *Checkpoint) hasCRFWeights() (found bool) {
	files, _ := hub.WeightFiles(c.Snapshot.Dir)
	for _, file := range files {
		_ = visitFile(c.path(file), func(name string, _ safetensors.View) error {
			found = found || strings.Contains(strings.ToLower(name), "crf")
			return nil
		})
	}
	return found
}
