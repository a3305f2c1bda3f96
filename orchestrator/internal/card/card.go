// Package card writes a model card: README.md, with the metadata that the Hugging Face hub reads.
package card

import (
	"bytes"
	_ "embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"unicode"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/orchestrator/store"
)

// Card is what is said of a model. It must be given no path and no sentence.
type Card struct {
	// Task is empty for an encoder that only guesses masked words.
	Task corpus.Task
	// Language is empty, or has passed CheckLanguage.
	Language string
	Method   string
	Labels   []string
	// Facts describe the training: its sentences and its settings.
	Facts []report.Fact

	// Start has the models whose weights the training began with. It is empty for a model without weights.
	Start   []Model
	Sources []Model

	// Adapted is set if the encoder was trained on the user's text.
	Adapted *store.Adapted

	// ScoredOn is "test", "dev" or empty.
	ScoredOn           string
	Target, Aggregated *eval.Scores
}

// Model is one that went into the training.
type Model struct {
	// Name is the hub's if the model has a Revision, and otherwise a description.
	Name, Revision string
	Licence        string
	// A source has these.
	Weight *float64
	Scores *eval.Scores
}

//go:embed card.md
var layout string

var page = template.Must(template.New("card").Funcs(template.FuncMap{
	"code": code, "measure": eval.Measure, "number": func(index int) int { return index + 1 },
	"decimal": func(value float64) string { return fmt.Sprintf("%.2f", value) },
}).Parse(layout))

// Markdown returns the file's content.
func (c Card) Markdown() ([]byte, error) {
	metadata, err := c.metadata()
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString("---\n" + metadata + "---\n\n")
	err = page.Execute(out, c)
	return out.Bytes(), err
}

// Title names the kind of model.
func (c Card) Title() string {
	kind := map[corpus.Task]string{corpus.NER: "Entity tagger", corpus.POS: "Part-of-speech tagger", corpus.Dep: "Dependency parser", "": "Encoder"}[c.Task]
	if c.Language == "" {
		return kind
	}
	return kind + " for " + code(c.Language)
}

// Scores returns those of the view that the model tags with, or nil.
func (c Card) Scores() *eval.Scores {
	if c.Target != nil {
		return c.Target
	}
	return c.Aggregated
}

// ownLibrary is the library's line in a card that polyview wrote.
var ownLibrary = regexp.MustCompile(`(?m)^library_name: (transformers|polyview)$`)

// Exported returns a model's card as that of its export, whose folder transformers can't load.
func Exported(content []byte, precision string) []byte {
	content = ownLibrary.ReplaceAll(content, []byte("library_name: onnx"))
	return fmt.Appendf(content, "\n## This export\n\nThis folder has the target view alone, as an ONNX graph in %s. Any scores above were measured before the export.\n", precision)
}

// code makes a code span, in which Markdown reads no markup. That doesn't hold inside a table, so the card puts none there.
func code(text string) string {
	text = strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
