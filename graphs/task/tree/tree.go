// Package tree finds the best dependency tree for the scores of a sentence's arcs.
//
// It is Chu-Liu/Edmonds in Tarjan's (1977) form for dense graphs: follow best
// arcs backwards, and contract each cycle into one node. Root arcs are left out
// until one node holds every word. That is what an infinite penalty on them
// would do, so the tree has one root arc, and no score is changed to get it.
package tree

import "slices"

const root = 0

// Best returns each word's head in the maximum spanning tree that has exactly
// one word under the root, in O(words²) time and memory. Arcs may cross.
//
// scores is [words, 1+words]: scores[i*(words+1)+h] is the log-score of word
// i+1 having the head h, where 0 is the root. A word's score for itself is
// ignored, and NaN counts as -Inf. If every tree has an arc of -Inf, the result
// has as few as possible. Best panics if scores has another size.
func Best(scores []float64, words int) []int {
	if len(scores) != words*(words+1) {
		panic("tree: scores are not [words, 1+words]")
	}
	if words == 0 {
		return nil
	}
	g := newGraph(scores, words)
	// Each node of the path is entered from the next one.
	path := []*node{g.outermost[1]}
	for last := path[0]; last.size < words; last = path[len(path)-1] {
		g.chooseArc(last)
		source := g.outermost[last.arc.head]
		if start := slices.Index(path, source); start >= 0 {
			path, source = path[:start], g.contract(path[start:])
		}
		path = append(path, source)
	}
	path[0].arc = path[0].arcFrom(root)
	return g.expand()
}

type arc struct{ head, dependent int }

// node is a word, or a contracted cycle of nodes.
type node struct {
	word    int     // 0 for a cycle
	size    int     // in words
	entries []int32 // [1+words] for a cycle: the word in it that each head does best to enter by
	cycle   *node   // that it was contracted into
	arc     arc     // the best one into it
	weight  weight  // of arc, when it was chosen
	entered bool    // by the arc of a cycle around it, which replaces its own
}

func (n *node) arcFrom(head int) arc {
	if n.entries == nil {
		return arc{head, n.word}
	}
	return arc{head, int(n.entries[head])}
}

type graph struct {
	scores    []float64
	words     int
	nodes     []*node  // the words in order, then the cycles, inner before outer
	outermost []*node  // [1+words] the node that holds each word
	forgone   []weight // [1+words] the arcs of cycles that entering by each word would break
}

func newGraph(scores []float64, words int) *graph {
	g := &graph{scores: scores, words: words, outermost: make([]*node, 1+words), forgone: make([]weight, 1+words)}
	for word := 1; word <= words; word++ {
		g.outermost[word] = &node{word: word, size: 1}
		g.nodes = append(g.nodes, g.outermost[word])
	}
	return g
}

// gain is an arc's score, less those of the arcs that it would replace.
func (g *graph) gain(a arc) weight {
	return weightOf(g.scores[(a.dependent-1)*(g.words+1)+a.head]).minus(g.forgone[a.dependent])
}

// chooseArc gives a node its best arc from a word outside it.
func (g *graph) chooseArc(n *node) {
	for head := 1; head <= g.words; head++ {
		if g.outermost[head] == n {
			continue
		}
		candidate := n.arcFrom(head)
		if gain := g.gain(candidate); n.arc.head == root || gain.exceeds(n.weight) {
			n.arc, n.weight = candidate, gain
		}
	}
}

// contract takes O(words) for each member, and a node is a member only once.
func (g *graph) contract(members []*node) *node {
	cycle := &node{entries: make([]int32, 1+g.words)}
	for _, member := range members {
		member.cycle = cycle
		cycle.size += member.size
	}
	for word := 1; word <= g.words; word++ {
		if member := g.outermost[word]; member.cycle == cycle {
			g.outermost[word], g.forgone[word] = cycle, g.forgone[word].plus(member.weight)
		}
	}
	for i, member := range members {
		for head := range cycle.entries {
			if g.outermost[head] == cycle {
				continue
			}
			if candidate := member.arcFrom(head); i == 0 || g.gain(candidate).exceeds(g.gain(cycle.arcFrom(head))) {
				cycle.entries[head] = int32(candidate.dependent)
			}
		}
		member.entries = nil
	}
	g.nodes = append(g.nodes, cycle)
	return cycle
}

// expand opens the cycles from the outside in, and returns the heads.
func (g *graph) expand() []int {
	heads := make([]int, g.words)
	for _, n := range slices.Backward(g.nodes) {
		if n.entered {
			continue
		}
		heads[n.arc.dependent-1] = n.arc.head
		for inner := g.nodes[n.arc.dependent-1]; inner != n; inner = inner.cycle {
			inner.entered = true
		}
	}
	return heads
}
