package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/source"
)

// A model folder gets shared, and even the last part of a path may name a person or a client.
// So it calls a local source by its number among the sources.
func localName(k int) string { return fmt.Sprintf("local source %d", k+1) }

// sharedName is what the model folder calls source k.
func (j job) sharedName(k int) string {
	return cmp.Or(folder.OriginOf(j.Sources[k].About().Model).Name, localName(k))
}

func (j job) sharedEncoderName() string {
	return cmp.Or(folder.OriginOf(j.kept.Encoder).Name, localModel)
}

const localModel = "a local model"

// shared returns the result as the model folder has it.
func (j job) shared(result Result) Result {
	result.Sources = slices.Clone(result.Sources)
	for k := range result.Sources {
		result.Sources[k].Name = j.sharedName(k)
	}
	return result
}

// rememberSources lets this machine find the model's local sources again. The model is whole without that.
func (j job) rememberSources() {
	for _, s := range j.Sources {
		about := s.About()
		if folder.OriginOf(about.Model).Name != "" {
			continue
		}
		if err := folder.RememberPlace(about.Fingerprint, about.Name, string(j.out)); err != nil {
			j.Host.Say("can't note where %s is, so --view sources will need --source: %v", about.Name, err)
		}
	}
}

// findSource returns a name that opens the model's source k, or nothing if this machine knows of none.
func (l located) findSource(ctx context.Context, k int) string {
	stored := l.made.Sources[k]
	places := stored.Places(l.snapshot.Dir)
	for len(places) > 1 && !l.holds(ctx, places[0], stored.Fingerprint) {
		places = places[1:]
	}
	if len(places) == 0 {
		return ""
	}
	return places[0]
}

func (l located) holds(ctx context.Context, name, fingerprint string) bool {
	opened, err := source.OpenFor(ctx, l.host.Quiet(), source.Tagging, l.made.Task, []string{name}, nil)
	defer func() { _ = opened.Close() }() // it has not run
	return err == nil && opened[0].About().Fingerprint == fingerprint
}

// sourceNames returns those that open the model's sources. moved, if it has any, are the user's.
func (l located) sourceNames(ctx context.Context, moved []string) (names []string, err error) {
	if len(moved) == len(l.made.Sources) {
		return moved, nil
	}
	if len(moved) > 0 {
		return nil, settings.Usagef("the model has %d sources; give --source for all of them or for none", len(l.made.Sources))
	}
	for k := range l.made.Sources {
		names = append(names, l.findSource(ctx, k))
		if names[k] == "" {
			return nil, fmt.Errorf("can't find %s of %s: it has moved, or the model was trained elsewhere; %s", localName(k), l.name, nameTheSources)
		}
	}
	return names, nil
}

const nameTheSources = "name the model's sources with --source, in the order of its " + folder.ManifestFile
