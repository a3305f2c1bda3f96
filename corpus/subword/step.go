package subword

import "fmt"

// step is one normalizer, pre-tokenizer or post-processor of tokenizer.json.
// It stays a map so that saving keeps the options that don't affect ids.
type step map[string]any

func (s step) kind() string { return s.text("type") }

func (s step) text(key string) string {
	value, _ := s[key].(string)
	return value
}

func (s step) flag(key string, fallback bool) bool {
	if value, ok := s[key].(bool); ok {
		return value
	}
	return fallback
}

func (s step) list(key string) []any {
	values, _ := s[key].([]any)
	return values
}

func asStep(value any) step {
	if s, ok := value.(step); ok {
		return s
	}
	fields, _ := value.(map[string]any)
	return fields
}

// flatten lists the steps of nested Sequences, which keep their members under key.
func (s step) flatten(key string) []step {
	if s == nil {
		return nil
	}
	if s.kind() != "Sequence" {
		return []step{s}
	}
	var steps []step
	for _, member := range s.list(key) {
		steps = append(steps, asStep(member).flatten(key)...)
	}
	return steps
}

// sequence is the inverse of flatten.
func sequence(key string, steps []step) step {
	switch len(steps) {
	case 0:
		return nil
	case 1:
		return steps[0]
	}
	members := make([]any, len(steps))
	for i, s := range steps {
		members[i] = s
	}
	return step{"type": "Sequence", key: members}
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%s is not supported; choose a model with one of the tokenizers that docs/models.md lists",
		fmt.Sprintf(format, args...))
}
