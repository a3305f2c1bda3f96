package tagging

import (
	"slices"
	"strings"
)

// abbreviatedTypes are in capitals in every corpus, so "Per" is a spreadsheet's doing.
var abbreviatedTypes = []string{"Per", "Loc", "Org", "Misc"}

// MendEntityCase gives tags that were typed into cells one spelling. A type that
// always has the same one after a proper prefix keeps it, as in B-creative-work.
func MendEntityCase(sentences [][]string, mendsAbbreviations bool) {
	spellings := map[string]string{}
	for _, tags := range sentences {
		for _, tag := range tags {
			prefix, entityType := SplitTag(tag)
			if prefix == 0 || mendsAbbreviations && slices.Contains(abbreviatedTypes, entityType) {
				continue
			}
			if upper := strings.ToUpper(entityType); spellings[upper] == "" || entityType == upper {
				spellings[upper] = entityType
			}
		}
	}
	for _, tags := range sentences {
		for i, tag := range tags {
			upper := strings.ToUpper(tag)
			prefix, entityType := SplitTag(upper)
			if prefix == 0 {
				continue
			}
			tags[i] = upper
			if spelling := spellings[entityType]; spelling != "" && spelling != entityType {
				tags[i] = upper[:len("B-")] + spelling
			}
		}
	}
}

// MendUniversalCase puts universal tags in capitals, unless the tags are of another set.
func MendUniversalCase(sentences [][]string) {
	isUniversal := func(tag string) bool { return IsUniversal(strings.ToUpper(tag)) }
	if Share(Decided(sentences), isUniversal) <= 0.5 {
		return
	}
	for _, tags := range sentences {
		for i, tag := range tags {
			if isUniversal(tag) {
				tags[i] = strings.ToUpper(tag)
			}
		}
	}
}

// MendRelationCase undoes the capital that a spreadsheet gives to the start of a cell, unless most relations have capitals.
func MendRelationCase(sentences [][]string) {
	if Share(Decided(sentences), func(relation string) bool { return relation == strings.ToLower(relation) }) <= 0.5 {
		return
	}
	for _, relations := range sentences {
		for i, relation := range relations {
			if relation != strings.ToUpper(relation) {
				relations[i] = strings.ToLower(relation)
			}
		}
	}
}
