package corpus_test

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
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
			var options corpus.File
			_, options.Splitting = stored(t, corpus.LearnSplitting(slices.Repeat(test.labeled, 3)))
			for _, content := range []string{test.text, `{"text": "` + test.text + `"}`, "id;text\n1;" + test.text} {
				equal(t, summary(readWords(t, content, options)), test.want)
				equal(t, summary(partsOf(t, openStream(t, save(t, content, options)))[0]), test.want)
			}
		})
	}
}

// stored returns rules as a model's folder has them, and as they are read from there.
func stored(t *testing.T, splitting *corpus.Splitting) (content string, read *corpus.Splitting) {
	t.Helper()
	encoded, err := json.Marshal(splitting)
	check(t, errors.Join(err, json.Unmarshal(encoded, &read)))
	return string(encoded), read
}

func TestAStoredSplittingQuotesNoNameAndNoRareWord(t *testing.T) {
	often := readLabeled(t, "en O\nSan B-LOC\nCarlos. I-LOC\nvive O\n\nla O\nsrta. B-PER\nRuiz. I-PER\ny O\n'umar B-PER\nven O\naprox. O\n'yan O\n\n"+
		"Villar. O\na@b.org O\n555-1234. O\nB-52. O\n'Ali O\nסמית' B-PER\nyok O\n", corpus.NER).Sentences
	rare := sentences("la oncol. dell' alba 'yar era")
	learnt := corpus.LearnSplitting(append(slices.Repeat(often, 5), rare...))
	content, read := stored(t, learnt)
	equal(t, read.Whole, []string{"'yan", "aprox."})
	equal(t, regexp.MustCompile(`(?i)carl|ruiz|umar|vill|org|555|ali|סמית|onco|dell|yar`).FindString(content), "")
	equal(t, splitWith(t, learnt, "oncol. Dell'alba 'yar"), "oncol.|Dell'|alba|'yar")

	// Raw text can show that a word is common, and the user can ask for one.
	learner := corpus.SplitLearner{KeepWhole: []string{"oncol."}}
	learner.Read([]string{"'yar 'yar 'yar dell'anno dell'arte dell'uomo"})
	asked, err := learner.Learn(rare)
	check(t, err)
	content, _ = stored(t, asked)
	equal(t, content, `{"version":2,"whole":["'yar","oncol."],"prefixes":["dell'"],"suffixes":["'yar"]}`)
}

func TestTheCheckHoldsSentencesOutAndSplitsTheirOwnText(t *testing.T) {
	// Only its own sentence shows that na is two words, and that a sentence may end in a comma.
	labeled := readLabeled(t, annotate(true, slices.Concat(
		[]string{"Vive na=en+a vila|,"}, eachOf("Vén do=de+o %s|.", "mar río val ceo sur"),
	)...), corpus.POS).Sentences
	equal(t, splitWith(t, corpus.LearnSplitting(labeled), "Vive na vila, Vén"), "Vive|en|a|vila|, ¶ Vén")
	held := corpus.CheckSplitting(labeled)
	equal(t, held.String(), `splitting raw text reproduces 93.3% of 30 held-out labelled words, and 4 of their 6 sentences; "na" becomes "na", not "en | a"`)
	check(t, held.Err(corpus.File{}))

	// The same sentences, as those to split like, are held out too.
	like, err := (&corpus.SplitLearner{Like: labeled}).Check(labeled)
	check(t, err)
	equal(t, like, held)
}

func TestTheCheckSaysThatItGuessedTheText(t *testing.T) {
	file, labeled := corpus.File{Path: "raw.txt"}, sentences("Ga aprox. ten .", "Sun zo nan .")
	equal(t, corpus.CheckSplitting(labeled).String(), "splitting raw text reproduces 87.5% of 8 held-out labelled words, and 2 of their 2 sentences "+
		`(the labelled file doesn't show its spaces, so they were guessed); "aprox." becomes "aprox | ."`)
	kept, err := (&corpus.SplitLearner{KeepWhole: []string{"aprox."}}).Check(labeled)
	check(t, err)
	equal(t, kept.Broken, 0)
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
