package corpus_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus"
)

// annotate makes a treebank of sentences in which | parts tokens that have no space between them, _ is a space inside a
// word, do=de+o is a multiword token, and a word that ends in * is a name. Without comments, only SpaceAfter has the text.
func annotate(hasComments bool, sentences ...string) string {
	var out strings.Builder
	for _, sentence := range sentences {
		var text, rows strings.Builder
		number := 0
		for chunk := range strings.FieldsSeq(sentence) {
			tokens := strings.Split(strings.ReplaceAll(chunk, "_", " "), "|")
			for i, token := range tokens {
				form, fused, isFused := strings.Cut(token, "=")
				words, misc := []string{form}, []string{"SpaceAfter=No", "_"}[(i+1)/len(tokens)]
				text.WriteString(strings.TrimSuffix(form, "*"))
				if isFused {
					words = strings.Split(fused, "+")
					fmt.Fprintf(&rows, "%d-%d\t%s\t_\t_\t_\t_\t_\t_\t_\t%s\n", number+1, number+len(words), form, misc)
					misc = "_"
				}
				for _, word := range words {
					tag := "X"
					if name, isName := strings.CutSuffix(word, "*"); isName {
						word, tag = name, "PROPN"
					}
					number++
					fmt.Fprintf(&rows, "%d\t%s\t_\t%s\t_\t_\t%d\tdep\t_\t%s\n", number, word, tag, number-1, misc)
				}
			}
			text.WriteString(" ")
		}
		if hasComments {
			fmt.Fprintf(&out, "# text = %s\n", text.String())
		}
		out.WriteString(rows.String() + "\n")
	}
	return out.String()
}

// eachOf fills a pattern with each of some words.
func eachOf(pattern, words string) (sentences []string) {
	for word := range strings.FieldsSeq(words) {
		sentences = append(sentences, fmt.Sprintf(pattern, word))
	}
	return sentences
}

func learnFrom(t *testing.T, sentences ...string) (content string, _ *corpus.Splitting) {
	t.Helper()
	return stored(t, corpus.LearnSplitting(readLabeled(t, annotate(true, sentences...), corpus.Dep).Sentences))
}

func TestATreebankTeachesItsSplitting(t *testing.T) {
	for name, test := range map[string]struct {
		labeled    []string
		text, want string
	}{
		"contractions":         {eachOf("Vén do=de+o %s|.", "mar río val"), "Do monte e do ceo. DO SOL", "De|o|monte|e|de|o|ceo|. ¶ DE|O|SOL"},
		"the commoner reading": {append(eachOf("a des %s", "x y z"), "b des=de+les c"), "des amis", "des|amis"},
		"prefixes": {
			eachOf("ראיתי ה%[1]s=ה+%[1]s וגם %[1]s|.", "ספר בית כלב ילד שולחן גן דג עץ"),
			"ראיתי החתול וגם חתול.", "ראיתי|ה|חתול|וגם|חתול|.",
		},
		"suffixes":         {eachOf("bu %[1]ssiz=%[1]s+siz bir %[1]s|.", "ev ses iş dil el diş"), "bu renksiz bir renk.", "bu|renk|siz|bir|renk|."},
		"a dropped hyphen": {eachOf("Vol %[1]s-ho=%[1]s+ho ara|.", "fer dir saber posar"), "Vol mirar-ho ara.", "Vol|mirar|ho|ara|."},
		"a lifted mark":    {[]string{"Ինչո՞ւ=Ինչու+՞ եկար|։"}, "Որտե՞ղ ես։", "Որտեղ|՞|ես|։"},
		"ordinals":         {eachOf("Am %s. Mai kam er|.", "3 12 7 21 9"), "Am 14. Juni ging sie. Gut.", "Am|14.|Juni|ging|sie|. ¶ Gut|."},
		"a stop apart":     {eachOf("Ask Dr|. %s now|.", "Bo Al Jo Li"), "Ask Mr. Wu now.", "Ask|Mr|.|Wu|now|."},
		"semicolons end":   {eachOf("The %s came|;", "cat dog cow hen fox"), "The owl left; The bat hid;", "The|owl|left|; ¶ The|bat|hid|;"},
		"times":            {eachOf("At %s we left|.", "9:30 10:15 8:05"), "At 7:45 we said: go", "At|7:45|we|said|:|go"},
		"spaces in numbers": {
			eachOf("Vuonna 1990 oli %s_000 asukasta|.", "12 3 45 7"), "Vuonna 2001 oli 68 500 taloa.", "Vuonna|2001|oli|68 500|taloa|.",
		},
		"spaces in words": {eachOf("Họ gặp gia_đình %s|.", "tôi anh em bạn"), "Tôi yêu gia đình này.", "Tôi|yêu|gia đình|này|."},
	} {
		t.Run(name, func(t *testing.T) {
			content, splitting := learnFrom(t, test.labeled...)
			equal(t, splitWith(t, splitting, test.text), test.want)
			bySpaceAfter, _ := stored(t, corpus.LearnSplitting(readLabeled(t, annotate(false, test.labeled...), corpus.Dep).Sentences))
			equal(t, bySpaceAfter, content)
		})
	}
}

