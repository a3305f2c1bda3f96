package encoder

import "strings"

// Family holds what sets one model type apart from BERT.
type Family struct {
	// Prefix starts the encoder's weight names in a model that has a head.
	Prefix string
	// Class starts the names of the family's classes in transformers.
	Class string

	takesTokenTypes       bool // its tokenizers give token_type_ids
	positionsAfterPadding bool // positions count from one past the padding id
	keepsAttentionOutput  bool // no dropout follows attention's output projection
	projectsEmbeddings    bool // embedding_size counts

	// In config.json: the defaults that differ from BERT's, the family's own name for BERT's keys,
	// and the settings that its code fixes whatever the file says.
	defaults string
	keys     map[string]string
	fixed    string
	// names turns BERT's names of weights into the family's.
	names *strings.Replacer
	// masked names the dense layer, the norm and the bias of the masked-word head.
	masked [3]string
}

var (
	bertsHead    = [3]string{"cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm", "cls.predictions.bias"}
	robertasHead = [3]string{"lm_head.dense", "lm_head.layer_norm", "lm_head.bias"}
)

var families = map[string]Family{
	"bert":        {Prefix: "bert.", Class: "Bert", takesTokenTypes: true, masked: bertsHead},
	"roberta":     {Prefix: "roberta.", Class: "Roberta", positionsAfterPadding: true, masked: robertasHead},
	"xlm-roberta": {Prefix: "roberta.", Class: "XLMRoberta", positionsAfterPadding: true, masked: robertasHead},
	"camembert":   {Prefix: "roberta.", Class: "Camembert", positionsAfterPadding: true, masked: robertasHead},
	"electra": {
		Prefix: "electra.", Class: "Electra", takesTokenTypes: true, projectsEmbeddings: true,
		defaults: `{"embedding_size": 128, "hidden_size": 256, "num_attention_heads": 4, "intermediate_size": 1024}`,
		masked:   [3]string{"generator_predictions.dense", "generator_predictions.LayerNorm", "generator_lm_head.bias"},
	},
	"distilbert": {
		Prefix: "distilbert.", Class: "DistilBert", keepsAttentionOutput: true,
		defaults: `{"num_hidden_layers": 6}`,
		masked:   [3]string{"vocab_transform", "vocab_layer_norm", "vocab_projector.bias"},
		keys: map[string]string{
			"hidden_size": "dim", "num_hidden_layers": "n_layers", "num_attention_heads": "n_heads", "intermediate_size": "hidden_dim",
			"hidden_act": "activation", "hidden_dropout_prob": "dropout", "attention_probs_dropout_prob": "attention_dropout",
		},
		fixed: `{"type_vocab_size": 0, "layer_norm_eps": 1e-12, "classifier_dropout": null}`,
		names: strings.NewReplacer(
			"encoder.layer", "transformer.layer",
			queryDense, "attention.q_lin", keyDense, "attention.k_lin", valueDense, "attention.v_lin",
			attentionDense, "attention.out_lin", attentionNorm, "sa_layer_norm",
			expandDense, "ffn.lin1", contractDense, "ffn.lin2", outputNorm, "output_layer_norm",
		),
	},
}

// IsBuiltIn reports whether polyview builds the graph of this model_type from weights.
func IsBuiltIn(modelType string) bool {
	_, known := families[modelType]
	return known
}

// StoredName returns what the family's checkpoints call a weight of the encoder or its masked-word head, without the prefix.
func (f Family) StoredName(name string) string {
	if IsOfMaskedHead(name) {
		return strings.NewReplacer(maskedDense, f.masked[0], maskedNorm, f.masked[1], PieceBias, f.masked[2]).Replace(name)
	}
	if f.names == nil {
		return name
	}
	return f.names.Replace(name)
}

// TakesTokenTypes reports whether token_type_ids is one of the family's usual inputs.
func (f Family) TakesTokenTypes() bool { return f.takesTokenTypes }
