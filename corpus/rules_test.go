package corpus_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

// splitWith gives "word|word" for each sentence, with " ¶ " between them.
func splitWith(t rapid.TB, splitting *corpus.Splitting, text string) string {
	t.Helper()
	passage, err := corpus.SplitText("text", text, splitting)
	check(t, err)
	var sentences []string
	for _, words := range passage.Sentences() {
		sentences = append(sentences, strings.Join(words, "|"))
	}
	return strings.Join(sentences, " ¶ ")
}

func TestTheDefaultRules(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"titles":              {"Ask Mrs. Odu or Prof. Wen. They know.", "Ask|Mrs.|Odu|or|Prof.|Wen|. ¶ They|know|."},
		"initials":            {"É. M. Roux met J.K. Li. It rained.", "É.|M.|Roux|met|J.K.|Li|. ¶ It|rained|."},
		"a spaced initial":    {"Sali K . Jara nana . A taara .", "Sali|K|.|Jara|nana|. ¶ A|taara|."},
		"a last initial":      {"We chose plan B.", "We|chose|plan|B|."},
		"caseless initials":   {"पी. टी. उषा जिंकली. तू ये. मी जातो.", "पी|.|टी|.|उषा|जिंकली|. ¶ तू|ये|. ¶ मी|जातो|."},
		"a dotted degree":     {"वह पी.एच.डी. कर रही है। हाँ।", "वह|पी.एच.डी.|कर|रही|है|। ¶ हाँ|।"},
		"a list's number":     {"2. Stir well. 40 minutes will do.", "2|.|Stir|well|.|40|minutes|will|do|."},
		"a number opens":      {"They waited. 40 ships came.", "They|waited|. ¶ 40|ships|came|."},
		"a quoted question":   {`"Why?" she asked. "No." Then rain.`, `"|Why|?|"|she|asked|. ¶ "|No|.|" ¶ Then|rain|.`},
		"French quotes":       {"« Oui. » Il part… Elle reste.", "«|Oui|.|» ¶ Il|part|… ¶ Elle|reste|."},
		"German quotes":       {"„Ja.“ Er ging. »Nein.« Sie blieb.", "„|Ja|.|“ ¶ Er|ging|. ¶ »|Nein|.|« ¶ Sie|blieb|."},
		"a missing space":     {"Is it so?Yes it is.", "Is|it|so|? ¶ Yes|it|is|."},
		"addresses":           {"See (http://a.org/b?C=1), www.a.org or a.org/x_(y). Go", "See|(|http://a.org/b?C=1|)|,|www.a.org|or|a.org/x_(y)|. ¶ Go"},
		"citations":           {"It fell.[12][3] It rose. [4] It stayed.", "It|fell|.|[|12|]|[|3|] ¶ It|rose|.|[|4|] ¶ It|stayed|."},
		"Armenian":            {"Ժամը 10:30 է: Գնանք: Note: no", "Ժամը|10|:|30|է|: ¶ Գնանք|: ¶ Note|:|no"},
		"Greek":               {"Τι ώρα είναι; Αργά. Take α; Then stop", "Τι|ώρα|είναι|; ¶ Αργά|. ¶ Take|α|;|Then|stop"},
		"a bar for a danda":   {"আমি যাব| তুমি এসো | a | b", "আমি|যাব|| ¶ তুমি|এসো|| ¶ a|||b"},
		"Georgian":            {"წვიმს. სახლში ვარ.", "წვიმს|. ¶ სახლში|ვარ|."},
		"Tibetan":             {"ཆུ་འདུག། མེ་མེད།", "ཆུ་|འདུག|། ¶ མེ་|མེད|།"},
		"a last glottal stop": {"Ha'e oka' ko'ápe, 'heta' mba'e'.", "Ha'e|oka'|ko'ápe|,|'|heta|'|mba'e'|."},
		"a genitive":          {"James' dog said ‘no more’.", "James|'|dog|said|‘|no|more|’|."},
		"invisible marks":     {"\u202bGo\u202c \u200d home\u200b.\u200f Now\n\u200b", "\u202bGo\u202c|home\u200b|.\u200f ¶ Now"},
		"joiners stay":        {"می\u200cروم 👩\u200d🔬", "می\u200cروم|👩\u200d🔬"},
	} {
		t.Run(name, func(t *testing.T) { equal(t, splitWith(t, nil, test.text), test.want) })
	}
}

