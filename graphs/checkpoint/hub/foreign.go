package hub

import (
	"errors"
	"fmt"
)

// PredictionsInstead is the way to learn from a model that polyview can't run.
const PredictionsInstead = "run it with its own tool on the sentences that `polyview convert` writes, and give that output as --source FILE"

func foreignError(kind string) error {
	return fmt.Errorf("it is %s, which polyview does not run; %s", kind, PredictionsInstead)
}

// refuseForeignFiles names the tool of a model that has neither a configuration nor an adapter's.
func refuseForeignFiles(has func(file string) bool) error {
	switch {
	case has("gliner_config.json"):
		return foreignError("a GLiNER model")
	case has("final-model.pt") || has("best-model.pt"):
		return foreignError("a Flair model")
	case has(pickleFile): // which is the name that Flair's models have on the hub
		return errors.New("it has " + pickleFile + " but no " + configFile + ". If it is a transformers model, add that file. " +
			"If it is a Flair model, which polyview does not run, " + PredictionsInstead)
	}
	return nil
}

// refuseForeignConfig leaves a missing or damaged configuration to its reader.
func (g *gatherer) refuseForeignConfig() error {
	var adapter struct {
		PEFTType string `json:"peft_type"`
		Config   any    `json:"config"`
	}
	if g.readJSON(AdapterConfigFile, &adapter) == nil && adapter.PEFTType == "" && adapter.Config != nil {
		return foreignError("an AdapterHub adapter")
	}
	switch g.modelType() {
	case "span-marker":
		return foreignError("a SpanMarker model")
	case "gliner":
		return foreignError("a GLiNER model")
	}
	return nil
}

// refuseForeignFolder names the tool of a local model that is not for transformers or PEFT.
func refuseForeignFolder(dir string) error {
	folder := gatherer{dir: dir}
	if folder.obtain(configFile) || folder.obtain(AdapterConfigFile) {
		return folder.refuseForeignConfig()
	}
	return refuseForeignFiles(folder.obtain)
}
