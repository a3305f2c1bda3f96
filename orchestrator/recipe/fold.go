package recipe

import "slices"

// ForFold returns the recipe by which a learner is made again without one of that many parts of every corpus. Its steps
// are fewer in proportion than those that the job took, which lengths has for the stages that end by themselves. It compares nothing.
func (r Recipe) ForFold(learner, folds int, lengths map[int]int) Recipe {
	share := func(whole int) int { return (whole*(folds-1) + folds - 1) / folds }
	var stages []Stage
	for index, stage := range r.Stages {
		if !r.serves(stage, learner) {
			continue
		}
		if length := lengths[index]; length > 0 {
			stage.Steps = length
			if stage.Until == Agrees {
				stage.Until = ""
			}
		}
		stage.Steps, stage.Least, stage.Text.Count, stage.Rivals = share(stage.Steps), share(stage.Least), share(stage.Text.Count), nil
		stages = append(stages, stage)
	}
	r.Stages = stages
	return r
}

// serves reports whether a stage has a part in a learner's weights. What a teacher's folds read only weighs it against others.
func (r Recipe) serves(stage Stage, learner int) bool {
	if stage.Learner == learner || r.Learners[learner].Soup == r.Learners[stage.Learner].Soup { // as in tri-training
		return stage.Fold.Of == 0
	}
	return slices.ContainsFunc(r.Stages, func(taught Stage) bool {
		isTeacher := taught.Learner == learner && taught.Loss != nil && taught.Loss.Teachers != nil && slices.Contains(taught.Loss.Teachers.Adapted, stage.Learner)
		return isTeacher && (stage.Fold.Of == 0 || taught.Mu > 0)
	})
}
