package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Row is one setting of one job. It reads and writes the job's own field.
type Row struct {
	// Key is its name in stored files, and Name that in flags and plans.
	Key, Name string
	Help      string
	// Auto, if set, says how the job chooses a value while the setting has its default.
	Auto    string
	Affects Scope

	tags  reflect.StructTag
	field reflect.Value
}

// Rows are settings, in the order of the table.
type Rows []Row

// Of returns the rows of a pointer to All, or to any part of it.
func Of(part any) (rows Rows) {
	for field, value := range reflect.ValueOf(part).Elem().Fields() {
		key, tag := field.Tag.Get("json"), field.Tag.Get
		if value.Kind() == reflect.Struct {
			rows = append(rows, Of(value.Addr().Interface())...)
		} else if key != "-" {
			rows = append(rows, Row{
				Key: key, Name: strings.ReplaceAll(key, "_", "-"), Help: tag("help"), Auto: tag("auto"), Affects: Scope(tag("affects")),
				tags: field.Tag, field: value,
			})
		}
	}
	return rows
}

// Defaults returns the settings of a new job.
func Defaults() (all All) {
	for _, row := range Of(&all) {
		row.field.Set(row.byDefault())
	}
	return all
}

// Within returns the settings with defaults in place of those that are empty, or have none of the scopes.
func (all All) Within(scopes ...Scope) All {
	for _, row := range Of(&all) {
		if row.String() == "" || !slices.Contains(scopes, row.Affects) {
			row.field.Set(row.byDefault())
		}
	}
	return all
}

// FillEmpty gives each setting that is an empty string its default.
func (rows Rows) FillEmpty() {
	for _, row := range rows {
		if row.String() == "" {
			row.field.Set(row.byDefault())
		}
	}
}

// Named returns the rows with those names.
func (rows Rows) Named(names ...string) Rows {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return !slices.Contains(names, row.Name) })
}

// Affecting returns the rows that change the result of a method with those scopes.
func (rows Rows) Affecting(scopes ...Scope) Rows {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.Affects != Any && !slices.Contains(scopes, row.Affects) })
}

// Values returns each row's text by its key.
func (rows Rows) Values() map[string]string {
	values := map[string]string{}
	for _, row := range rows {
		values[row.Key] = row.String()
	}
	return values
}

// Kind is that of the value.
func (r Row) Kind() reflect.Kind { return r.field.Kind() }

// IsAuto reports whether the value is left to the job.
func (r Row) IsAuto() bool { return r.Auto != "" && r.field.Equal(r.byDefault()) }

// String spells the value so that Restore gives it back exactly.
func (r Row) String() string {
	if number, err := json.Marshal(r.field.Interface()); err == nil && r.field.CanFloat() {
		return string(number)
	}
	return fmt.Sprint(r.field.Interface())
}

// Set takes a value as a user types it. Its error continues a sentence that begins with the setting's name.
func (r Row) Set(text string) error {
	if err := r.Restore(text); err != nil {
		return err
	}
	if r.IsAuto() && r.Kind() != reflect.String && r.Affects != "" { // the job would take it for "choose one"
		return fmt.Errorf("must be above %s; leave it out for the default", r)
	}
	return nil
}

// Restore takes a value that String gave.
func (r Row) Restore(text string) error {
	var parsed any = text
	var err error
	expected := "a whole number"
	switch r.field.Interface().(type) {
	case time.Duration:
		parsed, err = time.ParseDuration(text)
		expected = "a time such as 90s or 5m"
	case bool:
		parsed, err = strconv.ParseBool(text)
		expected = "true or false"
	case float64:
		parsed, err = strconv.ParseFloat(text, 64)
		expected = "a number"
	case int:
		parsed, err = strconv.Atoi(text)
	case uint64:
		parsed, err = strconv.ParseUint(text, 10, 64)
	}
	if err != nil {
		return fmt.Errorf("must be %s, not %q", expected, text)
	}
	r.field.Set(reflect.ValueOf(parsed).Convert(r.field.Type()))
	return nil
}

// Check says what is wrong with the value, as Set does. An empty string stands for the default.
func (r Row) Check() error {
	if r.IsAuto() || r.String() == "" {
		return nil
	}
	if allowed, listed := r.tags.Lookup("oneof"); listed {
		return notAmong(r.String(), strings.Split(allowed, ","))
	}
	bounds, bounded := r.tags.Lookup("range")
	if !bounded {
		return nil
	}
	least, greatest, _ := strings.Cut(bounds, ",")
	value := r.field.Convert(reflect.TypeFor[float64]()).Float()
	switch {
	case value >= bound(least) && value <= bound(greatest):
		return nil
	case greatest != "":
		return fmt.Errorf("must be from %s to %s", least, greatest)
	default:
		return errors.New("must be a number that is at least " + least)
	}
}

// bound reads one end of a range. An absent one is the greatest finite number.
func bound(text string) float64 {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.MaxFloat64
	}
	return number
}

func (r Row) byDefault() reflect.Value {
	r.field = reflect.New(r.field.Type()).Elem()
	if err := r.Restore(cmp.Or(r.tags.Get("default"), r.String())); err != nil {
		panic(fmt.Sprintf("settings: the default of %s %v", r.Name, err))
	}
	return r.field
}
