package corpus_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

func readLabeled(t *testing.T, content string, task corpus.Task) *corpus.Corpus {
	t.Helper()
	c, err := corpus.ReadLabeled(save(t, content, corpus.File{}), task)
	check(t, err)
	return c
}

func jsonLine(t rapid.TB, object map[string]any) string {
	t.Helper()
	line, err := json.Marshal(object)
	check(t, err)
	return string(line) + "\n"
}

// clusters are what doccano counts as one character each, when it is told to. A conjunct is two.
var clusters = map[string]int{"Ana": 3, "Ọ̀ṣun": 4, "दिल्ली": 3, "😀": 1, "👩‍🚒": 1, "Лев": 3, " ": 1, "\r\n": 1}

func TestOffsetsInAnyUnitGiveTheSameEntities(t *testing.T) {
	inUTF16 := func(text string) int { return len(utf16.Encode([]rune(text))) }
	for name, length := range map[string]func(string) int{
		"code points":          utf8.RuneCountInString,
		"UTF-16":               inUTF16,
		"bytes":                func(text string) int { return len(text) },
		"clusters":             func(text string) int { return clusters[text] },
		"CRLF as a code point": func(text string) int { return utf8.RuneCountInString(strings.TrimPrefix(text, "\r")) },
		"CRLF as a unit":       func(text string) int { return inUTF16(strings.TrimPrefix(text, "\r")) },
	} {
		t.Run(name, rapid.MakeCheck(func(r *rapid.T) {
			var content string
			var want []string
			// No two units agree on the first text, and the others may fit a wrong one by chance.
			words := []string{"Ana", "😀", "Ana", "Лев", "Ọ̀ṣun", "दिल्ली", "👩‍🚒", "Лев", "Ana", "Ọ̀ṣun", "Ana"}
			for range rapid.IntRange(1, 4).Draw(r, "texts") {
				text, at, spans := "", 0, [][]any{}
				for i, word := range words {
					tag, gap := "O", []string{" ", "\r\n"}[i%2]
					if content == "" || rapid.Bool().Draw(r, "entity") {
						tag, spans = "B-PER", append(spans, []any{at, at + length(word), "PER"})
					}
					text, at, want = text+word+gap, at+length(word)+length(gap), append(want, word+"/"+tag)
				}
				content += jsonLine(r, map[string]any{"text": text, "label": spans})
				words = rapid.SliceOfN(rapid.SampledFrom(words), 1, 5).Draw(r, "words")
			}
			c := readLabeled(t, content, corpus.NER)
			equal(r, strings.ReplaceAll(summary(c), " ¶ ", "|"), strings.Join(want, "|"))
			equal(r, summary(readLabeled(t, write(t, c, corpus.NER, c.Tags()), corpus.NER)), summary(c))
		}))
	}
}

func TestAWordIsCutOnlyOnEvidence(t *testing.T) {
	// Brackets mark the spans, each with its type first.
	for marked, want := range map[string]string{
		"[PMaria Sol]é left":  "Maria/B-P|Solé/I-P|left/O",
		"M[Paria] left":       "Maria/B-P|left/O",
		"[LTurku]ssa satoi":   "Turkussa/B-L|satoi/O",
		"[P김 씨]가 왔다":          "김/B-P|씨가/I-P|왔다/O",
		"[PRene]\u0301 left":  "Rene\u0301/B-P|left/O",
		"[PMa][Pria] left":    "Maria/B-P|left/O",
		"[PMaria]'s dog":      "Maria/B-P|'s/O|dog/O",
		"uya e[LGoli] manje":  "uya/O|e/O|Goli/B-L|manje/O",
		"in [D1990]s Oslo":    "in/O|1990/B-D|s/O|Oslo/O",
		"[LOslo][Obanken] sa": "Oslo/B-L|banken/B-O|sa/O",

		"to Ma[Pria Solé le]ft": "its offsets seem to be wrong",
		"[PMaria l]eft":         `in:1: "label" has the span "Maria l"`,
		"[PMa]r[Lia] left":      "overlap",
	} {
		text, spans := "", [][]any{}
		for i, piece := range strings.Split(marked, "[") {
			if inside, rest, _ := strings.Cut(piece, "]"); i > 0 {
				start := utf8.RuneCountInString(text)
				piece, spans = inside[1:]+rest, append(spans, []any{start, start + utf8.RuneCountInString(inside[1:]), inside[:1]})
			}
			text += piece
		}
		c, err := corpus.ReadLabeled(save(t, jsonLine(t, map[string]any{"text": text, "label": spans}), corpus.File{}), corpus.NER)
		if !strings.Contains(want, "/") {
			wantError(t, err, want)
			continue
		}
		check(t, err)
		equal(t, summary(c), want)
	}
	given := `{"text": "Turkussa", "tokens": ["Turku", "ssa"], "label": [[0, 5, "LOC"]]}`
	equal(t, summary(readLabeled(t, given, corpus.NER)), "Turku/B-LOC|ssa/O")
}

