package main

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestEverySizeIsPreparedBeforeTheirRunsAlternate(t *testing.T) {
	var steps []string
	sized := func(size int) func(func()) {
		return func(pass func()) {
			b := &bench{options: options{repeat: 2}, sheet: &sheet{size: size}, t: t, passTurn: pass}
			steps = append(steps, fmt.Sprint("prepare ", size))
			for range b.runs {
				steps = append(steps, fmt.Sprint("run ", size))
			}
		}
	}
	inTurns([]func(func()){sized(5), sized(50)})
	NewWithT(t).Expect(steps).To(HaveExactElements("prepare 5", "prepare 50", "run 5", "run 50", "run 5", "run 50"))
}

func TestAFailureAtOneSizeEndsThemAll(t *testing.T) {
	resumed := false
	code := controlplane.Main(func(t controlplane.T) {
		inTurns([]func(func()){
			func(pass func()) { pass(); resumed = true },
			func(func()) { t.Fatalf("this failure is the test's own") },
		})
	})
	g := NewWithT(t)
	g.Expect(code).To(Equal(1))
	g.Expect(resumed).To(BeFalse())
}
