package tagging

// Wording is how a treebank's sentence was written.
type Wording struct {
	Text  string // nothing, unless the file shows where the spaces were
	Fused []Fused
	// IsGlued says of each word that ends a token whether no space follows it.
	IsGlued []bool
	// Misfit is the ID of the first range that has no form, or other words than the sentence has left.
	Misfit string
	// IsName says of each word whether it is a proper noun. It is nil if the file has no parts of speech.
	IsName []bool
}

// Fused is a multiword token, such as do for de and o: the words from Start up to End, written as one.
type Fused struct {
	Start, End int
	Text       string
}

// Token is what stands in a text for one word, or for several.
type Token struct {
	Text  string
	Words []string
}

// Tokens returns those of a sentence.
func Tokens(words []string, fused []Fused) []Token {
	tokens := make([]Token, 0, len(words))
	for at := 0; at < len(words); {
		token := Token{words[at], words[at : at+1]}
		if len(fused) > 0 && fused[0].Start == at && at < fused[0].End && fused[0].End <= len(words) {
			token, fused = Token{fused[0].Text, words[at:fused[0].End]}, fused[1:]
		}
		tokens, at = append(tokens, token), at+len(token.Words)
	}
	return tokens
}