func TestPiecesGiveTheTagOfEachWordsFirst(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		tags := []string{"O", "B-PER", "I-PER", "B-LOC", "I-LOC"}
		keepsO, text, columns, pieces := rapid.Bool().Draw(r, "O is listed"), "", "", []any{}
		for range rapid.IntRange(1, 6).Draw(r, "words") {
			word, first := pick(r, "word", []string{"Bo"}, []string{"Mc", "Kay"}, []string{"Ka", "li", "na"}), pick(r, "tag", tags...)
			for i, piece := range word {
				tag := first
				if i > 0 && (keepsO || first != "O") {
					tag = pick(r, "later tag", tags...)
				}
				if tag != "O" || keepsO {
					pieces = append(pieces, map[string]any{"entity": tag, "word": "##" + piece, "start": len(text), "end": len(text) + len(piece)})
				}
				text += piece
			}
			text, columns = text+" ", columns+strings.Join(word, "")+"\t"+first+"\n"
		}
		got := readLabeled(t, jsonLine(r, map[string]any{"text": text, "entities": pieces}), corpus.NER)
		equal(r, summary(got), summary(readLabeled(t, columns, corpus.NER)))
	})
	for content, want := range map[string]string{
		`{"text": "Bo Ek wrote", "label": [[0, 2, "B-PER"], [3, 5, "I-PER"]]}`:                                                              "Bo/B-PER|Ek/I-PER|wrote/O",
		`{"text": "CD4", "label": [["0", "3", "B-cell"]]}` + "\n" + `{"text": "IL2", "label": [[0, 3, "gene"]]}`:                            "CD4/B-B-cell ¶ IL2/B-gene",
		`{"text": "to a@b.org", "label": [[3, 10, "E-MAIL"]]}`:                                                                              "to/O|a@b.org/B-E-MAIL",
		`{"text": "Kalina Bo", "entities": [{"entity_group": "PER", "start": 0, "end": 2}, {"entity_group": "PER", "start": 2, "end": 9}]}`: "Kalina/B-PER|Bo/I-PER",
	} {
		equal(t, summary(readLabeled(t, content, corpus.NER)), want)
	}
}

func TestEntitiesAsStringsAreFoundInTheText(t *testing.T) {
	for _, entities := range []string{
		`[{"text": "Bo Ek", "type": "PER"}, {"text": "Umeå", "type": "LOC"}]`,
		`[{"entity": "Umeå", "label": "LOC"}, {"entity": "Bo Ek", "label": "PER"}]`,
		`[{"word": "Bo Ek", "entity_group": "PER", "start": null, "end": null}, {"word": "Umeå", "entity_group": "LOC", "start": null, "end": null}]`,
		`[["Bo Ek", "PER"], ["Umeå", "LOC"]]`,
		`{"PER": ["Bo Ek"], "LOC": ["Umeå"], "ORG": []}`,
		`{"PER": "bo  ek", "LOC": "Umea\u030a"}`,
		`{"text": ["Bo Ek", "Umeå"], "label": ["PER", "LOC"]}`,
		`"[[\"Bo Ek\", \"PER\"], [\"Umeå\", \"LOC\"]]"`,
	} {
		content := `{"text": "No.", "entities": []}` + "\n" + `{"text": "Bo Ek left Umeå", "entities": ` + entities + "}"
		equal(t, summary(readLabeled(t, content, corpus.NER)), "No/O|./O ¶ Bo/B-PER|Ek/I-PER|left/O|Umeå/B-LOC")
	}
	for _, test := range []struct{ text, entities, want string }{
		{"Al saw Al in Alta", `[["Al", "P"]]`, "Al/B-P|saw/O|Al/B-P|in/O|Alta/O"},
		{"Will will go", `[["Will", "P"]]`, "Will/B-P|will/O|go/O"},
		{"York and New York", `[["York", "A"], ["New York", "B"]]`, "York/B-A|and/O|New/B-B|York/I-B"},
		{"Paris left Paris", `[["Paris", "P"], ["Paris", "L"]]`, "Paris/B-P|left/O|Paris/B-L"},
		{"Turkussa satoi", `[["Turku", "L"]]`, "Turkussa/B-L|satoi/O"},
		{"O’Neil's hat", `[["O'Neil", "P"]]`, "O’Neil/B-P|'s/O|hat/O"},
		{"去北京了", `[["北京", "L"]]`, "去/O|北/B-L|京/I-L|了/O"},

		{"Bo left", `[["Bo", "P"], ["Oslo", "L"]]`, `in:1: "entities" has the entity "Oslo", without offsets, which is not in the text`},
		{"New York", `[["York", "A"], ["New York", "B"]]`, "only inside a longer entity"},
		{"Paris", `[["Paris", "P"], ["Paris", "L"]]`, "several types"},
		{"Bo", `[["Bo", "P"], ["` + strings.Repeat("a", 1001) + `", "L"]]`, "over 1000 characters"},
	} {
		c, err := corpus.ReadLabeled(save(t, fmt.Sprintf(`{"text": %q, "entities": %s}`, test.text, test.entities), corpus.File{}), corpus.NER)
		if !strings.Contains(test.want, "/") {
			wantError(t, err, test.want)
			continue
		}
		check(t, err)
		equal(t, summary(c), test.want)
	}
}

