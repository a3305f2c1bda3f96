package subword

import (
	"unicode"

	"golang.org/x/text/unicode/rangetable"
)

// Hugging Face's BERT steps classify characters by the tables of Unicode 8, so
// a later mark or punctuation sign is an ordinary character to the models.
var unicode8 = rangetable.Assigned("8.0.0")

// Its normal forms and StripAccents use those of Unicode 9.
var unicode9 = rangetable.Assigned("9.0.0")

func isInUnicode9(r rune) bool { return unicode.Is(unicode9, r) }

func isMark(r rune) bool {
	switch r {
	case 0x1CF2, 0x1CF3: // letters now
		return true
	case 0x111C9: // punctuation then
		return false
	}
	return unicode.IsMark(r) && isInUnicode9(r)
}

// formerCategories holds the characters that have since joined or left Mn or P.
var formerCategories = map[rune]string{
	0x166D: "Po", 0x1734: "Mn", 0x1885: "Lo", 0x1886: "Lo", 0xA9BD: "Mc", 0x111C9: "Po", 0x1171E: "Mn",
}

func isControl(r rune) bool {
	if r == '\t' || r == '\n' || r == '\r' {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && unicode.Is(unicode8, r)
}

func isAccent(r rune) bool {
	if category, ok := formerCategories[r]; ok {
		return category == "Mn"
	}
	return unicode.Is(unicode.Mn, r) && unicode.Is(unicode8, r)
}

// isPunctuation follows BERT, which also counts ASCII's symbols ($, +, ^).
func isPunctuation(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	if category, ok := formerCategories[r]; ok {
		return category == "Po"
	}
	return unicode.IsPunct(r) && unicode.Is(unicode8, r)
}

// isWordCharacter is \w of Unicode regular expressions.
func isWordCharacter(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc,
		unicode.Other_Alphabetic, unicode.Join_Control)
}

// ideographs are the characters that BERT makes words of their own.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}
