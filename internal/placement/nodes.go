package placement

import "slices"

// Bounds that keep a record small enough to store. MaxNodes is Kubernetes' own limit for a cluster.
const (
	MaxNodes     = 5000
	maxNodeBytes = 512 << 10
)

// Of returns the placement on some sorted nodes. If they are too many for a record, it is partial, and has those that fit.
func Of(nodes []string, complete bool) Placement {
	fitting := fit(nodes)
	switch {
	case complete && len(fitting) == len(nodes):
		return Placement{Nodes: append([]string{}, nodes...)}
	case len(fitting) == 0:
		return Placement{}
	default:
		return Placement{PartialNodes: slices.Clone(fitting)}
	}
}

func fit(nodes []string) []string {
	size := 0
	for i, node := range nodes {
		if size += encodedSize(node); size > maxNodeBytes || i == MaxNodes {
			return nodes[:i]
		}
	}
	return nodes
}

// encodedSize is no less than a name's size in JSON, where a byte that no real node's name has can take six.
func encodedSize(name string) int {
	size := 0
	for _, char := range []byte(name) {
		if 'a' <= char && char <= 'z' || '-' <= char && char <= '9' {
			size++
		} else {
			size += len(`\u003c`)
		}
	}
	return size
}

// Union merges two sorted lists of nodes. It returns one of them if the other adds nothing.
func Union(a, b []string) []string {
	if len(a) == 0 {
		return b
	}
	if !slices.ContainsFunc(b, func(node string) bool { return !contains(a, node) }) {
		return a
	}
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

// Without returns the nodes of one sorted list that another lacks, as many as fit in a record.
func Without(all, some []string) []string {
	var rest []string
	for _, node := range all {
		if !contains(some, node) {
			rest = append(rest, node)
		}
	}
	return fit(rest)
}

func contains(sorted []string, node string) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}
