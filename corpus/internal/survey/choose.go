package survey

import (
	"slices"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Labels returns the fields that hold a task's labels, or are left empty for them:
// one of tags, or one of heads and one of relations. It returns none if the file has none.
func (s *Survey) Labels(task tagging.Task) ([]*Field, error) {
	if task == tagging.Dep {
		heads, relations, err := s.trees()
		if len(heads) == 0 || len(relations) == 0 {
			return nil, err
		}
		return []*Field{heads[0], relations[0]}, err
	}
	candidates := s.candidates(task)
	// GermEval has a column of inner entities, which a column of predictions is not.
	isNested := task == tagging.NER && s.Indexed && len(candidates) > 1 && !candidates[1].repeats.Holds()
	if len(candidates) < 2 || s.Declared && candidates[0].Role != format.NoRole || isNested || candidates[0].Role == format.Named {
		return candidates[:min(1, len(candidates))], nil
	}
	word, first, second := s.Layout.Words.Number, candidates[0].Number, candidates[1].Number
	return nil, s.errorf("columns %d and %d both hold %s tags; choose with --columns %d,%d or --columns %d,%d", first, second, task, word, first, word, second)
}

// Guesses is Labels, but prefers a column that is headed as predictions.
func (s *Survey) Guesses(task tagging.Task) ([]*Field, error) {
	if fields := s.predicted(task); len(fields) > 0 && fields[0].Filled {
		return fields, nil
	}
	return s.Labels(task)
}

func (s *Survey) predicted(task tagging.Task) []*Field {
	fields := s.where(func(f *Field) bool {
		return f.Role == format.Predicted && task != tagging.Dep && (!f.Filled || holdsSpans(f) == (task == tagging.NER))
	})
	return fields[:min(1, len(fields))]
}

// Confidences returns the field that says how sure the labels are, or nil.
func (s *Survey) Confidences() *Field {
	fields := s.where(func(f *Field) bool {
		return f.Role == format.Confidence && f.Filled || f.Role == format.NoRole && f.Name == "" && f.fractions.Holds()
	})
	if len(fields) == 0 {
		return nil
	}
	return fields[0]
}

// Targets returns the fields to write a task's labels in, in order. It returns none if the layout has no place for them.
func (s *Survey) Targets(task tagging.Task) ([]*Field, error) {
	if s.ReadOnly {
		return nil, nil
	}
	if task == tagging.Dep {
		heads, relations, err := s.trees()
		heads, relations = append(heads, s.spare(format.Head)...), append(relations, s.spare(format.Relation)...)
		switch {
		case len(heads) == 0 || len(relations) == 0:
			return nil, err
		case relations[0].Number < heads[0].Number:
			return []*Field{relations[0], heads[0]}, err
		}
		return []*Field{heads[0], relations[0]}, err
	}
	if fields := s.predicted(task); len(fields) > 0 {
		return fields, nil
	}
	fields, err := s.Labels(task)
	spare := s.spare(format.Universal)
	if task == tagging.NER {
		spare = s.spare(format.Entity)
	}
	switch {
	case err != nil:
		return nil, err
	// Spans that a person has submitted stay as they are, and new spans are only of entities.
	case len(fields) == 0 || fields[0].Role == format.Reviewed || fields[0].IsSpans() && task == tagging.POS:
		return spare, nil
	case fields[0].Role == format.Gold && len(spare) > 0:
		spare[0].Name = "pred"
		return spare, nil
	}
	return fields, nil
}

func (s *Survey) spare(role format.Role) []*Field {
	at := slices.IndexFunc(s.Spares, func(field format.Field) bool { return field.Role == role })
	if at < 0 {
		return nil
	}
	return []*Field{{Field: s.Spares[at]}}
}

func (s *Survey) trees() (heads, relations []*Field, err error) {
	heads, named := s.where(hasRole(format.Head)), s.where(hasRole(format.Named))
	if len(heads) > 0 && len(named) > 0 && named[0].Number > 0 {
		err = s.file.Errorf("--columns names a tag column, but trees have columns of their own; leave it out")
	}
	return heads, append(named, s.where(hasRole(format.Relation))...), err
}

// candidates trusts what is said of a field before what it holds.
func (s *Survey) candidates(task tagging.Task) []*Field {
	tests := []func(*Field) bool{hasRole(format.Named)}
	if task == tagging.NER {
		// In a header, "entity" may also stand above names or links.
		isNamed := func(f *Field) bool { return f.Role == format.Entity && (s.Declared || holdsSpans(f) || !f.Filled) }
		tests = append(tests, hasEntitySpans, isNamed, holdsEntities)
	} else {
		tests = append(tests, hasRole(format.Universal), hasRole(format.POS), holdsPOSSpans, holdsUniversal, s.holdsOtherPOS)
	}
	for _, test := range tests {
		if fields := s.where(test); len(fields) > 0 {
			return fields
		}
	}
	// A field may be meant for tags although its content doesn't show it.
	meant := s.where(func(f *Field) bool {
		isUnknown := !f.Filled || s.Declared && f.Numbered.Holds() && f.Names == nil || task == tagging.POS && !holdsSpans(f)
		isEmptyLast := !f.Filled && f.Name == "" && len(s.Spares) > 0 && f.Number+1 == s.Spares[0].Number
		return f.Role == format.AnyTag && isUnknown || isEmptyLast || f.Role == format.Spans && task == tagging.NER && !holdsPOSSpans(f)
	})
	return meant[:min(1, len(meant))]
}

// where leaves out a key that no line has, or that is for something else, such as topics.
func (s *Survey) where(test func(*Field) bool) []*Field {
	return slices.DeleteFunc(slices.Clone(s.fields), func(f *Field) bool {
		isPresent := f.fits || f.Broken && f.Role != format.AnyTag || f.Role == format.Named
		return !isPresent || f.isOther || !test(f)
	})
}

func (s *Survey) has(test func(*Field) bool) bool { return len(s.where(test)) > 0 }

func hasRole(role format.Role) func(*Field) bool {
	return func(f *Field) bool { return f.Role == role }
}

// hasEntitySpans is false for spans that are all empty. It is true for those that are mistaken, so that they are reported.
func hasEntitySpans(f *Field) bool {
	return !holdsPOSSpans(f) && (f.Role == format.Reviewed || f.Role == format.Spans && (f.Entities.IsMarked() || f.Broken))
}

func holdsPOSSpans(f *Field) bool { return f.spansArePOS.Holds() }

func holdsSpans(f *Field) bool     { return f.Entities.HoldsSpans() && !holdsPOSSpans(f) }
func holdsEntities(f *Field) bool  { return f.Entities.HoldsEntities() && !holdsPOSSpans(f) }
func holdsUniversal(f *Field) bool { return f.universal.Holds() }

// holdsOtherPOS is false beside entities, where other tags are a feature of an NER corpus, probably given by mistake.
func (s *Survey) holdsOtherPOS(f *Field) bool {
	return !holdsSpans(f) && f.otherPOS.Holds() && !s.has(holdsEntities)
}

// Scored returns the gold and the predicted field of a conlleval file.
func (s *Survey) Scored(task tagging.Task) ([]*Field, error) {
	named := s.where(hasRole(format.Named))
	if len(named) == 2 {
		return named, nil
	}
	pair := s.fields[max(0, len(s.fields)-2):]
	if gold, predicted := s.where(hasRole(format.Gold)), s.predicted(task); len(gold) == 1 && len(predicted) == 1 {
		return append(gold, predicted...), nil
	}
	if len(named) > 0 || s.Declared || len(pair) < 2 || !s.isScored(task, pair[0], pair[1]) {
		return nil, s.errorf("the last two columns are not gold and predicted %s tags; give predictions with --pred or --model, or use --columns WORD,GOLD,PREDICTED", task)
	}
	return pair, nil
}

// isScored is false for gold files that end in two columns of different
// tags: chunks and entities in CoNLL-2003, outer and inner entities in GermEval.
func (s *Survey) isScored(task tagging.Task, gold, predicted *Field) bool {
	if task == tagging.POS {
		return !holdsSpans(gold) && gold.otherPOS.Holds()
	}
	isNested := s.Indexed && !predicted.repeats.Holds()
	return holdsSpans(gold) && holdsEntities(gold) == holdsEntities(predicted) && !isNested
}

// MissingError says why a file has no labels for a task.
func (s *Survey) MissingError(task tagging.Task) error {
	const remedy = "or name the columns or keys with --columns WORD,TAG"
	switch {
	case task == tagging.POS && s.has(func(f *Field) bool { return hasEntitySpans(f) && f.Entities.IsMarked() }):
		return s.errorf("the spans are read as entities, since most words have none whose type is a universal part of speech such as NOUN; give each word one, or use --task ner")
	case task == tagging.NER && s.has(holdsPOSSpans):
		return s.errorf("the spans are parts of speech, not entities; use --task pos")
	case len(s.unread) > 0 && s.UnreadError() != nil:
		return s.UnreadError()
	case s.RawText && !s.has(hasEntitySpans) && len(s.chosen()) == 0:
		return s.errorf(`%s is raw text, without labels; give "tokens" and "tags" as lists or, for entities, "label": [[START, END, TYPE]]`, s.Layout.Words)
	case task == tagging.POS && s.has(holdsEntities):
		return s.errorf("the file has entity tags, not parts of speech; use --task ner, %s", remedy)
	case task == tagging.NER && s.has(holdsSpans):
		return s.errorf("the file has chunk tags, not entity tags; give another file, %s", remedy)
	case task == tagging.NER && (s.has(holdsUniversal) || s.has(s.holdsOtherPOS)):
		return s.errorf("the file has parts of speech, not entity tags such as B-PER and O; use --task pos, %s", remedy)
	}
	return s.errorf("no column or key holds %s tags; put a tag after each word, %s", task, remedy)
}
