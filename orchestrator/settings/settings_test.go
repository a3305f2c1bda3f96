package settings_test

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/orchestrator/settings"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestEveryRowIsWholeAndItsDefaultIsValid(t *testing.T) {
	all, seen := settings.Defaults(), map[string]bool{}
	for _, row := range settings.Of(&all) {
		if err := row.Check(); err != nil || row.Key == "" || row.Help == "" || seen[row.Key] {
			t.Errorf("%q: %v", row.Key, err)
		}
		seen[row.Key] = true
	}
	if all.Settings.BatchSize != 16 || all.SaveEvery.Minutes() != 5 || all.MultiView.Consensus != "kl" {
		t.Errorf("defaults %+v", all)
	}
}

func TestAValueThatTheJobWouldReplaceCannotBeTyped(t *testing.T) {
	all := settings.Defaults()
	for _, row := range settings.Of(&all).Named("aggregator-lr", "lr", "epochs") {
		if err := row.Set("0"); err == nil || !strings.Contains(err.Error(), "above 0") {
			t.Errorf("--%s 0: %v", row.Name, err)
		}
	}
}

func TestAllWrongValuesAreNamedTogether(t *testing.T) {
	all := settings.Defaults()
	for name, text := range map[string]string{"mu": "NaN", "head-lr": "+Inf", "batch-size": "0", "consensus": "vote", "threads": "-1"} {
		if err := settings.Of(&all).Named(name)[0].Set(text); err != nil {
			t.Fatal(err)
		}
	}
	if problems := settings.Check(all.Options, &all); len(problems) != 5 {
		t.Errorf("%q", problems)
	}
}

func TestSettingsComeBackFromTheirTextExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var given, restored settings.All
		given.Settings, given.MultiView = rapid.Make[settings.Steps]().Draw(t, "steps"), rapid.Make[settings.MultiView]().Draw(t, "multiView")
		values := settings.Of(&given).Values()
		for _, row := range settings.Of(&restored) {
			if err := row.Restore(values[row.Key]); err != nil {
				t.Fatal(err)
			}
		}
		if restored.Settings != given.Settings || restored.MultiView != given.MultiView {
			t.Fatalf("%+v became %+v", given, restored)
		}
	})
}
