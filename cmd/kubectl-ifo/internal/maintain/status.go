package maintain

import "slices"

// State is how far a node has come.
type State string

// The states on the way.
const (
	Waiting   State = "Waiting"
	Draining  State = "Draining"
	Running   State = "Running"
	Returning State = "Returning"
)

// The states in which a node ends.
const (
	Done State = "Done"
	// Skipped was finished by an earlier run of the same holder.
	Skipped State = "Skipped"
	// Gone was deleted before its turn, as by an autoscaler.
	Gone State = "Gone"
	// Failed stopped the run.
	Failed State = "Failed"
	// Unfinished means that work on the node had started when the run was interrupted or timed out.
	Unfinished State = "Unfinished"
	// NotBegun was left as it was, and its request withdrawn.
	NotBegun State = "NotBegun"
)

// States returns every state, in the order in which a summary counts them.
func States() []State {
	return []State{Done, Skipped, Gone, Failed, Unfinished, Returning, Running, Draining, Waiting, NotBegun}
}

// Ended reports whether nothing more happens to a node in this state.
func (s State) Ended() bool {
	return s.Succeeded() || s == Failed || s == Unfinished || s == NotBegun
}

// Succeeded reports whether a node in this state needs no more maintenance.
func (s State) Succeeded() bool {
	return s == Done || s == Skipped || s == Gone
}

// Status is where one node stands.
type Status struct {
	Node   string `json:"node"`
	State  State  `json:"state"`
	Detail string `json:"detail,omitempty"`
	// Reason is that of the permit's condition Granted while the node is Waiting.
	Reason string `json:"-"`
	Permit string `json:"permit,omitempty"`
	// Held says that the run ended with the node cordoned and holding its slot.
	Held bool `json:"held,omitempty"`
	// Seconds is how long this process worked on the node, not counting the wait for its permit.
	Seconds float64 `json:"seconds,omitempty"`
}

// Result is how a run ended.
type Result string

// The results, which give the exit codes 0, 1 and 2.
const (
	Completed  Result = "Completed"
	Incomplete Result = "Incomplete"
	CannotTell Result = "CannotTell"
)

// Summary is the outcome of a run. Its JSON form is the output of maintain.
type Summary struct {
	Holder string   `json:"holder"`
	Result Result   `json:"result"`
	Nodes  []Status `json:"nodes"`
	// Error says why the run could not begin.
	Error string `json:"error,omitempty"`
}

func summarize(holder string, jobs []*job) Summary {
	summary := Summary{Holder: holder, Result: Completed, Nodes: statuses(jobs)}
	switch {
	case slices.ContainsFunc(jobs, func(j *job) bool { return j.unsure }):
		summary.Result = CannotTell
	case slices.ContainsFunc(jobs, func(j *job) bool { return !j.status.State.Succeeded() }):
		summary.Result = Incomplete
	}
	return summary
}
