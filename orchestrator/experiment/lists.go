package experiment

import "slices"

// where returns the items that pass the test.
func where[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

// group returns the items of each key, with the keys in the order of their first use.
func group[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, found := places[key]; !found {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], item)
	}
	return groups
}

// firstOfEach keeps the first item with each key.
func firstOfEach[T any, K comparable](items []T, keyOf func(T) K) (first []T) {
	for _, same := range group(items, keyOf) {
		first = append(first, same[0])
	}
	return first
}

// keysOf returns the different keys, in the order of their first use.
func keysOf[T any, K comparable](items []T, keyOf func(T) K) (keys []K) {
	for _, item := range firstOfEach(items, keyOf) {
		keys = append(keys, keyOf(item))
	}
	return keys
}