func TestEachLineMayBeOneSentence(t *testing.T) {
	const text = "Yes. We can! Ask me.\nNo\n"
	equal(t, summary(readWords(t, text, corpus.File{Format: corpus.FormatSentences})), "Yes|.|We|can|!|Ask|me|. ¶ No")
	equal(t, splitWith(t, new(corpus.Splitting).ByLine(), text), "Yes|.|We|can|!|Ask|me|. ¶ No")
}

func TestRawTextShowsItsAbbreviations(t *testing.T) {
	for name, test := range map[string]struct {
		line   string // takes a name
		names  string
		text   string
		before string
		after  string
	}{
		"with capitals": {
			"Jana Mhe. %s alifika shuleni. Watu walimwona leo. Watu wote walikuja jana mchana.", "Okoth Zuri Baraka Imani Juma Neema Tumaini Asha",
			"Mhe. Pili yuko leo. Watu", "Mhe|. ¶ Pili|yuko|leo|. ¶ Watu", "Mhe.|Pili|yuko|leo|. ¶ Watu",
		},
		"without, beside a short last verb": {
			"काल प्रा. %s आले होते. मग सगळे घराकडे परतलेलेच. मग पाऊस सुरू झाल्यासारखेच.", "जोशी पाटील काळे मोरे शिंदे गोखले राणे साने",
			"आज प्रा. देव होते. मग", "आज|प्रा|. ¶ देव|होते|. ¶ मग", "आज|प्रा.|देव|होते|. ¶ मग",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var text strings.Builder
			for name := range strings.FieldsSeq(test.names) {
				fmt.Fprintf(&text, test.line+"\n", name)
			}
			stream := openStream(t, save(t, text.String(), corpus.File{}))
			sample, err := stream.SampleText(t.Context(), 1000)
			check(t, err)
			equal(t, strings.Join(sample, "\n")+"\n", text.String())
			var learner corpus.SplitLearner
			learner.Read(sample)
			learnt, err := learner.Learn(nil)
			check(t, err)
			equal(t, splitWith(t, nil, test.text), test.before)
			equal(t, splitWith(t, learnt, test.text), test.after)
			check(t, stream.Resplit(t.Context(), learnt))
			equal(t, stream.Sentences(), 3*len(sample))
		})
	}
}

func TestRulesOfALaterReleaseAreRefused(t *testing.T) {
	wantError(t, json.Unmarshal([]byte(`{"version": 3}`), new(corpus.Splitting)), "version 3", "upgrade")
}

func TestSplittingLosesNothingVisible(t *testing.T) {
	visible := func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}
	rapid.Check(t, func(r *rapid.T) {
		text := drawProse(r)
		passage, err := corpus.SplitText("text", text, drawSplitting(r))
		if err != nil { // it is mostly Chinese
			return
		}
		characters, found, end := []rune(text), "", 0
		for i, words := range passage.Sentences() {
			equal(r, len(passage.Offsets(i)), len(words))
			for _, offsets := range passage.Offsets(i) {
				if offsets[0] < end {
					r.Fatalf("the offsets %v overlap", passage.Offsets(i))
				}
				found, end = found+string(characters[offsets[0]:offsets[1]]), offsets[1]
			}
		}
		equal(r, strings.Map(visible, found), strings.Map(visible, text))
	})
}

func TestSplittingTakesLinearTime(t *testing.T) {
	for _, unit := range []string{"A. ", "a.", "ab: ", `a." `, "a/b.c", "a'", "Go. ", "a.[1]", "a-"} {
		took := func(repeats int) time.Duration {
			text, start := strings.Repeat(strings.Repeat(unit, repeats)+"\n", 16000/repeats), time.Now()
			_, err := corpus.SplitText("text", text, nil)
			check(t, err)
			return time.Since(start)
		}
		if short, long := took(10), min(took(1000), took(1000)); long > 10*short {
			t.Errorf("%q: %v in short lines, and %v in lines that are 100 times as long", unit, short, long)
		}
	}
}
