// Package split cuts raw text into sentences and words, and learns how from labelled sentences and from the text itself.
package split

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// Version is that of the rules that are learnt today. A stored model keeps the rules of its own
// version, so a change to what a Splitting means needs a new one.
const Version = 2

// leastUses keeps a word from being a slip, or rare enough to tell of a text.
const leastUses = 3

// A Splitting travels with a model, so these keep it from quoting the user's text.
const (
	MaxKeptCharacters = 10
	maxKeptBytes      = MaxKeptCharacters * utf8.UTFMax
	maxKeptWords      = 200 // in each list
)

// Splitting is how a language's raw text is split. Its words are in lower case. A nil Splitting is the default rules.
type Splitting struct {
	// Version is that of the rules which the rest adds to. Without one they are Unicode's alone, as in the first releases.
	Version int `json:"version,omitempty"`
	// Whole has the abbreviations and clitics that the rules would break, such as
	// dr. and 'yan. No sentence ends at the full stop of one.
	Whole []string `json:"whole,omitempty"`
	// Abbreviations are those that raw text has shown, without their full stops.
	Abbreviations []string `json:"abbreviations,omitempty"`
	// Prefixes and Suffixes are cut off at an apostrophe, as l' and n't are.
	Prefixes []string `json:"prefixes,omitempty"`
	Suffixes []string `json:"suffixes,omitempty"`
	// SplitsHyphens makes three words of two-week.
	SplitsHyphens bool `json:"splits_hyphens,omitempty"`
	// Characters are the words of scripts without spaces. Raw text in those is otherwise refused.
	Characters bool `json:"characters,omitempty"`

	// Contractions are the multiword tokens that their words don't spell, such as do for de and o.
	Contractions map[string][]string `json:"contractions,omitempty"`
	// Dropped marks stand between the words of a token and belong to neither, as in fer-ho.
	Dropped string `json:"dropped,omitempty"`
	// Lifted marks stand inside a word and are a word after it, as the Armenian question mark is.
	Lifted string `json:"lifted,omitempty"`
	// Phrases are pairs that raw text often has together, in a language whose words have spaces in them.
	Phrases []string `json:"phrases,omitempty"`
	// Corrections are the weights by which labelled sentences overrule the rules.
	Corrections Corrections `json:"corrections,omitzero"`

	// Private has the words above that may be names, or are rare. They are followed, but never stored.
	Private []string `json:"-"`
	// SentencePerLine ends a sentence at a line break, and nowhere else. That is true of a text, so no model stores it.
	SentencePerLine bool `json:"-"`
}

// stored has the fields of a Splitting without its methods.
type stored Splitting

// Shared returns the rules as a model stores them, without the private words. s may be nil.
func (s *Splitting) Shared() *Splitting {
	shared := s.copied()
	shared.Whole, shared.Prefixes, shared.Suffixes = without(shared.Whole, shared.Private), without(shared.Prefixes, shared.Private), without(shared.Suffixes, shared.Private)
	shared.Contractions = maps.Clone(shared.Contractions)
	for _, word := range shared.Private {
		delete(shared.Contractions, word)
	}
	shared.Private = nil
	return shared
}

func without(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}

// MarshalJSON writes what may be shared.
func (s Splitting) MarshalJSON() ([]byte, error) { return json.Marshal((*stored)(s.Shared())) }

// UnmarshalJSON refuses rules that a later release has stored.
func (s *Splitting) UnmarshalJSON(content []byte) error {
	if err := json.Unmarshal(content, (*stored)(s)); err != nil {
		return err
	}
	if s.Version > Version {
		return fmt.Errorf("the splitting has version %d, and this polyview reads up to %d; upgrade it", s.Version, Version)
	}
	for token, words := range s.Contractions {
		if len(words) < 2 || slices.ContainsFunc(words, func(word string) bool { return strings.TrimSpace(word) == "" }) {
			return fmt.Errorf("the contraction %.40q needs two words or more", token)
		}
	}
	return nil
}

// copied returns rules that may be changed without changing s, which may be nil.
func (s *Splitting) copied() *Splitting {
	if s == nil {
		return &Splitting{Version: Version}
	}
	more := *s
	more.Whole = slices.Clone(s.Whole)
	return &more
}

// Keeping returns a Splitting that also keeps some words whole, and stores them. s may be nil.
func (s *Splitting) Keeping(words ...string) (*Splitting, error) {
	more := s.copied()
	rules := New(&Splitting{Version: more.Version, Whole: words, SplitsHyphens: more.SplitsHyphens})
	for _, word := range words {
		if len(rules.pieces(word)) != 1 {
			return nil, fmt.Errorf("%q can't be kept whole; give words without spaces, of at most %d characters", word, MaxKeptCharacters)
		}
		more.Whole, more.Private = append(more.Whole, fold(word)), without(more.Private, []string{fold(word)})
	}
	more.Whole = slices.Compact(slices.Sorted(slices.Values(more.Whole)))
	return more, nil
}

// ByLine returns a Splitting for text that has one sentence on each line. s may be nil.
func (s *Splitting) ByLine() *Splitting {
	more := s.copied()
	more.SentencePerLine = true
	return more
}

// Splitter cuts raw text as a Splitting says. The zero value follows the default rules.
type Splitter struct {
	whole, abbreviations, prefixes, suffixes, phrases map[string]bool // folded

	contractions    map[string][]string
	dropped, lifted string
	corrections     Corrections
	recent          *expansions // nil if no token has several words

	splitsHyphens   bool
	sentencePerLine bool
	isUnicodeOnly   bool // as in the first releases
	AtSpacesOnly    bool // for text that the user has split
}

// New returns the splitter that follows a Splitting, which may be nil.
func New(s *Splitting) Splitter {
	if s == nil {
		return Splitter{}
	}
	var recent *expansions
	if len(s.Contractions)+len(s.Lifted)+len(s.Corrections.Words) > 0 {
		recent = &expansions{seed: maphash.MakeSeed()}
	}
	return Splitter{
		recent: recent,
		whole:  foldedSet(s.Whole), abbreviations: foldedSet(s.Abbreviations), prefixes: foldedSet(s.Prefixes), suffixes: foldedSet(s.Suffixes),
		phrases: foldedSet(s.Phrases), contractions: s.Contractions, dropped: s.Dropped, lifted: s.Lifted, corrections: s.Corrections,
		splitsHyphens: s.SplitsHyphens, sentencePerLine: s.SentencePerLine, isUnicodeOnly: s.Version == 0,
	}
}

func foldedSet(words []string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[fold(word)] = true
	}
	return set
}
