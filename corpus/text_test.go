package corpus_test

import (
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func TestReadUnlabeled(t *testing.T) {
	for name, test := range map[string]struct{ format, content, want string }{
		"paragraph":        {"", "A two-week trip costs 3.50. Isn't it?\n", "A|two-week|trip|costs|3.50|. ¶ Isn't|it|?"},
		"equal lengths":    {"", "Ana met Bo\nBo met Ana\n", "Ana|met|Bo ¶ Bo|met|Ana"},
		"tag-like words":   {"", "Ana comeu o bolo\nBo leu o livro\n", "Ana|comeu|o|bolo ¶ Bo|leu|o|livro"},
		"one such line":    {"", "Die U-Bahn kommt\n", "Die|U-Bahn|kommt"},
		"lower-case tags":  {"", strings.Repeat("a noun\n", 10), strings.Repeat("a|", 9) + "a"},
		"O as an article":  {"", "Chove. O can foxe.\nNeva. O gato non.\n", "Chove|. ¶ O|can|foxe|. ¶ Neva|. ¶ O|gato|non|."},
		"O here and there": {"", "Vin o mar. O can foxe\nNeva. O gato non\nSi. O sol\n", "Vin|o|mar|. ¶ O|can|foxe ¶ Neva|. ¶ O|gato|non ¶ Si|. ¶ O|sol"},
		"prefixed words":   {"", "Die U-Bahn kommt\nDie S-Bahn steht\n", "Die|U-Bahn|kommt ¶ Die|S-Bahn|steht"},
		"acronyms":         {"", "Bo left NASA\nAl joined ESA\n", "Bo|left|NASA ¶ Al|joined|ESA"},
		"commas":           {"", "Yes, we can\nNo, we can't\n", "Yes|,|we|can ¶ No|,|we|can't"},
		"hashtags":         {"", "#go is fun - mail a@b.org\n", "#go|is|fun|-|mail|a@b.org"},
		"a short quote":    {"", "Ana said 你好 to us.\n", "Ana|said|你|好|to|us|."},
		"tokens":           {"tokens", "Dr. Bo 's  26\u00a0000 . Yes\n\nNo\n", "Dr.|Bo|'s|26\u00a0000|.|Yes ¶ No"},
		"no-break margin":  {"tokens", "\u00a0a b\n\u00a0\n", "\u00a0a|b"},
		"null text":        {"", `{"text": null}` + "\n" + `{"text": "Ana\nvino"}`, "Ana ¶ vino"},
		"column of text":   {"csv", "text\n\"Yes, we can\"\n", "Yes|,|we|can"},
		"word list":        {"", "Dr.\nBo\n#tag\n\n#\nYes\n", "Dr.|Bo|#tag ¶ #|Yes"},
		"spaces in list":   {"", "Hà Nội\nđẹp\n.\n", "Hà Nội|đẹp|."},
		"indexed list":     {"", "1\tAna\n2\tvino\n", "Ana|vino"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, summary(readWords(t, test.content, corpus.File{Format: test.format})), test.want)
		})
	}
}

func sentences(lines ...string) []corpus.Sentence {
	var all []corpus.Sentence
	for _, line := range lines {
		all = append(all, corpus.Sentence{Words: strings.Fields(line)})
	}
	return all
}
