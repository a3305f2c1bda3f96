package spans

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// These bound the searches through one text.
const maxStrings, maxStringCharacters = 1000, 1000

// mention is a string, with each entity that spells it so.
type mention struct {
	key    string
	listed []Span
}

// find places entities that are given as strings, the longest first. A string stands for each place that has it as
// whole words. Only if it is listed more often than that, it is also looked for in another case, and then with an affix.
func (p *Passage) find(entities []Span) Placed {
	mentions := mentionsOf(entities)
	if len(mentions) > maxStrings || slices.ContainsFunc(mentions, func(m mention) bool { return utf8.RuneCountInString(m.key) > maxStringCharacters }) {
		return Placed{Err: fmt.Errorf("has more than %d different entities without offsets, or one of over %d characters", maxStrings, maxStringCharacters)}
	}
	var placed Placed
	s := search{Passage: p, isTaken: make([]bool, len(p.text))}
	s.folded, s.origins = fold(p.source.Text)
	for _, m := range mentions {
		places, first := s.take(m), m.listed[0]
		isAgreed := !slices.ContainsFunc(m.listed, func(other Span) bool { return other.Type != first.Type })
		switch {
		case len(places) == 0:
			placed.Err = cmp.Or(placed.Err, fmt.Errorf("has the entity %.40q, without offsets, which is not in the text or only inside a longer entity", first.Text))
		case !isAgreed && len(places) != len(m.listed):
			placed.Err = cmp.Or(placed.Err, fmt.Errorf("has %.40q with several types, and no offsets to tell which is where", first.Text))
		default:
			for i, place := range places {
				span := m.listed[min(i, len(m.listed)-1)]
				span.Start, span.End = place.Start, place.End
				placed.Spans = append(placed.Spans, span)
			}
		}
	}
	slices.SortFunc(placed.Spans, byStart)
	return placed
}

func byStart(a, b Span) int { return a.Start - b.Start }

// IsIn reports whether the list has offsets, or else a string that the text has. Otherwise it may be about something else.
func (l List) IsIn(text string) bool {
	if l.Shape.String == "" {
		return len(l.Spans) > 0
	}
	folded, _ := fold(text)
	mentions := mentionsOf(l.Spans)
	return slices.ContainsFunc(mentions[:min(len(mentions), maxStrings)], func(m mention) bool { return m.key != "" && strings.Contains(folded, m.key) })
}

func mentionsOf(entities []Span) (mentions []mention) {
	indices := map[string]int{}
	for _, entity := range entities {
		key, _ := fold(entity.Text)
		if _, isKnown := indices[key]; !isKnown {
			indices[key], mentions = len(mentions), append(mentions, mention{key: key})
		}
		mentions[indices[key]].listed = append(mentions[indices[key]].listed, entity)
	}
	slices.SortStableFunc(mentions, func(a, b mention) int { return len(b.key) - len(a.key) })
	return mentions
}

// fold drops what a model changes when it quotes: case, spaces, the form of accents and the curl of an apostrophe.
// origins has, for each byte of folded, the code points of the character that it comes from.
func fold(text string) (folded string, origins [][2]int32) {
	var out []byte
	for at := int32(0); text != ""; {
		character := text[:max(1, norm.NFC.NextBoundaryInString(text, true))]
		end := at + int32(utf8.RuneCountInString(character))
		out = append(out, strings.ToLower(spelling(character))...)
		for len(origins) < len(out) {
			origins = append(origins, [2]int32{at, end})
		}
		text, at = text[len(character):], end
	}
	return string(out), origins
}

// spelling is fold that keeps the case.
func spelling(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		} else if r == '’' {
			return '\''
		}
		return r
	}, norm.NFC.String(text))
}

// search is a text in which strings are being placed.
type search struct {
	*Passage
	folded  string
	origins [][2]int32
	isTaken []bool // by code point
}

// take returns a string's places in order, and keeps later strings from them.
func (s *search) take(m mention) (places []Span) {
	spellings := map[string]bool{}
	for _, entity := range m.listed {
		spellings[spelling(entity.Text)] = true
	}
	isExact := func(at Span) bool { return spellings[spelling(string(s.text[at.Start:at.End]))] }
	isWhole := func(at Span) bool { return s.jointAt(at.Start) == atEdge && s.jointAt(at.End) == atEdge }
	hasAffix := func(at Span) bool { return max(s.jointAt(at.Start), s.jointAt(at.End)) > inWord && isExact(at) }
	for _, fits := range []func(Span) bool{func(at Span) bool { return isWhole(at) && isExact(at) }, isWhole, hasAffix} {
		for from := 0; m.key != ""; from++ {
			distance := strings.Index(s.folded[from:], m.key)
			if distance < 0 {
				break
			}
			from += distance
			place := Span{Start: int(s.origins[from][0]), End: int(s.origins[from+len(m.key)-1][1])}
			if !s.isTaken[place.Start] && fits(place) && s.claim(&place) {
				places = append(places, place)
			}
		}
		if len(places) >= len(m.listed) {
			break
		}
	}
	slices.SortFunc(places, byStart)
	return places
}

// claim widens a place to its words and takes them, unless an entity has any.
func (s *search) claim(place *Span) bool {
	place.Start, place.End = s.reach(place.Start, -1, atSeam), s.reach(place.End, 1, atSeam)
	if slices.Contains(s.isTaken[place.Start:place.End], true) {
		return false
	}
	for at := place.Start; at < place.End; at++ {
		s.isTaken[at] = true
	}
	return true
}
