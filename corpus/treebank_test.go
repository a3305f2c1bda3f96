package corpus_test

import (
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func TestATreebanksTextComesFromItsCommentsOrItsTokens(t *testing.T) {
	treebank := strings.ReplaceAll(`# newdoc id = a
# text = Vai,  sim.
1~Vai~_~_~_~_~_~_~_~_
2~,~_~_~_~_~_~_~_~_
3~sim.~_~_~_~_~_~_~_~_

# text = Another sentence's text
1-2~Do~_~_~_~_~_~_~_~SpaceAfter=No
1~De~_~_~_~_~_~_~_~_
2~o~_~_~_~_~_~_~_~_
2.1~vai~_~_~_~_~_~_~_~_
3~!~_~_~_~_~_~_~_~Gloss=x|SpaceAfter=No

1~Mar~_~_~_~_~_~_~_~_

# newpar
1~26 000~_~_~_~_~_~_~_~_
`, "~", "\t")
	for _, content := range []string{treebank, "\ufeff" + strings.ReplaceAll(treebank, "\n", "\r\n")} {
		c, err := corpus.ReadTreebank(corpus.File{Path: "in", Content: content})
		check(t, err)
		text, err := c.RawText()
		check(t, err)
		equal(t, text, "Vai,  sim. Do!Mar\n26 000\n")
	}
}

func TestAnnotationsFollowTheDeclaredColumns(t *testing.T) {
	c, err := corpus.ReadTreebank(corpus.File{Path: "in", Content: "# global.columns = ID UPOS FORM LEMMA\n1-2\t_\tdo\t_\n1\tADP\tde\tde\n2\tDET\to\tel\n"})
	check(t, err)
	annotations, err := c.Annotations()
	check(t, err)
	empty := []string{"_", "_"}
	equal(t, annotations, []corpus.Annotation{{
		Tokens: []corpus.Token{{Form: "do", End: 2, IsRange: true}},
		Lemmas: []string{"de", "el"}, UPOS: []string{"ADP", "DET"}, XPOS: empty, Features: empty,
	}})
}
