package main

import (
	"fmt"
	"io"
	"slices"

	"golang.org/x/perf/benchmath"
)

// sheet holds the figures of one scenario at one size.
type sheet struct {
	size int
	unit string
	rows []*row
}

// measure says what a row holds, and what is required of it.
type measure struct {
	name, unit string
	// atMost bounds the figure, and timesBaseline its ratio to the baseline's in the same run. Either may be nil.
	atMost, timesBaseline *float64
	// grows puts the row in the table of growth.
	grows bool
}

// row has one sample from each run.
type row struct {
	measure
	ours, baseline samples
}

type samples []float64

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

func (s samples) format(unit string) string {
	if len(s) == 0 {
		return ""
	}
	text := number(s.median()) + unit
	if least, greatest := number(slices.Min(s)), number(slices.Max(s)); least != greatest {
		text += " (" + least + " to " + greatest + ")"
	}
	return text
}

// number keeps three significant digits, and never uses an exponent for a large number.
func number(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

// add records one run's figure, and the baseline's if there is one.
func (s *sheet) add(m measure, ours float64, baseline ...float64) {
	at := slices.IndexFunc(s.rows, func(r *row) bool { return r.name == m.name })
	if at < 0 {
		at, s.rows = len(s.rows), append(s.rows, &row{measure: m})
	}
	s.rows[at].ours, s.rows[at].baseline = append(s.rows[at].ours, ours), append(s.rows[at].baseline, baseline...)
}

func (r *row) ratios() (ratios samples) {
	for i, baseline := range r.baseline {
		ratios = append(ratios, r.ours[i]/baseline)
	}
	return ratios
}

// result leaves no mark to be decided by noise: every run has to agree.
func result(least, greatest, limit float64) string {
	switch {
	case greatest <= limit:
		return "met"
	case least > limit:
		return "missed"
	default:
		return "undecided"
	}
}

// write prints the figures as Markdown, each beside its mark.
func (s *sheet) write(w io.Writer) {
	fmt.Fprintf(w, "\n| %d %s | Manager | Baseline | Ratio | At most | Result |\n|---|---|---|---|---|---|\n", s.size, s.unit)
	for _, r := range s.rows {
		var mark, outcome string
		if r.atMost != nil {
			mark, outcome = number(*r.atMost)+r.unit, result(slices.Min(r.ours), slices.Max(r.ours), *r.atMost)
		} else if r.timesBaseline != nil {
			mark, outcome = number(*r.timesBaseline)+" x", result(slices.Min(r.ratios()), slices.Max(r.ratios()), *r.timesBaseline)
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s |\n", r.name, r.ours.format(r.unit), r.baseline.format(r.unit), r.ratios().format(" x"), mark, outcome)
	}
}

// writeGrowth compares each size with every later one. No cost may grow faster than the size.
func writeGrowth(w io.Writer, sheets []*sheet) {
	for i, first := range sheets {
		first.writeGrowthTo(w, sheets[i+1:])
	}
}

func (s *sheet) writeGrowthTo(w io.Writer, sheets []*sheet) {
	for _, later := range sheets {
		limit := float64(later.size) / float64(s.size)
		fmt.Fprintf(w, "\n| From %d to %d %s | Growth | At most | Result |\n|---|---|---|---|\n", s.size, later.size, s.unit)
		for i, before := range s.rows {
			if after := later.rows[i].ours; before.grows {
				least, greatest := slices.Min(after)/slices.Max(before.ours), slices.Max(after)/slices.Min(before.ours)
				growth := samples{least, after.median() / before.ours.median(), greatest}
				fmt.Fprintf(w, "| %s | %s | %s x | %s |\n", before.name, growth.format(" x"), number(limit), growthResult(before.ours, after, limit))
			}
		}
	}
}

// significance is the two-sided p-value of three runs against three that do not overlap, with room for rounding.
const significance = 0.1 + 1e-9

// growthResult compares runs by rank, with the Mann-Whitney U test. Linear growth lies close to the limit,
// where a rule that every run must agree would only grow less sure with more runs.
func growthResult(before, after samples, limit float64) string {
	var allowed samples
	for _, run := range before {
		allowed = append(allowed, run*limit)
	}
	sample := func(runs samples) *benchmath.Sample {
		return benchmath.NewSample(slices.Clone(runs), &benchmath.DefaultThresholds)
	}
	if benchmath.AssumeNothing.Compare(sample(allowed), sample(after)).P > significance {
		return "undecided"
	}
	return result(after.median(), after.median(), allowed.median())
}
