package split

import (
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// learnContractions finds the multiword tokens whose words don't simply spell them. Where a token has several readings, the commonest wins.
func (s *Splitting) learnContractions(sentences []written) {
	dropped, lifted, contracted := votes{}, votes{}, votes{}
	readings := map[string]votes{} // by token, with a tab between words
	for _, sentence := range sentences {
		for _, token := range sentence.tokens {
			folded, last := fold(token.Text), token.Words[len(token.Words)-1]
			if readings[folded] == nil {
				readings[folded] = votes{}
			}
			readings[folded][fold(strings.Join(token.Words, "\t"))]++
			ends := seamsOf(token)
			for i := 1; i < len(ends); i++ {
				if gap := token.Text[ends[i-1] : ends[i]-len(token.Words[i])]; gap != "" {
					dropped[gap]++
				} else if bare(token.Words[i]) == "" {
					dropped[token.Words[i]]--
				}
			}
			rest, mark := lift(token.Text, last)
			switch {
			case ends != nil || slices.Contains(token.Words, tagging.Placeholder):
			case len(token.Words) == 2 && rest == token.Words[0] && mark == last && unicode.IsPunct(firstRune(mark)):
				lifted[mark]++
			case isQuotable(token.Text, MaxKeptCharacters) || abbreviationOrClitic.MatchString(folded):
				contracted[folded]++
			}
		}
	}
	s.Dropped, s.Lifted = strings.Join(dropped.winners(), ""), strings.Join(lifted.winners(), "")
	for _, token := range contracted.winners() {
		if words := strings.Split(tagging.CommonestFirst(readings[token])[0], "\t"); len(words) > 1 {
			if s.Contractions == nil {
				s.Contractions = map[string][]string{}
			}
			s.Contractions[token] = words
		}
	}
}
