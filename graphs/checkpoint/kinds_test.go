package checkpoint_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

const tnerCRF = `{"crf_state_dict": {"transitions": [[0.5]]}}`

func TestAHeadThatNeedsItsOwnDecodingIsRefusedByName(t *testing.T) {
	for model, want := range map[*checkpoint.Checkpoint]string{
		must(reconfigure(t, tagger(t, unchanged), tnerCRF)):                                                                    "CRF",
		tagger(t, func(stored graphs.Tensors) { stored["crf.transitions"] = graphs.Zeros(3, 3) }):                              "CRF",
		must(reconfigure(t, tagger(t, unchanged), `{"id2label": {"0": "-|_|dep", "1": "NOUN|_|nsubj", "2": "X|_|goeswith"}}`)): "X|_|goeswith",
	} {
		wantError(t, model.CheckTagger(), want, "--source FILE")
		must(0, model.CheckEncoder())
	}
}

func TestAModelTrainedFromACRFsEncoderHasNoCRF(t *testing.T) {
	start, dir := must(reconfigure(t, tagger(t, unchanged), tnerCRF)), t.TempDir()
	must(0, start.Save(dir, task.Tagger, must(tagger(t, unchanged).TaggerWeights()), labels, nil))
	must(0, must(checkpoint.Open(t.Context(), dir, nil)).CheckTagger())

	// Stored model folders may have the key still.
	must(0, os.WriteFile(filepath.Join(start.Name, "polyview.json"), []byte("{}"), 0o644))
	must(0, start.CheckTagger())
}

func TestOnlyASpecialPieceMayLiePastTheTable(t *testing.T) {
	for _, special := range []bool{true, false} {
		model := tagger(t, unchanged)
		var tokenizer map[string]any
		must(0, json.Unmarshal(model.Tokenizer.Files()["tokenizer.json"], &tokenizer))
		extra := map[string]any{"id": model.Config.Vocabulary, "content": "<unk>NOTUSED", "special": special}
		tokenizer["added_tokens"] = append(tokenizer["added_tokens"].([]any), extra)
		must(0, checkpoint.WriteJSON(filepath.Join(model.Name, "tokenizer.json"), tokenizer))

		saved, err := checkpoint.Open(t.Context(), model.Name, nil)
		if !special {
			wantError(t, err, "the tokenizer has")
			continue
		}
		for _, piece := range must(saved, err).Tokenizer.Pieces("<unk>NOTUSED") {
			if int(piece) >= saved.Config.Vocabulary {
				t.Errorf("text gave the piece %d", piece)
			}
		}
	}
}

func TestGELUUnderItsOtherNameIsTheSameModel(t *testing.T) {
	model := tagger(t, unchanged)
	if must(model.Fingerprint()) != must(must(reconfigure(t, model, `{"hidden_act": "gelu_python"}`)).Fingerprint()) {
		t.Error("the fingerprint changed")
	}
}

func TestClassifierDropoutCountsForTrainingAlone(t *testing.T) {
	plain := tagger(t, unchanged)
	for changes, want := range map[string]float64{`{}`: 0.1, `{"classifier_dropout": 0.1}`: 0.1, `{"classifier_dropout": 0}`: 0, `{"classifier_dropout": 0.3}`: 0.3} {
		model := must(reconfigure(t, tagger(t, unchanged), changes))
		trainsAlike := must(model.EncoderFingerprint()) == must(plain.EncoderFingerprint())
		if model.Config.HeadDropout() != want || trainsAlike != (want == 0.1) || must(model.Fingerprint()) != must(plain.Fingerprint()) {
			t.Errorf("%s: the rate is %v; trains alike: %v", changes, model.Config.HeadDropout(), trainsAlike)
		}
	}
}

func TestATaggerTrainsWithClassifierDropout(t *testing.T) {
	for rate, drops := range map[string]bool{"0": false, "0.5": true} {
		model := must(reconfigure(t, tagger(t, unchanged), `{"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "classifier_dropout": `+rate+`}`))
		e := encoder.Encoder{Config: model.Config, Weights: must(model.TaggerWeights()), Dropout: graphs.NewDropout(1, 8)}
		tagged := task.Tagger.Forward(e, e.Forward())
		inputs := graphs.Target{}.Compile(graphs.Output{Name: "logits", Value: tagged.Logits}).Inputs
		if slices.Contains(inputs, "dropout.shift") != drops {
			t.Errorf("at the rate %s the graph takes %v", rate, inputs)
		}
	}
}

func TestTheLicenceComesFromTheCardsMetadata(t *testing.T) {
	model := tagger(t, unchanged)
	if got := model.Licence(t.Context()); got != "" {
		t.Errorf("without a card: %q", got)
	}
	for card, want := range map[string]string{
		"---\nlicense: mit\n---\n# A model\nlicense: other\n":        "mit",
		"\ufeff---\r\nlicense:\r\n- cc-by-4.0\r\n- mit\r\n---\r\n":   "cc-by-4.0, mit",
		"---\nlicense: other\nlicense_name: house-rules\n---\n[text": "house-rules",
		"---\ntags: [ner]\n---\n":                                    "",
		"license: mit\n":                                             "",
		"---\nlicense: [\n---\n":                                     "",
	} {
		must(0, os.WriteFile(filepath.Join(model.Name, "README.md"), []byte(card), 0o644))
		if got := model.Licence(t.Context()); got != want {
			t.Errorf("%q gives %q", card, got)
		}
	}
}
