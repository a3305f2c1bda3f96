package start

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Starts are those of a run.
type Starts struct {
	Student Start
	// Soups are those that may be adapted, the best first.
	Soups []Start
	// Learner is the encoder that is first to learn the language, if any.
	Learner *checkpoint.Checkpoint
	// Competes is set if the student would gain nothing over its only teacher by being taught, and that may be the result.
	Competes bool
	// Choice is nil if the settings name the start.
	Choice *Choice
}

// finder has what the search for the starts needs. It fetches the named or default encoder only once that is wanted.
type finder struct {
	inputs.Inputs
	method  recipe.Method
	given   settings.All
	encoder func() (*checkpoint.Checkpoint, error)
	// adapted describes the named encoder, if polyview has adapted it.
	adapted func() *Adapted
	// stepsDown lets a lower effort's encoder stand in for one that the machine can't have.
	stepsDown bool
}

// OpenEncoder opens the one that the settings name, or the default.
func OpenEncoder(ctx context.Context, h host.Host, name string) (*checkpoint.Checkpoint, error) {
	model, err := h.Open(ctx, cmp.Or(name, recipe.DefaultEncoder))
	if err != nil {
		return nil, err
	}
	return model, model.CheckEncoder()
}

// Find returns the starts that the settings ask for. A run that has begun keeps the choice that it recorded.
func Find(ctx context.Context, in inputs.Inputs, method recipe.Method, given settings.All, recorded *Choice, stepsDown bool) (found Starts, err error) {
	f := finder{Inputs: in, method: method, given: given, stepsDown: stepsDown}
	f.encoder = sync.OnceValues(func() (*checkpoint.Checkpoint, error) { return OpenEncoder(ctx, in.Host, given.Encoder) })
	f.adapted = sync.OnceValue(func() *Adapted {
		if given.Encoder == "" {
			return nil
		}
		encoder, err := f.encoder()
		if err != nil { // which its other callers report
			return nil
		}
		return AdaptedFrom(ctx, in.Host, encoder)
	})
	switch given.Start {
	case settings.StartEncoder:
		found.Student.Kind = recipe.Bare
		found.Student.Encoder, err = f.encoder()
	case settings.StartAuto:
		found, err = f.amongSources(ctx, recorded)
	default:
		found.Student, err = f.earlierModel(ctx)
	}
	if err != nil || f.adapted() == nil || found.Student.Kind == recipe.Continued { // an earlier model has what it has
		return found, err
	}
	return found.With(f.adapted())
}

func (f finder) amongSources(ctx context.Context, choice *Choice) (found Starts, err error) {
	var chosen *checkpoint.Checkpoint
	if choice == nil || !f.stillHolds(*choice) {
		if choice, chosen, err = f.choose(ctx); err != nil {
			return Starts{}, err
		}
	}
	found.Choice = choice
	for _, family := range choice.Families {
		soup := f.soup(family)
		if soup.Eligible, err = f.isEligible(soup.Encoder); err != nil {
			return Starts{}, err
		}
		found.Soups = append(found.Soups, soup)
		f.Host.Say("soup %d: %s", len(found.Soups), f.describe(soup, family))
	}
	learns := choice.Knowledge != nil && choice.Knowledge.Learns
	switch {
	case chosen != nil || len(choice.Sources) > 0 && !learns:
	case choice.Encoder == "":
		chosen, err = f.encoder()
	default:
		chosen, err = OpenEncoder(ctx, f.Host, choice.Encoder)
	}
	if err != nil {
		return Starts{}, err
	}
	found.Student = Start{Kind: recipe.Fresh, Encoder: chosen}
	if len(choice.Sources) > 0 {
		found.Student = f.soup(choice.Family)
	}
	if learns {
		found.Learner = chosen
	}
	knowsAsMuch, err := f.soupKnowsAsMuch(found)
	found.Competes = knowsAsMuch && found.Soups[0].Eligible
	if found.Competes && len(f.Sources)+len(f.WordLists) > len(found.Soups[0].members) {
		// The other teachers are to add to what the soup knows. A bare encoder would first have to learn all of that.
		found.Student, choice.Family, found.Competes = found.Soups[0], choice.Families[0], false
	}
	f.Host.Say("start: %s", found.Student.Name(found.Student.Encoder.Name, f.sourceName))
	return found, err
}

