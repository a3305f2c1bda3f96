package corpus_test

import (
	"encoding/json"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func TestRawTextIsSplitAsTheLabelledSentencesAre(t *testing.T) {
	for name, test := range map[string]struct {
		labeled    []corpus.Sentence
		text, want string
	}{
		"Hausa":             {sentences("ga 'yan sanda"), "’Yan jam'iyya 'sun zo'", "’Yan|jam'iyya|'|sun|zo|'"},
		"hyphens kept":      {sentences("a one-day trip - fine"), "A two-week trip", "A|two-week|trip"},
		"hyphens split":     {sentences("a one - day trip"), "A two-week trip", "A|two|-|week|trip"},
		"abbreviations":     {sentences("Dr. Bo came ..."), "Ask (Dr. Ruiz). He knows...", "Ask|(|Dr.|Ruiz|)|. ¶ He|knows|..."},
		"a sentence's stop": {sentences("Bo said no."), "I said no. Then go", "I|said|no|. ¶ Then|go"},
		"English clitics":   {sentences("Bo 's dog does n't bark"), "Ana’s cat doesn't, O'Neil's can", "Ana|’s|cat|does|n't|,|O'Neil|'s|can"},
		"Catalan clitics":   {sentences("l' home"), "L'any d'ahir", "L'|any|d'ahir"},
		"rarely detached":   {sentences("Bo 's Al's Jo's"), "Ana's cat", "Ana's|cat"},
	} {
		t.Run(name, func(t *testing.T) {
			stored, err := json.Marshal(corpus.LearnSplitting(test.labeled))
			check(t, err)
			var options corpus.File
			check(t, json.Unmarshal(stored, &options.Splitting))
			for _, content := range []string{test.text, `{"text": "` + test.text + `"}`, "id;text\n1;" + test.text} {
				equal(t, summary(readWords(t, content, options)), test.want)
				equal(t, summary(partsOf(t, openStream(t, save(t, content, options)))[0]), test.want)
			}
		})
	}
}

func TestASplittingQuotesOnlyAbbreviationsAndClitics(t *testing.T) {
	labeled := sentences("Ana Ruiz a@b.org http://b.org/x R2-D2 B-52. 555-1234 Jo-Ann 'Umar 王小明 C/Mayor Villafranca. a - b - c - d - e - f - g - h - i - j - k - l - m - n 'yan EE.UU. e-mail ok")
	labeled = append(labeled, corpus.Sentence{Words: []string{"J.", "'Ali", "Ruiz.", "came"}, Tags: []string{"B-PER", "I-PER", "I-PER", "O"}})
	equal(t, corpus.LearnSplitting(labeled).Whole, []string{"'yan", "ee.uu.", "j."})
}

func TestCheckSplitting(t *testing.T) {
	file := corpus.File{Path: "raw.txt"}
	// Only 'yan occurs in both halves.
	held := corpus.CheckSplitting(sentences("ga 'yan Dr. Bo", "'yan sun zo nan"))
	equal(t, held, corpus.SplitCheck{Words: 8, Broken: 1, Share: 0.875, Example: "Dr.", Pieces: []string{"Dr", "."}})
	equal(t, held.String(), `splitting raw text reproduces 87.5% of the 8 labelled words; "Dr." becomes "Dr | ."`)
	check(t, held.Err(file))
	check(t, corpus.CheckSplitting(nil).Err(file))
	wantError(t, corpus.CheckSplitting(sentences("我们 喜欢 北京", "他们 明天 回家")).Err(file), "raw.txt: ", "100%", "我们", "--format tokens")
}