func TestAUsersWordOverrulesWhatWasLearnt(t *testing.T) {
	_, splitting := learnFrom(t, slices.Concat(eachOf("Vén do=de+o %s|.", "mar río val"), eachOf("Ask Dr|. %s now|.", "Bo Al Jo Li"))...)
	splitting, err := splitting.Keeping("do", "Mr.")
	check(t, err)
	equal(t, splitWith(t, splitting, "Mr. Wu do mar"), "Mr.|Wu|do|mar")
}

func TestWeightsAndContractionsQuoteNoNameAndNoRareWord(t *testing.T) {
	content, _ := learnFrom(t, slices.Concat(
		eachOf("ראיתי לרבקה=ל+רבקה* ורבקה=ו+רבקה* שרבקה=ש+רבקה* ה%[1]s=ה+%[1]s|.", "ספר בית כלב ילד"),
		eachOf("Vén do=de+o Zoraida*|. %s Xan_Quiroga* polo=por+o Zoraidas=Zoraida*+es|.", "mar río val"),
		[]string{"ten leucemiasiz=leucemia+siz e sífilis_grave dunha=de+unha|."},
	)...)
	for _, secret := range []string{"רבק", "בקה", "zor", "aida", "xan", "quir", "leuc", "emia", "sífi", "grave", "dunha"} {
		if strings.Contains(strings.ToLower(content), secret) {
			t.Errorf("the rules have %q: %s", secret, content)
		}
	}
	if !strings.Contains(content, `"polo":["por","o"]`) {
		t.Errorf("a common contraction is missing: %s", content)
	}
}

func TestMultiwordTokensAreWrittenAsRanges(t *testing.T) {
	file := corpus.File{Splitting: &corpus.Splitting{Version: 2, Contractions: map[string][]string{"do": {"de", "o"}, "à": {"a", "a"}}}}
	tags := [][]string{{"B-X", "I-X", "I-X", "O", "B-X", "O"}}
	c := readWords(t, " Val \u200b do à.\n", file)
	equal(t, c.Record(0).Offsets(), [][2]int{{1, 4}, {7, 8}, {8, 9}, {10, 11}, {11, 11}, {11, 12}})
	equal(t, write(t, c, corpus.POS, [][]string{strings.Fields("NOUN ADP DET ADP DET PUNCT")}), strings.ReplaceAll(`# sent_id = 1
# text = Val  do à.
1|Val|_|NOUN|_|_|_|_|_|_
2-3|do|_|_|_|_|_|_|_|_
2|de|_|ADP|_|_|_|_|_|_
3|o|_|DET|_|_|_|_|_|_
4-5|à|_|_|_|_|_|_|_|SpaceAfter=No
4|a|_|ADP|_|_|_|_|_|_
5|a|_|DET|_|_|_|_|_|_
6|.|_|PUNCT|_|_|_|_|_|_

`, "|", "\t"))

	// Every format reads back. One with spans has the token as the text has it.
	record := c.Record(0)
	record.Labels = map[corpus.Task]corpus.Prediction{corpus.NER: {Tags: tags[0]}}
	const asWords, asTokens = "Val/B-X|de/I-X|o/I-X|a/O|a/B-X|./O", "Val/B-X|do/I-X|à/O|./O"
	for format, want := range map[string]string{"conllu": asWords, "jsonl": asWords, "csv": asWords, "doccano": asTokens, "label-studio": asTokens} {
		var out strings.Builder
		writer, err := corpus.NewWriter(&out, format, corpus.NER)
		check(t, err)
		check(t, writer.Write(record))
		check(t, writer.Close())
		equal(t, summary(readLabeled(t, out.String(), corpus.NER)), want)
	}
	equal(t, summary(readLabeled(t, write(t, readWords(t, `{"text": "Val do à."}`, file), corpus.NER, tags), corpus.NER)), asWords)
	equal(t, summary(readWords(t, `{"text": "Val do mar", "label": [[0, 6, "X"]]}`, file)), "Val|do|mar")
}

// Whatever a treebank teaches, its rules can be stored, and give words that have their places in the text.
func FuzzLearntSplitting(f *testing.F) {
	f.Add(annotate(true, "Dr. Bo* do=de+o fer-ho=fer+ho|, ab=a+b|.", "l'|a 1_000 gia_đình ու՞ր=ուր+՞|;"), "Do ab\u200b, l'a.[1] www.a.b/c 2 000; «İ’s.» ու՞ր")
	f.Fuzz(func(t *testing.T, treebank, text string) {
		c, err := corpus.ReadWords(corpus.File{Path: "in", Format: corpus.FormatCoNLLU, Content: treebank + "\n"})
		if err != nil || !utf8.ValidString(text) {
			return
		}
		labeled := slices.Repeat(c.Sentences, 3)
		if held := corpus.CheckSplitting(c.Sentences); held.Broken > held.Words {
			t.Errorf("%+v", held)
		}
		_, splitting := stored(t, corpus.LearnSplitting(labeled))
		passage, _ := corpus.SplitText("text", text, splitting)
		for i, words := range passage.Sentences() {
			equal(t, len(passage.Offsets(i)), len(words))
			equal(t, slices.ContainsFunc(words, func(word string) bool { return strings.TrimSpace(word) == "" }), false)
		}
	})
}
