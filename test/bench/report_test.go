package main

import (
	"flag"
	"io"
	"math"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAMarkIsMetOrMissedOnlyIfEveryRunAgrees(t *testing.T) {
	for want, runs := range map[string][]float64{"met": {80, 90, 85}, "missed": {90.1, 95, 91}, "undecided": {80, 90.1, 85}} {
		figures := &sheet{}
		for _, run := range runs {
			figures.add(measure{name: "absolute", atMost: new(90.0)}, run)
			figures.add(measure{name: "relative", timesBaseline: new(0.9)}, run, 100)
		}
		var report strings.Builder
		figures.write(&report)
		NewWithT(t).Expect(strings.Count(report.String(), "| "+want+" |")).To(Equal(2), report.String())
	}
}

func TestGrowthIsHeldToThatOfTheSizeAndShowsItsSpread(t *testing.T) {
	small, large := &sheet{size: 10}, &sheet{size: 50}
	for _, noise := range []float64{1, 1.1, 1.2} {
		for i, name := range []string{"flat", "linear", "square"} {
			growth := math.Pow(5, float64(i))
			small.add(measure{name: name, grows: true}, 10*noise)
			large.add(measure{name: name, grows: true}, 10*noise*growth)
		}
	}
	var report strings.Builder
	writeGrowth(&report, []*sheet{small, large})
	NewWithT(t).Expect(strings.Split(report.String(), "\n")).To(ContainElements(
		"| flat | 1 x (0.833 to 1.2) | 5 x | met |", "| linear | 5 x (4.17 to 6) | 5 x | undecided |", "| square | 25 x (20.8 to 30) | 5 x | missed |"))
}

func TestEveryPairOfSizesIsCompared(t *testing.T) {
	var report strings.Builder
	writeGrowth(&report, []*sheet{{size: 5}, {size: 10}, {size: 50}})
	NewWithT(t).Expect(report.String()).To(MatchRegexp("(?s)From 5 to 10 .*From 5 to 50 .*From 10 to 50 "))
}

func TestGrowthIsDecidedByEnoughRunsAndNotByOneOutlier(t *testing.T) {
	g, before := NewWithT(t), samples{10, 10.1, 10.2, 10.3, 10.4, 10.5, 10.6}
	g.Expect(growthResult(before[:2], samples{20, 21}, 10)).To(Equal("undecided"))
	g.Expect(growthResult(before[:3], samples{90, 91, 150}, 10)).To(Equal("undecided"))
	g.Expect(growthResult(before, samples{90, 91, 150, 92, 93, 94, 95}, 10)).To(Equal("met"))
	g.Expect(growthResult(before, samples{120, 121, 50, 122, 123, 124, 125}, 10)).To(Equal("missed"))
	g.Expect(growthResult(before, samples{90, 120, 91, 121, 92, 122, 93}, 10)).To(Equal("undecided"))
}

func TestFlagsThatCannotBeMeasuredAreRefused(t *testing.T) {
	for args, want := range map[string]string{
		"-fleet 10000,999": "999 is less than -operations", "-pods 0": `"0" is not a positive number`, "-only cats": `"cats" is not one of vms,`,
	} {
		flags := flag.NewFlagSet("bench", flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		_, _, err := parse(flags, strings.Fields(args))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
