package spans

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// quotedLength is how much of a span a message shows.
const quotedLength = 40

// Habits is what is known of all the spans in a file.
type Habits struct {
	Misfits
	// AreGuesses says that they are a system's. Language models quote well and count badly, so a quote then outweighs offsets.
	AreGuesses bool

	hasPlainTypes bool // so that B-cell is a type too, and no tag
}

// Add takes in the spans of a text.
func (h *Habits) Add(text Text, list List) {
	h.hasPlainTypes = h.hasPlainTypes || slices.ContainsFunc(list.Spans, hasPlainType)
	h.add(text, list)
}

// Place puts spans on the text. It settles the unit of their offsets or finds their
// strings, joins pieces, and widens a span that would cut a word without evidence.
func (p *Passage) Place(list List, habits *Habits) Placed {
	if len(list.Spans) == 0 {
		return Placed{}
	}
	p.index()
	if list.Shape.String != "" {
		return p.find(list.Spans)
	}
	spans := p.settleUnit(list.Spans, habits.Best(list.Shape.Unit))
	if at := slices.IndexFunc(spans, func(span Span) bool { return !p.holds(span) }); at >= 0 {
		if habits.AreGuesses && !slices.ContainsFunc(spans, func(span Span) bool { return span.Text == "" }) {
			return p.find(spans)
		}
		return Placed{Err: fmt.Errorf("has a span from %d to %d that is empty, lies outside the text or is not the text that it quotes", list.Spans[at].Start, list.Spans[at].End)}
	}
	spans, err := p.apart(spans)
	if err != nil {
		return Placed{Err: err}
	}
	if list.Shape.isPieces() || !habits.hasPlainTypes && slices.ContainsFunc(spans, hasTag) {
		return Placed{Spans: p.joinPieces(spans)}
	}
	if at := slices.IndexFunc(spans, p.seemsShifted); at >= 0 {
		return Placed{Err: fmt.Errorf("has the span %q, which cuts words, so its offsets seem to be wrong", p.quote(spans[at]))}
	}
	spans, err = p.apart(p.widen(spans))
	return Placed{spans, err}
}

// holds reports whether a span is some of the text, and what it says that it is.
func (p *Passage) holds(s Span) bool {
	if s.Start < 0 || s.End > len(p.text) || s.Start >= s.End {
		return false
	}
	own := p.text[s.Start:s.End]
	return !isBlank(own) && (s.Text == "" || visible(s.Text) == visible(string(own)))
}

func isBlank(text []rune) bool {
	return !slices.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
}

// visible drops line breaks too as Label Studio quotes them, with a backslash.
func visible(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, `\n`, "")), "")
}

func (p *Passage) quote(s Span) string {
	return string(p.text[s.Start:min(s.End, s.Start+quotedLength)])
}

