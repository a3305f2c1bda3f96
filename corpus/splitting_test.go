package corpus_test

import (
	"encoding/json"
	"strings"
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
		"Afrikaans":         {sentences("dit is 'n boek"), "Dis 'n boek, g'n Jan s'n", "Dis|'n|boek|,|g'n|Jan|s'n"},
		"a word opens":      {sentences("'n man het 'n boek"), "G'n so'n", "G'n|so'n"},
		"typographer's 'y":  {sentences("ga 'yan sanda"), "Ga ‘yan sanda", "Ga|‘yan|sanda"},
		"characters":        {sentences("我 来 了 。"), "你好。", "你|好|。"},
		"Ethiopic stops":    {nil, "ሰላም ነው፡፡ ደህና፡ነኝ፡፡", "ሰላም|ነው|፡፡ ¶ ደህና|፡|ነኝ|፡፡"},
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
	equal(t, corpus.LearnSplitting(labeled).Whole, []string{"'yan"})
}

func TestCheckSplitting(t *testing.T) {
	file := corpus.File{Path: "raw.txt"}
	// Only 'yan occurs in both halves.
	held := corpus.CheckSplitting(sentences("ga 'yan Ab. Bo", "'yan sun zo nan"))
	equal(t, held, corpus.SplitCheck{Words: 8, Broken: 1, Share: 0.875, Example: "Ab.", Pieces: []string{"Ab", "."}})
	equal(t, held.String(), `splitting raw text reproduces 87.5% of the 8 labelled words; "Ab." becomes "Ab | ."`)
	check(t, held.Err(file))
	check(t, corpus.CheckSplitting(nil).Err(file))
	wantError(t, corpus.CheckSplitting(sentences("我们 喜欢 北京", "他们 明天 回家")).Err(file), "raw.txt: ", "100%", "我们", "--format tokens")
}

func TestUsersKeepWordsWhole(t *testing.T) {
	splitting, err := corpus.LearnSplitting(sentences("Bo 's well - off")).Keeping("‘Yan", "let's", "e-mail", "Prof.")
	check(t, err)
	equal(t, summary(readWords(t, "Let's e-mail Prof. Bo's 'yan-a\n", corpus.File{Splitting: splitting})), "Let's|e-mail|Prof.|Bo|'s|'yan|-|a")
	_, err = (*corpus.Splitting)(nil).Keeping("New York")
	wantError(t, err, "New York", "without spaces")
}

func TestRawTextShowsWhichApostrophesAreLetters(t *testing.T) {
	text := strings.Repeat("Sun ga ‘yan sanda. Ya ce ‘zo nan’ jiya. Ya ce 'da safe\nda rana da dare da yamma da mu\n", 3) + "Ga 'ya'ya nan\n"
	stream := openStream(t, save(t, text, corpus.File{}))
	before := stream.WordCount()
	check(t, stream.KeepApostrophes(t.Context()))
	equal(t, stream.File().Splitting.Whole, []string{"'yan"})
	equal(t, stream.WordCount(), before-3)
	equal(t, partsOf(t, stream)[0].Sentences[0].Words, strings.Fields("Sun ga ‘yan sanda ."))
}

func TestWrappedParagraphs(t *testing.T) {
	c := readWords(t, "We met Ana\r\nRuíz today. She\r\nleft\r\n \r\nthen rain", corpus.File{Format: corpus.FormatParagraphs})
	equal(t, summary(c), "We|met|Ana|Ruíz|today|. ¶ She|left ¶ then|rain")
	equal(t, c.Record(1).Offsets(), [][2]int{{23, 26}, {27, 31}})
	equal(t, c.Sentences[2].Line, 5)
}
