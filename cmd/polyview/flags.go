package main

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
)

// single is a flag's one value. It counts its uses, so that a second one is not lost unnoticed.
type single struct {
	set      func(string) error
	initial  string
	isSwitch bool
	// lastCounts is set for a number, which a script may override by giving it again.
	lastCounts bool
	uses       int
	problem    error
}

// Set keeps its error for checkArguments, which reports all flags together.
func (s *single) Set(value string) error {
	s.uses++
	s.problem = s.set(value)
	return nil
}

func (s *single) String() string   { return s.initial }
func (s *single) IsBoolFlag() bool { return s.isSwitch }

// The help shows every generic flag with a value, but one after a switch is refused.
func init() {
	withValue := cli.FlagStringer
	cli.FlagStringer = func(flag cli.Flag) string {
		if generic, ok := flag.(*cli.GenericFlag); ok && generic.Value.(*single).isSwitch {
			return strings.Replace(withValue(flag), " value", "[=true|false]", 1)
		}
		return withValue(flag)
	}
}

// The flags write straight into a job, and show its value as their default.

func textFlag[S ~string](name string, value *S, usage string) cli.Flag {
	set := func(text string) error {
		*value = S(text)
		return nil
	}
	return &cli.GenericFlag{Name: name, Value: &single{set: set, initial: string(*value)}, Usage: usage}
}

func boolFlag(name string, value *bool, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Destination: value, Usage: usage, DisableDefaultText: true}
}

func listFlag(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

var placeholder = regexp.MustCompile(`\b(N|[A-Z]{3,})\b`)

// settingFlags returns a flag for each row of the table.
func settingFlags(rows settings.Rows) (flags []cli.Flag) {
	rows.FillEmpty()
	for _, row := range rows {
		usage := row.Help
		if at := placeholder.FindStringIndex(usage); at != nil && !strings.HasPrefix(usage[at[0]:], "ONNX") {
			usage = usage[:at[0]] + "`" + usage[at[0]:at[1]] + "`" + usage[at[1]:]
		}
		value := &single{set: row.Set, initial: row.String(), isSwitch: row.Kind() == reflect.Bool, lastCounts: row.Kind() != reflect.String}
		if row.IsAuto() {
			value.initial = row.Auto
		}
		flags = append(flags, &cli.GenericFlag{Name: row.Name, Value: value, Usage: usage})
	}
	return flags
}

// optionFlags connects a job to the screen, and returns the flags of the named options.
func optionFlags(options *orchestrator.Options, screen *display, names ...string) []cli.Flag {
	options.Notify, options.Progress = screen.notify, screen.progress
	return settingFlags(settings.Of(options).Named(names...))
}

func labelMapFlag(path *string) cli.Flag {
	return textFlag("label-map", path, "rename labels as this YAML `FILE` says, with lines such as PERSON: PER")
}

// modelFlags are those of the commands that tag with a model.
func modelFlags(options *orchestrator.ModelOptions, screen *display) []cli.Flag {
	return append([]cli.Flag{
		textFlag("view", &options.View, "target (the default), or sources to tag with the aggregated view"),
		listFlag("source", "with --view sources: where each source `MODEL` is now, if they have moved"),
		textFlag("store", &options.Store, "with --view sources: reuse and keep soft labels in `DIR`"),
		labelMapFlag(&options.LabelMap),
	}, optionFlags(&options.Options, screen, "device", "threads", "precision", "decode")...)
}

// shardFlag takes I/N.
func shardFlag(shard *orchestrator.Shard, usage string) cli.Flag {
	return &cli.GenericFlag{Name: "shard", Value: &single{set: shard.Set}, Usage: usage}
}