// apart returns spans in order, without space at their edges and without repeats, unless some overlap.
func (p *Passage) apart(spans []Span) ([]Span, error) {
	for i := range spans {
		for unicode.IsSpace(p.text[spans[i].Start]) {
			spans[i].Start++
		}
		for unicode.IsSpace(p.text[spans[i].End-1]) {
			spans[i].End--
		}
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	spans = slices.CompactFunc(spans, func(a, b Span) bool { return a.Start == b.Start && a.End == b.End && a.Type == b.Type })
	for i := 1; i < len(spans); i++ {
		if a, b := spans[i-1], spans[i]; b.Start < a.End {
			return nil, fmt.Errorf("has spans that overlap, %q as %s and %q as %s, but a word has one tag", p.quote(a), a.Type, p.quote(b), b.Type)
		}
	}
	return spans, nil
}

// joint is what a place between two code points says about cutting the text there.
type joint int

const (
	inWord joint = iota // nothing shows that a word may end here
	atSeam              // letters meet digits or a capital, as in 5km and eThekwini
	atEdge              // a word ends, or letters meet something else, as in pro-Ana
)

func (p *Passage) jointAt(at int) joint {
	if at <= 0 || at >= len(p.text) || p.isEdge[at] {
		return atEdge
	}
	before, after := p.text[at-1], p.text[at]
	switch {
	case isAttached(after) && !unicode.IsSpace(before):
		return inWord
	case !isSpelling(before) || !isSpelling(after) || split.IsUnspaced(string(before)) || split.IsUnspaced(string(after)):
		return atEdge
	case unicode.IsNumber(before) != unicode.IsNumber(after) || unicode.IsLower(before) && unicode.IsUpper(after):
		return atSeam
	}
	return inWord
}

// isAttached finds marks and the zero-width joiner, which belong to the character before them.
func isAttached(r rune) bool { return unicode.IsMark(r) || r == '\u200d' }

func isSpelling(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || isAttached(r) }

// reach goes from a place, a step at a time, to the first joint that is as good as the one asked for.
func (p *Passage) reach(at, step int, least joint) int {
	for p.jointAt(at) < least {
		at += step
	}
	return at
}

// seemsShifted finds a span of several words that a slip or an affix can't explain:
// both of its edges are inside words, or it has a single letter of one.
func (p *Passage) seemsShifted(s Span) bool {
	own := p.text[s.Start:s.End]
	if !slices.ContainsFunc(own, unicode.IsSpace) {
		return false
	}
	cutsFirst, cutsLast := p.jointAt(s.Start) == inWord, p.jointAt(s.End) == inWord
	isLetter := func(r rune) bool { return !unicode.Is(unicode.Hangul, r) } // and not a syllable
	last := len(own) - 1
	return cutsFirst && cutsLast && s.Text == "" ||
		cutsFirst && unicode.IsSpace(own[1]) && isLetter(own[0]) || cutsLast && unicode.IsSpace(own[last-1]) && isLetter(own[last])
}

// widen makes spans whole words. Two types that meet inside a word are evidence for a cut.
func (p *Passage) widen(spans []Span) (widened []Span) {
	for i, span := range spans {
		if i > 0 && span.Start < widened[len(widened)-1].End {
			return append(widened, span) // they overlap, which is reported
		}
		if i+1 == len(spans) || spans[i+1].Start != span.End {
			span.End = p.reach(span.End, 1, atSeam)
		}
		switch last := len(widened) - 1; {
		case i == 0 || spans[i-1].End != span.Start:
			span.Start = p.reach(span.Start, -1, atSeam)
		case spans[i-1].Type == span.Type && p.jointAt(span.Start) == inWord:
			widened[last].End = span.End
			continue
		}
		widened = append(widened, span)
	}
	return widened
}

// hasTag knows only B- and I-, since E-MAIL is a type.
func hasTag(s Span) bool {
	prefix, _ := tagging.SplitTag(s.Type)
	return prefix == 'B' || prefix == 'I' || prefix == 'O'
}

func hasPlainType(s Span) bool { return !hasTag(s) && s.Type != tagging.Open }

// joinPieces makes entities of spans that each have a tag. A word has that of its first piece, as in training.
func (p *Passage) joinPieces(pieces []Span) (entities []Span) {
	covered := 0 // the end of the last word that has its tag
	for _, piece := range pieces {
		if piece.End <= covered {
			continue
		}
		prefix, entityType := tagging.SplitTag(piece.Type)
		continues := strings.IndexByte("IMEL", prefix) >= 0 || piece.Start < covered
		piece.Start, piece.End, piece.Type = p.reach(max(piece.Start, covered), -1, atEdge), p.reach(piece.End, 1, atEdge), entityType
		covered = piece.End
		last := len(entities) - 1
		switch {
		case prefix == 'O':
		case continues && last >= 0 && entities[last].Type == piece.Type && isBlank(p.text[entities[last].End:piece.Start]):
			entities[last].End, entities[last].Score = piece.End, lowerScore(entities[last].Score, piece.Score)
		default:
			entities = append(entities, piece)
		}
	}
	return entities
}

func lowerScore(a, b string) string {
	first, _ := strconv.ParseFloat(a, 64) // what is no number is reported when it is read
	if second, _ := strconv.ParseFloat(b, 64); second < first {
		return b
	}
	return a
}
