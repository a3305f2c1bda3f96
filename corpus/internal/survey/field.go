package survey

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Field is what one field holds. Case is ignored, so that a wrong one is reported for the tag that has it.
type Field struct {
	format.Field
	Filled   bool // some word has a label
	Broken   bool // some block has something other than a value for each word
	Numbered tagging.Majority
	Entities tagging.EntityColumn

	fits, isOther                  bool // some block has a value for each word, or what is no label at all
	first                          string
	strays                         int // values that are neither entity tags nor universal ones
	universal, otherPOS, fractions tagging.Majority
	repeats                        tagging.Majority // its entities are those of the field before
	spansArePOS                    tagging.Majority // the words are in spans whose types are parts of speech
}

// IsSpans reports whether the file gives the field's labels as spans of a text.
func (f *Field) IsSpans() bool { return f.Role == format.Spans || f.Role == format.Reviewed }

// add tallies a block's values. Blank and open ones have no say.
func (f *Field) add(values []string, err error, words, before []string) {
	if err != nil {
		isMissing := errors.Is(err, format.ErrMissing)
		f.Broken, f.isOther = f.Broken || !isMissing, f.isOther || !isMissing && errors.Is(err, format.ErrOther)
		f.Filled = f.Filled || slices.ContainsFunc(values, isLabel)
		return
	}
	f.fits = true
	f.Filled = f.Filled || slices.ContainsFunc(values, isLabel)
	if f.Role == format.Head || f.Role == format.Relation || f.Role == format.Confidence {
		return
	}
	upper := make([]string, len(values))
	for i, tag := range values {
		if tag == "" || tag == tagging.Open {
			continue
		}
		number, isNumber := NumberIn(tag)
		f.Numbered.Vote(isNumber)
		f.fractions.Vote(strings.HasPrefix(tag, "0.") || strings.HasPrefix(tag, "1.0"))
		if isNumber && number >= 0 && number < len(f.Names) {
			tag = f.Names[number]
		}
		upper[i] = strings.ToUpper(tag)
		f.universal.Vote(tagging.IsUniversal(upper[i]))
		f.otherPOS.Vote(tag != words[i] && tagging.OtherPOS.MatchString(tag))
		if f.IsSpans() {
			_, spanType := tagging.SplitTag(tag)
			f.spansArePOS.Vote(tagging.IsUniversal(spanType))
		}
		if !tagging.IsKnown(upper[i]) {
			f.strays++
		}
		if tag != tagging.Outside && before != nil {
			f.repeats.Vote(tag == before[i])
		}
	}
	f.Entities.Add(upper)
}

func isLabel(value string) bool { return !tagging.IsMissing(value) && value != tagging.Open }

// NumberIn returns the whole number that a value spells.
func NumberIn(value string) (number int, isNumber bool) {
	if !tagging.IsNumber(strings.TrimPrefix(value, "-")) {
		return 0, false
	}
	number, err := strconv.Atoi(value)
	return number, err == nil
}
