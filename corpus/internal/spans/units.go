package spans

import (
	"slices"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// Unit is what offsets count. No file says which, and scripts write one tool's shape with another's unit.
type Unit int

const (
	CodePoints   Unit = iota // as in Python
	UTF16                    // as in JavaScript
	codePointsLF             // where CR LF was read as one character
	utf16LF
	clusters // of a letter and its marks: an option of doccano
	utf8Bytes
	unitCount
)

// offsets returns the offset of each code point, and of the end. Code points that count as one have the same.
func (u Unit) offsets(text []rune) []int {
	offsets := make([]int, 1, 1+len(text))
	var endsCluster []bool
	if u == clusters {
		endsCluster = clusterEnds(text)
	}
	for i, r := range text {
		size := 1
		switch {
		case u == clusters && !endsCluster[i], (u == codePointsLF || u == utf16LF) && r == '\r' && i+1 < len(text) && text[i+1] == '\n':
			size = 0
		case u == UTF16 || u == utf16LF:
			size = utf16.RuneLen(r)
		case u == utf8Bytes:
			size = utf8.RuneLen(r)
		}
		offsets = append(offsets, offsets[i]+size)
	}
	return offsets
}

// clusterEnds counts as doccano does, by rules from before Unicode 15.1 joined the consonants of an Indic conjunct.
func clusterEnds(text []rune) []bool {
	ends, at := make([]bool, len(text)), 0
	for cluster := graphemes.FromString(string(text)); cluster.Next(); {
		at += utf8.RuneCountInString(cluster.Value())
		ends[at-1] = true
	}
	for i := 1; i < len(text); i++ {
		ends[i-1] = ends[i-1] || unicode.IsLetter(text[i]) && isAttached(text[i-1])
	}
	return ends
}

// inCodePoints converts offsets. One that the text does not have becomes -1.
func (u Unit) inCodePoints(text []rune, spans []Span) []Span {
	offsets, converted := u.offsets(text), slices.Clone(spans)
	for i, span := range spans {
		start, hasStart := slices.BinarySearch(offsets, span.Start)
		end, hasEnd := slices.BinarySearch(offsets, span.End)
		if !hasStart || !hasEnd {
			start = -1
		}
		converted[i].Start, converted[i].End = start, end
	}
	return converted
}

// Misfits counts, for each unit, the edges of spans that it would not put at the edge of a word.
// They are summed over the start of a file, since a wrong unit may fit one text by chance.
type Misfits [unitCount]int

func (m *Misfits) add(text Text, list List) {
	if len(list.Spans) == 0 || list.Shape.String != "" {
		return
	}
	p := &Passage{source: text, words: text.givenWords()}
	p.index()
	for unit := range unitCount {
		m[unit] += p.misfits(unit.inCodePoints(p.text, list.Spans))
	}
}

// Best returns the units that fit best, with the tool's own first if it is among them. Clusters and bytes
// move every offset in many scripts, so that one edge may fit by chance; they must fit two more than the tool's own.
func (m *Misfits) Best(own Unit) []Unit {
	units := []Unit{own}
	for unit := range unitCount {
		if unit != own && (unit < clusters || m[unit]+2 <= m[own]) {
			units = append(units, unit)
		}
	}
	fewest := m[slices.MinFunc(units, func(a, b Unit) int { return m[a] - m[b] })]
	return slices.DeleteFunc(units, func(unit Unit) bool { return m[unit] > fewest })
}

func (p *Passage) misfits(spans []Span) (count int) {
	for _, span := range spans {
		if !p.holds(span) {
			count += 2
			continue
		}
		if p.jointAt(span.Start) == inWord || unicode.IsSpace(p.text[span.Start]) {
			count++
		}
		if p.jointAt(span.End) == inWord || unicode.IsSpace(p.text[span.End-1]) {
			count++
		}
	}
	return count
}

// settleUnit returns the spans in code points, by the first of the units that fits them best.
func (p *Passage) settleUnit(spans []Span, units []Unit) (best []Span) {
	fewest := 0
	for _, unit := range units {
		converted := unit.inCodePoints(p.text, spans)
		if count := p.misfits(converted); best == nil || count < fewest {
			best, fewest = converted, count
		}
		if fewest == 0 {
			break
		}
	}
	return best
}
