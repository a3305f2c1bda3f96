package experiment

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/polyview/polyview/orchestrator/settings"
)

// change sets one row of the table of settings.
type change struct{ name, text string }

// changes are in rising order of strength.
type changes []change

// notForPlans are the rows that belong to the machine, and the seed, which is an axis of the grid.
var notForPlans = []string{"device", "threads", "store", "save-every", "seed"}

// settingReaders hands read the value of any row in that part of the table.
func settingReaders[Part any](read func(value)) readers {
	known := readers{}
	for _, row := range settings.Of(new(Part)) {
		if !slices.Contains(notForPlans, row.Name) {
			known[row.Name] = read
		}
	}
	return known
}

func readChanges[Part any](v value) (read changes) {
	v.fields(settingReaders[Part](func(v value) { read = append(read, readChange(v)) }))
	return read
}

func readChange(v value) change {
	row := settings.Of(new(settings.Defaults())).Named(v.key)[0]
	c := change{name: v.key}
	switch {
	case v.key == "encoder", v.key == "start" && !v.is(settings.StartAuto) && !v.is(settings.StartEncoder):
		c.text = v.model()
	case row.Kind() == reflect.Bool: // which YAML also spells yes and no
		c.text = strconv.FormatBool(v.truth())
	default:
		c.text = v.node.Value
		v.require(c.text != "", "%s needs one value", v.key)
	}
	err := row.Set(c.text)
	if err == nil {
		err = row.Check()
	}
	v.require(err == nil || c.text == "", "%s %v", v.key, err)
	return c
}

func (c changes) applyTo(given settings.All) settings.All {
	rows := settings.Of(&given)
	for _, one := range c {
		_ = rows.Named(one.name)[0].Set(one.text) // readChange has reported any error
	}
	return given
}

// named returns the changes to one row.
func (c changes) named(name string) changes {
	return where(c, func(one change) bool { return one.name == name })
}

func (c changes) byName() map[string]string {
	named := map[string]string{}
	for _, one := range c {
		named[one.name] = one.text
	}
	return named
}