// choose also returns the encoder that its choice names.
func (f finder) choose(ctx context.Context) (_ *Choice, encoder *checkpoint.Checkpoint, err error) {
	candidates, err := f.candidates()
	if err != nil {
		return nil, nil, err
	}
	var choice Choice
	if len(candidates) > 0 {
		j, err := f.newJudge(ctx)
		if err == nil {
			choice.Alone = j.alone
			choice.Families, err = j.families(ctx, candidates)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	encoder, err = f.student(ctx, &choice)
	if encoder != nil {
		choice.Encoder = encoder.Name
	}
	choice.Families = slices.DeleteFunc(choice.Families, func(family Family) bool {
		return choice.Alone[family.Sources[0]] < recipe.UsefulShare*slices.Max(choice.Alone) && !slices.Equal(family.Sources, choice.Sources)
	})
	return &choice, encoder, err
}

// candidates are the sources whose weights are of use.
func (f finder) candidates() (candidates []int, err error) {
	for k, s := range f.Sources {
		objection, err := f.objectTo(s.About().Model)
		if err == nil && objection == "" {
			candidates, err = append(candidates, k), checkMemory(s.About().Model)
		} else if err == nil {
			f.Host.Say("the model learns from the labels of source %s, but not from its weights: %s", s.About().Name, objection)
		}
		if err != nil {
			return nil, err
		}
	}
	return candidates, nil
}

// checkMemory refuses a job that can't hold a candidate's weights and the next that is averaged in, before any model runs.
func checkMemory(candidate *checkpoint.Checkpoint) error {
	weights, err := candidate.WeightBytes()
	return cmp.Or(err, host.CheckMemory(weights+weights/3))
}

func (f finder) soup(family Family) Start {
	soup := Start{Kind: recipe.Soup, Encoder: f.Sources[family.Sources[0]].About().Model}
	for _, k := range family.Sources {
		soup.members = append(soup.members, member{k, f.Sources[k].About().Model, f.Aligned[k].Mapping, slices.Contains(family.Headless, k)})
	}
	return soup
}

// stillHolds is false if the job now names an encoder that a recorded start does not descend from, and so is another run.
func (f finder) stillHolds(recorded Choice) bool {
	named := slices.Clone(recorded.Sources)
	for _, family := range recorded.Families {
		named = append(named, family.Sources...)
	}
	if slices.ContainsFunc(named, func(k int) bool { return k < 0 || k >= len(f.Sources) }) {
		return false
	}
	if len(recorded.Sources) == 0 {
		return f.given.Encoder == "" || recorded.Encoder == "" || recorded.Encoder == f.given.Encoder
	}
	eligible, err := f.isEligible(f.soup(recorded.Family).Encoder)
	return err == nil && eligible
}

// isEligible is false if the settings name an encoder that the model was not fine-tuned from.
func (f finder) isEligible(model *checkpoint.Checkpoint) (bool, error) {
	if f.given.Encoder == "" {
		return true, nil
	}
	encoder, err := f.encoder()
	if err != nil {
		return false, err
	}
	if adapted := f.adapted(); adapted != nil && f.given.Start == settings.StartAuto { // a soup has it only by way of its base
		if encoder = adapted.Base; encoder == nil {
			return false, nil
		}
	}
	return model.IsKin(encoder)
}

// objectTo says why a source is not to be trained, if it isn't. It fetches the default encoder only to settle a doubt.
func (f finder) objectTo(model *checkpoint.Checkpoint) (string, error) {
	if model == nil || model.IsONNX() {
		return "it has none that polyview can train", nil
	}
	own := read(model, f.Data.Sentences)
	if own.isSurelyFluent() {
		return "", nil
	}
	encoder, err := f.encoder()
	if err != nil {
		return "", err
	}
	kin, err := model.IsKin(encoder)
	if better := read(encoder, f.Data.Sentences); !kin && err == nil && !own.isAsFluentAs(better) {
		return fmt.Sprintf("it reads this language badly, with %.1f pieces a word and %.0f%% unknown words, where %s has %.1f and %.0f%%",
			own.piecesPerWord, 100*own.unknown, encoder.Name, better.piecesPerWord, 100*better.unknown), nil
	}
	return "", err
}

// earlierModel opens the model that --start names.
func (f finder) earlierModel(ctx context.Context) (Start, error) {
	model, err := f.Host.Open(ctx, f.given.Start)
	if err == nil {
		err = cmp.Or(model.CheckTagger(), model.CheckEncoder())
	}
	if err != nil {
		return Start{}, fmt.Errorf("--start takes auto, encoder or a trained model: %w", err)
	}
	mapping, err := labels.Map(f.Task, model.Labels, f.Labels)
	if err != nil || model.Head != task.HeadFor(f.Task) {
		return Start{}, fmt.Errorf("--start %s is not a model for these labels and --task %s; to take only its encoder, use --start encoder --encoder %[1]s", model.Name, f.Task)
	}
	if eligible, err := f.isEligible(model); !eligible {
		return Start{}, cmp.Or(err, settings.Usagef("--start %s was not fine-tuned from --encoder %s; leave out one of them", model.Name, f.given.Encoder))
	}
	f.Host.Say("start: %s", model.Name)
	return Start{Kind: recipe.Continued, Encoder: model, members: []member{{model: model, mapping: mapping}}}, nil
}

func (f finder) sourceName(k int) string { return f.Sources[k].About().Name }

func (f finder) describe(soup Start, family Family) string {
	judgedOn := "on the labelled sentences"
	if len(f.Data.Labeled) == 0 {
		judgedOn = "against the sources' mean"
	}
	return fmt.Sprintf("%s, with %.1f %s %s", soup.Name("", f.sourceName), family.Score, eval.Measure(f.Task), judgedOn)
}
