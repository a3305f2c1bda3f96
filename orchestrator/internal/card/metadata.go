package card

import (
	"fmt"
	"math"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"

	"github.com/polyview/polyview/corpus"
)

// metadata has no licence: that is for the model's owner to choose.
type metadata struct {
	Language    string   `yaml:"language,omitempty"`
	LanguageTag []string `yaml:"language_bcp47,omitempty"`
	Library     string   `yaml:"library_name"`
	Pipeline    string   `yaml:"pipeline_tag,omitempty"`
	Tags        []string `yaml:"tags"`
	BaseModels  []string `yaml:"base_model,omitempty"`
	Index       []entry  `yaml:"model-index,omitempty"`
}

type entry struct {
	Name    string   `yaml:"name"`
	Results []result `yaml:"results"`
}

type result struct {
	Task    kind     `yaml:"task"`
	Dataset kind     `yaml:"dataset"`
	Metrics []metric `yaml:"metrics"`
}

type kind struct {
	Type string `yaml:"type"`
	Name string `yaml:"name"`
}

type metric struct {
	Type  string  `yaml:"type"`
	Value float64 `yaml:"value"`
}

// hubTasks are the hub's names.
var hubTasks = map[corpus.Task]string{corpus.NER: "named-entity-recognition", corpus.POS: "part-of-speech", corpus.Dep: "dependency-parsing"}

const hubPipeline = "token-classification"

// CheckLanguage accepts a BCP 47 tag, or nothing.
func CheckLanguage(tag string) error {
	if _, err := language.Raw.Parse(tag); err != nil && tag != "" {
		return fmt.Errorf("must be a language's code, such as gl, yo or pt-BR, not %q", tag)
	}
	return nil
}

func (c Card) metadata() (string, error) {
	m := metadata{Library: "polyview", Tags: []string{"polyview", hubTasks[c.Task]}}
	if c.Language != "" {
		// The hub takes only a language's own code in one key, and whole tags in another.
		tag := language.Raw.Make(c.Language)
		base, _, _ := tag.Raw()
		m.Language = base.String()
		if tag.String() != m.Language {
			m.LanguageTag = []string{tag.String()}
		}
	}
	if c.Task != corpus.Dep && len(c.Start) > 0 { // transformers runs neither a parser nor a model that is only its sources.
		m.Library, m.Pipeline = "transformers", hubPipeline
	}
	if c.Task == "" {
		m.Pipeline, m.Tags = "fill-mask", m.Tags[:1]
	}
	for _, model := range c.Start {
		if model.Revision != "" {
			m.BaseModels = append(m.BaseModels, model.Name)
		}
	}
	if c.Scores() != nil {
		m.Index = []entry{{Name: "polyview-" + string(c.Task), Results: []result{{
			Task: kind{hubPipeline, hubTasks[c.Task]}, Dataset: kind{"custom", "the trainer's own " + c.ScoredOn + " set"}, Metrics: c.metrics(),
		}}}}
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(m)
	return out.String(), err
}

func (c Card) metrics() []metric {
	s := c.Scores()
	metrics := map[corpus.Task][]metric{
		corpus.NER: {{"f1", s.F1}, {"precision", s.Precision}, {"recall", s.Recall}},
		corpus.POS: {{"accuracy", s.Accuracy}},
		corpus.Dep: {{"las", s.LAS}, {"uas", s.UAS}},
	}[c.Task]
	for i := range metrics {
		metrics[i].Value = math.Round(100*metrics[i].Value) / 100
	}
	return metrics
}