func TestALanguageModelsSlipsCostASourceLittle(t *testing.T) {
	const answers = `{"text": "Bo left Oslo", "entities": [{"text": "Oslo", "type": "LOC", "start": 3, "end": 7, "confidence": 0.5}]}
{"text": "Al came", "entities": [{"text": "Al", "type": "PER"}, {"text": "Rome", "type": "LOC"}]}
{"text": "Di", "entities": [["Di", "per"]]}
{"text": "Cy ran", "entities": "I am sorry, but I cannot help with that."}`
	c, predictions, err := corpus.ReadPredictions(save(t, answers, corpus.File{}), corpus.NER)
	check(t, err)
	equal(t, fmt.Sprint(predictions), "[{[O O B-LOC] [] [0 0 0.5] []} {[B-PER ?] [] [0 0] []} {[B-PER] [] [0] []} {[? ?] [] [0 0] []}]")
	wantError(t, c.Unusable(), `in:2: "entities" has the entity "Rome"`, `in:4: "entities" is not a list of spans`)
}

func TestSpansOnEveryWordMayBePartsOfSpeech(t *testing.T) {
	const content = `{"text": "Bo can't", "label": [[0, 2, "PROPN"], [3, 5, "AUX"], [5, 8, "PART"]]}`
	c := readLabeled(t, content, corpus.POS)
	equal(t, summary(c), "Bo/PROPN|ca/AUX|n't/PART")
	_, err := corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.NER)
	wantError(t, err, "--task pos")
	written := write(t, c, corpus.POS, [][]string{{"NOUN", "VERB", "X"}})
	equal(t, strings.HasPrefix(written, strings.TrimSuffix(content, "}")), true)
	equal(t, summary(readLabeled(t, written, corpus.POS)), "Bo/NOUN|ca/VERB|n't/X")

	const numbers = `{"text": "Bo has 3 dogs", "label": [[7, 8, "NUM"]]}`
	equal(t, summary(readLabeled(t, numbers, corpus.NER)), "Bo/O|has/O|3/B-NUM|dogs/O")
	_, err = corpus.ReadLabeled(save(t, numbers, corpus.File{}), corpus.POS)
	wantError(t, err, "the spans are read as entities")
}

func TestSplitAlikeLetsEntitiesBeComparedByTheirCharacters(t *testing.T) {
	gold := readLabeled(t, `{"text": "The Oslo-Bergen line. Ab. Olav", "label": [[4, 8, "LOC"], [22, 30, "PER"]]}`, corpus.NER)
	predicted := readLabeled(t, `{"text": "The Oslo-Bergen line. Ab. Olav", "label": [[4, 15, "LOC"], [26, 30, "PER"]]}`, corpus.NER)
	alike := corpus.SplitAlike(gold, predicted)
	equal(t, summary(alike[0]), "The/O|Oslo/B-LOC|-Bergen/O|line/O|./O ¶ Ab/B-PER|./I-PER|Olav/I-PER")
	equal(t, summary(alike[1]), "The/O|Oslo/B-LOC|-Bergen/I-LOC|line/O|./O ¶ Ab/O|./O|Olav/B-PER")
	equal(t, alike[1].WrittenTags(), alike[1].Tags())

	other := readLabeled(t, `{"text": "The Oslo-Bodø line. Ab. Olav", "label": [[4, 8, "LOC"]]}`, corpus.NER)
	alike = corpus.SplitAlike(gold, other)
	wantError(t, corpus.SameWords(alike[0], alike[1]), `"-Bergen"`, `"-Bodø"`)
}
