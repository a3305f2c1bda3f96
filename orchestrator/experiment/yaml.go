package experiment

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/polyview/polyview/orchestrator/internal/host"
)

// problems collects all that is wrong with a plan, each thing once.
type problems []string

func (p *problems) err() error {
	if len(*p) == 0 {
		return nil
	}
	return errors.New(strings.Join(*p, "\n"))
}

// value is a part of a plan file. It knows its place, so that any later check can name the line.
type value struct {
	node      *yaml.Node
	file, key string
	problems  *problems
}

func readYAML(path string, found *problems) (value, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return value{}, fmt.Errorf("can't read the plan: %w", err)
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return value{}, fmt.Errorf("%s is empty; a plan needs task, languages and methods", path)
	} else if err != nil {
		return value{}, fmt.Errorf("%s is not valid YAML: %w", path, err)
	}
	if !errors.Is(decoder.Decode(&second), io.EOF) {
		return value{}, fmt.Errorf("%s holds several YAML documents; give each plan a file of its own", path)
	}
	return value{file: path, problems: found}.child("a plan", document.Content[0]), nil
}

func (v value) child(key string, node *yaml.Node) value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return value{node, v.file, key, v.problems}
}

func (v value) given() bool { return v.node != nil }

func (v value) isMapping() bool { return v.node.Kind == yaml.MappingNode }

func (v value) is(text string) bool { return v.node.Kind == yaml.ScalarNode && v.node.Value == text }

// require records a problem at the value's line unless ok, which it returns.
func (v value) require(ok bool, format string, arguments ...any) bool {
	if ok {
		return true
	}
	problem := fmt.Sprintf("%s:%d: %s", v.file, v.node.Line, fmt.Sprintf(format, arguments...))
	if !slices.Contains(*v.problems, problem) {
		*v.problems = append(*v.problems, problem)
	}
	return false
}

// entries visits a mapping in the order of the file.
func (v value) entries(visit func(key, entry value)) {
	if !v.require(v.isMapping(), "%s must be a mapping, with lines such as KEY: VALUE", v.key) {
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := v.child("a key", pair[0])
		if name := key.node.Value; key.require(!seen[name], "%q is given twice; keep one", name) {
			seen[name] = true
			visit(key, v.child(name, pair[1]))
		}
	}
}

// readers say what to do with each key that a mapping may have.
type readers map[string]func(value)

func (v value) fields(known readers) {
	v.entries(func(key, entry value) {
		read, found := known[entry.key]
		if key.require(found, "unknown key %q in %s; use %s", entry.key, v.key, strings.Join(slices.Sorted(maps.Keys(known)), ", ")) {
			read(entry)
		}
	})
}

func (v value) items() (items []value) {
	if v.require(v.node.Kind == yaml.SequenceNode && len(v.node.Content) > 0, "%s must be a list of one or more, in [ ] or on lines that start with -", v.key) {
		for _, node := range v.node.Content {
			items = append(items, v.child("an item of "+v.key, node))
		}
	}
	return items
}

// distinct reads a list in which nothing may repeat.
func distinct[T comparable](v value, read func(value) T) (all []T) {
	for _, item := range v.items() {
		before := len(*v.problems)
		one := read(item)
		if len(*v.problems) == before && item.require(!slices.Contains(all, one), "%s lists %v twice; keep one", v.key, one) {
			all = append(all, one)
		}
	}
	return all
}

// decode reads a scalar that fits.
func decode[T any](v value, fits bool, wanted string) (read T) {
	fits = fits && v.node.Kind == yaml.ScalarNode && v.node.Value != "" && v.node.ShortTag() != "!!null"
	v.require(fits && v.node.Decode(&read) == nil, "%s must be %s", v.key, wanted)
	return read
}

// whole looks at the tag, since the library would cut 2.5 to 2.
func whole[T int | uint64](v value) T {
	return decode[T](v, v.node.ShortTag() == "!!int" && !strings.HasPrefix(v.node.Value, "-"), "a whole number that is not negative")
}

func (v value) truth() bool { return decode[bool](v, true, "true or false") }

func (v value) text() string {
	text := decode[string](v, true, "a text")
	v.require(!strings.ContainsFunc(text, unicode.IsControl), "%s must be one line, without control characters", v.key)
	return text
}

// expanded is the text with its environment variables filled in. It is empty if one is not set.
func (v value) expanded() string {
	complete := true
	text := os.Expand(v.text(), func(name string) string {
		if name == "$" {
			return name
		}
		complete = v.require(os.Getenv(name) != "", "the environment variable %s is not set; set it, or write the path out", name) && complete
		return os.Getenv(name)
	})
	if !complete {
		return ""
	}
	return text
}

func (v value) besidePlan(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	path = filepath.Join(filepath.Dir(v.file), path)
	if path == "-" { // which would mean standard input
		return "./-"
	}
	return path
}

func (v value) path() string { return v.besidePlan(v.expanded()) }

// model is a folder beside the plan if there is one, and otherwise a Hugging Face name.
func (v value) model() string {
	name := v.expanded()
	if folder := v.besidePlan(name); host.Exists(folder) || strings.HasPrefix(name, ".") {
		return folder
	}
	return name
}
