package fault

// Suggest returns `Did you mean "x"?` for the candidate that word is most
// likely a misspelling of, or "" if none is close.
func Suggest(word string, candidates []string) string {
	const longest = 100 // The comparison takes quadratic time, so a longer word gets no suggestion.
	if len(word) > longest {
		return ""
	}
	best := -1
	mostEdits := max(1, min(3, (len(word)+1)/3)) // About a third of the word may be wrong.
	bestDistance := mostEdits + 1
	for i, candidate := range candidates {
		gap := len(candidate) - len(word)
		if max(gap, -gap) >= bestDistance {
			continue
		}
		edits := distance(word, candidate)
		hasAnyInCommon := edits < max(len(word), len(candidate))
		if edits < bestDistance && hasAnyInCommon {
			best = i
			bestDistance = edits
		}
	}
	if best < 0 {
		return ""
	}
	return Sprintf("Did you mean %q?", candidates[best])
}

// Choose suggests the nearest candidate or, failing that, lists them.
func Choose(word string, candidates []string) string {
	hint := Suggest(word, candidates)
	if hint != "" || len(candidates) == 0 {
		return hint
	}
	return Sprintf("Expected one of %q.", candidates)
}

// distance counts insertions, deletions, changes and swaps of neighbours, ignoring ASCII case.
func distance(a, b string) int {
	// Row i and column j of the table hold the distance between a[:i] and b[:j].
	width := len(b) + 1
	cost := make([]int, (len(a)+1)*width)
	for i := 0; i <= len(a); i++ {
		for j := 0; j <= len(b); j++ {
			at := i*width + j
			if i == 0 || j == 0 {
				cost[at] = i + j
				continue
			}
			change := cost[at-width-1]
			if lower(a[i-1]) != lower(b[j-1]) {
				change++
			}
			cost[at] = min(change, cost[at-1]+1, cost[at-width]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost[at] = min(cost[at], cost[at-2*width-2]+1)
			}
		}
	}
	return cost[len(cost)-1]
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
