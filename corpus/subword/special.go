package subword

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// The roles that a tokenizer must fill, under their names in tokenizer_config.json.
const (
	startRole   = "cls_token"
	endRole     = "sep_token"
	unknownRole = "unk_token"
)

const padRole, maskRole = "pad_token", "mask_token"

// usualTokens are the tokens that play each role when no file names one.
var usualTokens = map[string][]string{
	startRole:   {"[CLS]", "<s>"},
	endRole:     {"[SEP]", "</s>"},
	unknownRole: {"[UNK]", "<unk>"},
	padRole:     {"[PAD]", "<pad>"},
	maskRole:    {"[MASK]", "<mask>"},
	"bos_token": nil,
	"eos_token": nil,
}

// collectTokens fills in ids, roles and added.
func (d *definition) collectTokens() error {
	d.ids = make(map[string]int, len(d.model.vocabulary))
	maps.Copy(d.ids, d.model.vocabulary)
	added := make(map[string]addedToken)
	for _, token := range slices.Concat(d.settings.added, d.source.Added) {
		if id, ok := d.model.vocabulary[token.Content]; ok {
			token.ID = id
		}
		added[token.Content], d.ids[token.Content] = token, token.ID
	}
	for piece, id := range d.ids {
		if id < 0 || id >= math.MaxInt32 {
			return fmt.Errorf("the piece %q has the id %d", piece, id)
		}
	}
	if err := d.assignRoles(); err != nil {
		return err
	}

	specials := slices.Collect(maps.Values(d.roles))
	for _, key := range []string{"additional_special_tokens", "extra_special_tokens"} {
		for _, token := range d.settings.options.list(key) {
			specials = append(specials, tokenText(token))
		}
	}
	for _, content := range specials {
		if id, ok := d.ids[content]; ok && !added[content].Special {
			added[content] = addedToken{ID: id, Content: content, Special: true}
		}
	}
	d.added = slices.SortedFunc(maps.Values(added), func(a, b addedToken) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Content, b.Content))
	})
	return nil
}

func (d *definition) assignRoles() error {
	start, end, err := sequenceEnds(d.source.PostProcessor)
	if err != nil {
		return err
	}
	fromPipeline := map[string]string{startRole: start, endRole: end, unknownRole: d.model.UnknownToken}
	d.roles = make(map[string]string)
	for role, usual := range usualTokens {
		candidates := usual
		if named := cmp.Or(fromPipeline[role], tokenText(d.settings.options[role])); named != "" {
			candidates = []string{named}
		}
		for _, token := range candidates {
			if _, ok := d.ids[token]; ok {
				d.roles[role] = token
				break
			}
		}
	}
	for _, role := range []string{startRole, endRole, unknownRole} {
		if d.roles[role] == "" {
			return fmt.Errorf("the vocabulary lacks the %s, such as %s", role, usualTokens[role][0])
		}
	}
	return nil
}

// sequenceEnds returns the tokens that a post-processor puts around a sequence, if it puts any.
func sequenceEnds(processor step) (start, end string, err error) {
	for _, s := range processor.flatten("processors") {
		switch s.kind() {
		case "ByteLevel": // It only trims offsets.
		case "BertProcessing", "RobertaProcessing":
			if cls, sep := s.list("cls"), s.list("sep"); len(cls) > 0 && len(sep) > 0 {
				start, end = tokenText(cls[0]), tokenText(sep[0])
			}
		case "TemplateProcessing":
			var template []string
			for _, item := range s.list("single") {
				template = append(template, asStep(asStep(item)["SpecialToken"]).text("id"))
			}
			if len(template) != 3 || template[0] == "" || template[1] != "" || template[2] == "" {
				return "", "", unsupported("a template other than one token before the text and one after")
			}
			start, end = template[0], template[2]
		default:
			return "", "", unsupported("the post-processor %q", s.kind())
		}
	}
	return start, end, nil
}
