package recipe

import (
	"cmp"
	"maps"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Name names a method.
type Name string

// Method is a way to get a target model.
type Method struct {
	Sources, Labeled, Unlabeled Need
	// SourceCorpora are the sources' labelled sentences, and SourceTexts one text in the language of each source.
	SourceCorpora, SourceTexts Need

	// Level is that of the aggregated view, if the model has one.
	Level aggregation.Level
	// Scopes are those of the settings that it reads.
	Scopes []settings.Scope

	// start is its default for that setting. A baseline has none, and starts from the bare encoder as in the paper.
	start string
	// stages, if it trains a target view, says how.
	stages func(*draft) []Stage
	// makesSource is for the command finetune, which stops sooner and freezes more than the baseline.
	makesSource bool
}

// SourceMaking is the method of the command finetune.
func SourceMaking() Method {
	method := methods[Finetune]
	method.makesSource = true
	return method
}

// StartOf returns the setting Start, with the method's default in place of none.
func (m Method) StartOf(given settings.All) string {
	return cmp.Or(given.Start, m.start, settings.StartEncoder)
}

// Need says what a method makes of an input.
type Need int

// The needs.
const (
	Unused Need = iota
	Optional
	Required
)

// All lists the methods' names in order.
func All() []Name { return slices.Sorted(maps.Keys(methods)) }

// Method returns the one of that name. An unknown one needs and does nothing.
func (n Name) Method() Method { return methods[n] }

// Trains reports whether the method has a target view.
func (n Name) Trains() bool { return methods[n].stages != nil }

// NeedsSources reports whether the method runs source models.
func (n Name) NeedsSources() bool { return methods[n].Sources == Required }

// NeedsSourceData reports whether the method reads the sources' own training corpora.
func (n Name) NeedsSourceData() bool {
	return methods[n].SourceCorpora == Required || methods[n].SourceTexts == Required
}

// IsOracle reports whether the method reads the test set's labels, so that its score is only a bound.
func (n Name) IsOracle() bool { return n == DirectBest || n == DirectGold }

// ReadsUnlabeled reports whether the method has any use for unlabelled text with these settings.
func (m Method) ReadsUnlabeled(given settings.MultiView) bool {
	return m.Unlabeled == Required || m.Unlabeled == Optional && given.Consensus != aggregation.NoConsensus
}

// Inputs counts what a job was given.
type Inputs struct {
	Sources, WordLists, SourceData int
	Labeled, Unlabeled             bool
}

// Lacks returns what the method needs beyond the inputs. spell turns the name of an input or setting into the user's word for it.
func (m Method) Lacks(in Inputs, given settings.MultiView, spell func(name string) string) (lacking []string) {
	require := func(ok bool, what string) {
		if !ok {
			lacking = append(lacking, what)
		}
	}
	learnsFromText := m.Unlabeled == Optional
	require(m.Sources != Required || in.Sources+in.WordLists > 0, spell("source"))
	require(in.WordLists == 0 || learnsFromText && m.SourceTexts == Unused, "to go without "+spell("word-list")+", which sub, sent, lang and soft-avg take")
	require(in.WordLists == 0 || in.Unlabeled && m.ReadsUnlabeled(given), spell("unlabeled")+" text for its "+spell("word-list")+" to speak on")
	require(m.Labeled != Required || in.Labeled, spell("labeled"))
	require(m.Unlabeled != Required || in.Unlabeled, spell("unlabeled"))
	require(!learnsFromText || in.Labeled || in.Unlabeled, spell("labeled")+", "+spell("unlabeled")+" or both")
	require(!learnsFromText || in.Labeled || m.ReadsUnlabeled(given), spell("labeled")+" with "+spell("consensus")+" none")
	require(m.SourceCorpora != Required || in.SourceData > 0, "the sources' labelled sentences as "+spell("source-data"))
	require(m.SourceTexts != Required || in.SourceData == in.Sources, "one "+spell("source-data")+" for each "+spell("source")+", in their order")
	return lacking
}
