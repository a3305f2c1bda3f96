package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Version 1 trained in int8 under auto if the encoder was this wide and the machine had the kernels.
// It recorded neither the machine nor its choice, so such a run's precision equals no other.
const firstNarrowestInt8, unknownPrecision = 256, graphs.Precision("unknown")

// storedRecipe reads a run's recipe in today's terms. hidden has the widths of the plan's encoders, by fingerprint.
func (r record) storedRecipe(hidden map[string]int) (stored identity, err error) {
	err = json.Unmarshal(r.Recipe, &stored)
	if r.FormatVersion == 1 {
		stored = fromFirstVersion(stored, r.Recipe, hidden)
	}
	// Before version 3 no recipe was recorded. Today's are the same but for two, and those runs equal no other.
	fromSources := stored.Method.Trains() && stored.Values["start"] != settings.StartEncoder
	fitsSentences := stored.Method == recipe.Finetune && stored.Values["epochs"] == "0"
	if stored.Recipe == "" && (fromSources || fitsSentences) {
		stored.Recipe = recipe.HashOf(stored.Values)
	} else if stored.Recipe == "" {
		stored.Recipe = stored.fingerprint()
	}
	return stored, err
}

func fromFirstVersion(stored identity, content []byte, hidden map[string]int) identity {
	stored.Values = map[string]string{}
	if stored.Method.Trains() {
		stored.Values = map[string]string{"start": settings.StartEncoder, "first_pieces": "true"}
	}
	for _, part := range []string{"@this", "settings", "multi_view"} {
		for name, value := range gjson.GetBytes(content, part).Map() {
			stored.Values[name] = strings.Trim(value.Raw, `"`)
		}
	}
	if !stored.Method.Method().ReadsUnlabeled(settings.MultiView{Consensus: aggregation.Consensus(stored.Values["consensus"])}) {
		stored.Unlabeled = ""
	}
	switch asked := graphs.Precision(stored.Values["precision"]); {
	case !stored.Method.Trains():
	case asked == graphs.INT8, asked == graphs.AutoPrecision && hidden[stored.Encoder] >= firstNarrowestInt8:
		stored.TrainedIn = unknownPrecision
	default:
		stored.TrainedIn = graphs.FP32
	}
	return stored
}

// keepTables renames those of an earlier version, since some of their runs are no longer those of any plan.
func (f folder) keepTables(version int) (err error) {
	for _, name := range []string{"results.txt", "results.md", "results.tex", "results.csv", "results.json", reportFile} {
		kept := f.path(strings.Replace(name, ".", fmt.Sprintf("-v%d.", version), 1))
		if host.Exists(kept) {
			continue
		}
		if renameErr := os.Rename(f.path(name), kept); !errors.Is(renameErr, os.ErrNotExist) {
			err = errors.Join(err, renameErr)
		}
	}
	return err
}
