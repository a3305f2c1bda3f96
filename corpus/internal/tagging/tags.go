package tagging

import (
	"slices"
	"strings"
)

// UniversalTags are the 17 part-of-speech tags of Universal Dependencies v2.
var UniversalTags = []string{
	"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
	"PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
}

// UniversalRelations are the 37 relations of Universal Dependencies v2.
var UniversalRelations = strings.Fields(`acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
	dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum root vocative xcomp`)

// chunkTypes are the phrases of CoNLL-2000, whose tags have the shape of entity tags.
var chunkTypes = []string{"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}

const (
	Outside     = "O"
	Placeholder = "_"
	Open        = "?" // leaves a word's tag undecided
	OpenHead    = -1
)

// IsUniversal also accepts CONJ, the one tag that v2 renamed.
func IsUniversal(tag string) bool {
	return tag == "CONJ" || slices.Contains(UniversalTags, tag)
}

// IsEntity accepts a type with spaces, but not a row of tags.
func IsEntity(tag string) bool {
	prefix, _ := SplitTag(tag)
	if prefix == 0 || strings.ContainsAny(tag, "\t\r\n,;|\"") {
		return false
	}
	if !strings.Contains(tag, " ") {
		return true
	}
	words := strings.Split(tag, " ")
	return len(words[0]) > len("B-") && !slices.ContainsFunc(words[1:], func(word string) bool { return word == "" || IsEntity(word) })
}

// IsKnown reports whether text is likely to be a tag rather than a word.
func IsKnown(text string) bool {
	usual, as := respell(text)
	return IsEntity(text) || IsUniversal(text) || text == Placeholder || (as.underscore || as.suffix) && IsEntity(usual)
}

// SplitTag splits "B-PER" into 'B' and "PER", and "O" into 'O' and "". The
// prefix is 0, and the type is the whole tag, if it belongs to no tag scheme.
func SplitTag(tag string) (prefix byte, entityType string) {
	if tag == Outside {
		return 'O', ""
	}
	if len(tag) > 2 && tag[1] == '-' && strings.IndexByte("BIESLUM", tag[0]) >= 0 {
		return tag[0], tag[2:]
	}
	return 0, tag
}

// Span is an entity: the words from Start up to, but not including, End.
type Span struct {
	Type  string `json:"type"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// Spans returns the entities of a sentence as conlleval counts them: an I- tag
// that continues nothing opens one. It reads IOB1, IOB2, BIOES, BILOU and BMES.
func Spans(tags []string) []Span {
	var spans []Span
	open := false
	for i, tag := range tags {
		prefix, entityType := SplitTag(tag)
		begins := prefix == 'B' || prefix == 'S' || prefix == 'U'
		switch {
		case prefix == 'O' || tag == Open:
		case open && !begins && spans[len(spans)-1].Type == entityType:
			spans[len(spans)-1].End++
		default:
			spans = append(spans, Span{entityType, i, i + 1})
		}
		open = strings.IndexByte("OELSU", prefix) < 0 && tag != Open
	}
	return spans
}

// Scheme is the prefix that a word gets for its place in an entity.
type Scheme struct {
	Name                      string
	first, middle, last, only string
	adjacent                  string // if set, starts an entity that touches one of its own type
}

var (
	iob1  = Scheme{Name: "IOB1", first: "I-", middle: "I-", last: "I-", only: "I-", adjacent: "B-"}
	IOB2  = Scheme{Name: "IOB2", first: "B-", middle: "I-", last: "I-", only: "B-"}
	bioes = Scheme{Name: "BIOES", first: "B-", middle: "I-", last: "E-", only: "S-"}
	bilou = Scheme{Name: "BILOU", first: "B-", middle: "I-", last: "L-", only: "U-"}
	bare  = Scheme{Name: "IO"}
	bmes  = Scheme{Name: "BMES", first: "B-", middle: "M-", last: "E-", only: "S-"}
)

// schemeTally is the evidence for a column's scheme.
type schemeTally struct {
	bmes, bilou, bioes bool
	opensInside        Majority // IOB2 corpora have stray I- tags, so one doesn't make IOB1
}

func (s *schemeTally) add(tags []string) {
	for _, tag := range tags {
		switch prefix, _ := SplitTag(tag); prefix {
		case 'M':
			s.bmes = true
		case 'L', 'U':
			s.bilou = true
		case 'E', 'S':
			s.bioes = true
		}
	}
	for _, span := range Spans(tags) {
		prefix, _ := SplitTag(tags[span.Start])
		if (prefix == 'I' || prefix == 'B') && (span.Start == 0 || tags[span.Start-1] != "" && !strings.HasSuffix(tags[span.Start-1], "-"+span.Type)) {
			s.opensInside.Vote(prefix == 'I')
		}
	}
}

func (s *schemeTally) scheme() Scheme {
	switch {
	case s.bmes:
		return bmes
	case s.bilou:
		return bilou
	case s.bioes:
		return bioes
	case s.opensInside.Holds():
		return iob1
	}
	return IOB2
}

// Convert writes the entities that tags mark, in any scheme, in this one.
func (s Scheme) Convert(tags []string) []string {
	converted := slices.Repeat([]string{Outside}, len(tags))
	var previous Span
	for _, span := range Spans(tags) {
		for i := span.Start + 1; i < span.End-1; i++ {
			converted[i] = s.middle + span.Type
		}
		converted[span.End-1] = s.last + span.Type
		switch {
		case s.adjacent != "" && previous.End == span.Start && previous.Type == span.Type:
			converted[span.Start] = s.adjacent + span.Type
		case span.End-span.Start == 1:
			converted[span.Start] = s.only + span.Type
		default:
			converted[span.Start] = s.first + span.Type
		}
		previous = span
	}
	for i, tag := range tags {
		if tag == Open {
			converted[i] = Open
		} else if prefix, entityType := SplitTag(tag); s == IOB2 && i > 0 && tags[i-1] == Open && strings.IndexByte("IMEL", prefix) >= 0 {
			converted[i] = "I-" + entityType // it may continue what is open
		}
	}
	return converted
}

// IsMissing reports whether a cell gives no label.
func IsMissing(value string) bool { return value == "" || value == Placeholder }

// Decided returns the tags of all sentences, but for the open ones.
func Decided(sentences [][]string) []string {
	return slices.DeleteFunc(slices.Concat(sentences...), func(tag string) bool { return tag == Open })
}
