package subword

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// A layout is how some tokenizer classes of transformers store themselves without tokenizer.json.
type layout struct {
	classes []string // as settings.class spells them; a model type stands for its usual class
	files   []string
	tokens  step // the special tokens, where the settings name none
	// convert returns the tokenizer.json that stands for the contents of the files.
	convert func(contents [][]byte, options step) (pipeline, error)
}

const (
	vocabularyFile = "vocab.txt"
	pairsFile      = "vocab.json"
	mergesFile     = "merges.txt"
	fairseqFile    = "sentencepiece.bpe.model"
)

var (
	bracketTokens = step{startRole: "[CLS]", endRole: "[SEP]", unknownRole: "[UNK]", padRole: "[PAD]", maskRole: "[MASK]"}
	fairseqTokens = step{startRole: "<s>", endRole: "</s>", unknownRole: "<unk>", padRole: "<pad>", maskRole: "<mask>"}
	mpnetTokens   = step{startRole: "<s>", endRole: "</s>", unknownRole: "[UNK]", padRole: "<pad>", maskRole: "<mask>"}
	albertTokens  = step{startRole: "[CLS]", endRole: "[SEP]", unknownRole: "<unk>", padRole: "<pad>", maskRole: "[MASK]"}
)

var layouts = []layout{
	{
		[]string{"", "bert", "distilbert", "electra", "convbert", "mobilebert", "squeezebert", "ernie", "megatronbert", "nomic_bert"},
		[]string{vocabularyFile}, nil, bertPipeline,
	},
	{[]string{"mpnet"}, []string{vocabularyFile}, mpnetTokens, bertPipeline},
	{
		[]string{"roberta", "robertaprelayernorm", "longformer", "bart", "data2vectext", "ibert"},
		[]string{pairsFile, mergesFile}, fairseqTokens, robertaPipeline,
	},
	{[]string{"deberta"}, []string{pairsFile, mergesFile}, bracketTokens, robertaPipeline},
	{[]string{"xlmroberta", "xmod"}, []string{fairseqFile}, fairseqTokens, fromSentencePiece(xlmRobertaRecipe)},
	{[]string{"camembert"}, []string{fairseqFile}, fairseqTokens, fromSentencePiece(camembertRecipe)},
	{[]string{"debertav2"}, []string{"spm.model"}, bracketTokens, fromSentencePiece(debertaRecipe)},
	{[]string{"albert"}, []string{"spiece.model"}, albertTokens, fromSentencePiece(albertRecipe)},
}

// VocabularyFiles names the files that Load may read in place of tokenizer.json.
func VocabularyFiles() []string {
	var files []string
	for _, l := range layouts {
		files = append(files, l.files...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// readLayout reads a folder without tokenizer.json, and completes the options with its class's special tokens.
func readLayout(folder fs.FS, s settings) (pipeline, error) {
	present := slices.DeleteFunc(VocabularyFiles(), func(name string) bool {
		_, err := fs.Stat(folder, name)
		return err != nil
	})
	if len(present) == 0 {
		return pipeline{}, fmt.Errorf("found neither %s nor any of %s; transformers writes the first with "+
			"AutoTokenizer.from_pretrained(MODEL).save_pretrained(FOLDER)", pipelineFile, strings.Join(VocabularyFiles(), ", "))
	}
	at := slices.IndexFunc(layouts, func(l layout) bool { return slices.Contains(l.classes, s.class) })
	if at < 0 {
		return pipeline{}, unsupported("the %s of a %q tokenizer", strings.Join(present, " and "), s.class)
	}
	l := layouts[at]
	contents := make([][]byte, len(l.files))
	for i, name := range l.files {
		if !slices.Contains(present, name) {
			return pipeline{}, fmt.Errorf("found %s but not %s, which the model's type or tokenizer class calls for; "+
				"add that file, or name the right tokenizer_class in %s", strings.Join(present, " and "), name, settingsFile)
		}
		var err error
		contents[i], err = readFile(folder, name)
		if err != nil {
			return pipeline{}, err
		}
	}
	for role, token := range l.tokens {
		if tokenText(s.options[role]) == "" {
			s.options[role] = token
		}
	}
	p, err := l.convert(contents, s.options)
	if err != nil {
		return pipeline{}, fmt.Errorf("%s: %w", strings.Join(l.files, " and "), err)
	}
	return p, nil
}
