package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/maintain"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/permits"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// progress shows each node's status on stderr. A pipe gets a line for each update.
// A terminal gets a line for each new state, above a table that is redrawn in place.
type progress struct {
	out      *output
	holder   string
	stopped  chan struct{}
	animator sync.WaitGroup

	mutex sync.Mutex
	nodes map[string]*nodeProgress
	order []*nodeProgress
	// record is what a terminal has yet to print above the table.
	record []screen.Text
}

type nodeProgress struct {
	maintain.Status
	since time.Time
	// told holds the messages already printed in this state, since retries and refused evictions repeat the same ones.
	told sets.Set[string]
}

func startProgress(out *output) *progress {
	p := &progress{out: out, stopped: make(chan struct{}), nodes: map[string]*nodeProgress{}}
	if out.stderr.Terminal() {
		p.animator.Go(p.animate)
	}
	return p
}

// stop returns once the terminal is free for the answer.
func (p *progress) stop() {
	close(p.stopped)
	p.animator.Wait()
}

func (p *progress) Began(nodes []maintain.Status) {
	p.mutex.Lock()
	p.print(screen.Bold.Textf("Maintaining %s with --holder %s", text.Count(len(nodes), "node"), maintain.Quote(p.holder)))
	p.mutex.Unlock()
	for _, status := range nodes {
		p.Changed(status)
	}
}

func (p *progress) Changed(status maintain.Status) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	node := p.nodes[status.Node]
	if node == nil {
		node = &nodeProgress{}
		p.nodes[status.Node], p.order = node, append(p.order, node)
	}
	entered := node.State != status.State
	if entered {
		node.since, node.told = time.Now(), sets.New[string]()
	}
	node.Status = status

	news := status.Detail
	if status.Reason == v1alpha1.ReasonBudgetUsed {
		news = status.Reason // Its message changes with every grant, for every node in the queue.
	}
	worthALine := !node.told.Has(news) && (news != "" || status.State.Ended())
	if p.out.stderr.Terminal() {
		worthALine = entered && status.State != maintain.Waiting && status.State != recovering
	}
	if node.told.Insert(news); worthALine {
		p.print(p.stamped(status.Node, stateText(status.State), screen.Plain.Text(status.Detail)))
	}
}

func (p *progress) Noted(node, line string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.print(p.stamped(node, screen.Plain.Text(line)))
}

// showing is for a command that waits for one permit.
func (p *progress) showing(node string, state maintain.State) permits.Show {
	return func(_, message string) { p.Changed(maintain.Status{Node: node, State: state, Detail: message}) }
}

func (p *progress) stamped(node string, parts ...screen.Text) screen.Text {
	return screen.Join("  ", append([]screen.Text{screen.Dim.Text(p.out.now().Format(time.TimeOnly)), screen.Bold.Text(node)}, parts...)...)
}

func (p *progress) print(line screen.Text) {
	if p.out.stderr.Terminal() {
		p.record = append(p.record, line)
	} else {
		p.out.note(line)
	}
}

func (p *progress) animate() {
	region := screen.Region{Screen: p.out.stderr}
	for ticks := time.Tick(view.FrameInterval); ; {
		select {
		case <-ticks:
			_ = region.Draw(p.frame())
		case <-p.stopped:
			record, _ := p.frame()
			_ = region.Draw(record, nil)
			return
		}
	}
}

// frame puts the nodes that are being worked on first, since a terminal may have no room for the rest.
func (p *progress) frame() (record, table []screen.Text) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	record, p.record = p.record, nil
	var all []maintain.Status
	var working, waiting [][]screen.Text
	for _, node := range p.order {
		all = append(all, node.Status)
		row := []screen.Text{screen.Plain.Text(node.Node), stateText(node.State),
			screen.Dim.Text(time.Since(node.since).Truncate(time.Second).String()), screen.Plain.Text(node.Detail)}
		if node.State == maintain.Waiting {
			waiting = append(waiting, row)
		} else if !node.State.Ended() {
			working = append(working, row)
		}
	}
	if len(all) > 1 {
		table = []screen.Text{nil, screen.Bold.Textf("%s: %s", text.Count(len(all), "node"), tally(all))}
	}
	return record, append(table, (&screen.Table{}).Lines(slices.Concat(working, waiting))...)
}

// tally counts nodes by state, as in "3 done, 1 draining, 4 waiting".
func tally(nodes []maintain.Status) string {
	counts := map[maintain.State]int{}
	for _, node := range nodes {
		counts[node.State]++
	}
	var parts []string
	for _, state := range maintain.States() {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", strings.ToLower(strings.Replace(string(state), "Not", "not ", 1))))
		}
	}
	return strings.Join(parts, ", ")
}

func stateText(state maintain.State) screen.Text {
	styles := map[maintain.State]screen.Style{
		maintain.Done: screen.Green, maintain.Failed: screen.Red, maintain.Unfinished: screen.Red,
		maintain.Waiting: screen.Yellow, maintain.NotBegun: screen.Yellow, maintain.Skipped: screen.Dim, maintain.Gone: screen.Dim,
	}
	return cmp.Or(styles[state], screen.Cyan).Text(string(state))
}
