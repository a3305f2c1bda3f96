package experiment

import (
	"encoding/json"
	"errors"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Version 1 trained in int8 under auto if the encoder was this wide and the machine had the kernels.
// It recorded neither the machine nor its choice, so such a run's precision equals no other.
const firstNarrowestInt8, unknownPrecision = 256, graphs.Precision("unknown")

// storedRecipe reads a run's recipe in today's terms. hidden has the widths of the plan's encoders, by fingerprint.
func (r record) storedRecipe(hidden map[string]int) (stored recipe, err error) {
	if err := json.Unmarshal(r.Recipe, &stored); err != nil || r.FormatVersion > 1 {
		return stored, err
	}
	stored.Values = map[string]string{"start": settings.StartEncoder, "first_pieces": "true", "engine": string(settings.Session)}
	for _, part := range []string{"@this", "settings", "multi_view"} {
		for name, value := range gjson.GetBytes(r.Recipe, part).Map() {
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
	return stored, nil
}

// keepFirstTables renames those of version 1, since some of their runs are no longer those of any plan.
func (f folder) keepFirstTables() (err error) {
	for _, name := range []string{"results.txt", "results.md", "results.tex", "results.csv", "results.json", reportFile} {
		kept := f.path(strings.Replace(name, ".", "-v1.", 1))
		if exists(kept) {
			continue
		}
		if renameErr := os.Rename(f.path(name), kept); !errors.Is(renameErr, os.ErrNotExist) {
			err = errors.Join(err, renameErr)
		}
	}
	return err
}
