package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/test/controlplane"
)

// dumpForm is a way in which kubectl or an API server writes many objects.
type dumpForm struct {
	name                      string
	megabytes                 []int
	encode                    func(object map[string]any) ([]byte, error)
	opening, between, closing string
	// busyEvery says how many VMs there are for each that is migrating.
	busyEvery int
}

func dumpForms() []dumpForm {
	return []dumpForm{{
		name: "json-list", megabytes: []int{20, 200}, busyEvery: 10,
		encode:  func(object map[string]any) ([]byte, error) { return json.MarshalIndent(object, "        ", "    ") },
		opening: "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n        ", between: ",\n        ", closing: "\n    ],\n    \"kind\": \"List\"\n}\n",
	}, {
		name: "json-minified-all-busy", megabytes: []int{20, 200}, busyEvery: 1,
		encode:  func(object map[string]any) ([]byte, error) { return json.Marshal(object) },
		opening: `{"apiVersion":"v1","items":[`, between: ",", closing: `],"kind":"List"}`,
	}, {
		name: "yaml-list", megabytes: []int{5, 50}, busyEvery: 10,
		encode:  func(object map[string]any) ([]byte, error) { return yaml.Marshal([]any{object}) },
		opening: "apiVersion: v1\nitems:\n", closing: "kind: List\n",
	}, {
		name: "yaml-documents", megabytes: []int{5, 50}, busyEvery: 10,
		encode:  func(object map[string]any) ([]byte, error) { return yaml.Marshal(object) },
		between: "---\n",
	}}
}

// BenchmarkScan reports the peak RSS of `ifoctl scan -o json` on dumps of two sizes, beside that of the last release.
func BenchmarkScan(b *testing.B) {
	for _, form := range dumpForms() {
		for _, megabytes := range form.megabytes {
			b.Run(fmt.Sprintf("%s/%dMB", form.name, megabytes), func(b *testing.B) {
				file, busy := form.write(b, megabytes*1_000_000)
				b.Run("current", func(b *testing.B) { benchmarkScan(b, controlplane.Binary(b, "ifoctl"), file, busy) })
				b.Run("released", func(b *testing.B) { benchmarkScan(b, controlplane.ReleasedPath(b, "bin", "ifoctl"), file, busy) })
			})
		}
	}
}

func benchmarkScan(b *testing.B, binary, file string, busy int) {
	var peakKiB int64
	var cpu float64
	for b.Loop() {
		var stderr bytes.Buffer
		cmd := exec.Command(binary, "scan", "-f", file, "-o", "json")
		cmd.Stderr = &stderr
		if err := cmd.Run(); err != nil || !strings.Contains("\n"+stderr.String(), fmt.Sprintf("\n%d operations in", busy)) {
			b.Fatalf("want %d operations: %v\n%s", busy, err, &stderr)
		}
		peakKiB = max(peakKiB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	}
	b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
	b.ReportMetric(cpu/float64(b.N), "cpu-s/op")
	b.ReportMetric(float64(busy), "operations")
}

// write fills a file with VMs and pods in turn, and returns how many VMs are migrating.
// It keeps none in memory, since Linux counts this process's peak into that of a child.
func (f dumpForm) write(b *testing.B, size int) (name string, busy int) {
	g := NewWithT(b)
	template := func(fixture, status string) string {
		object := controlplane.Decode(b, readFile(g, controlplane.Path("test", "bench", fixture)))[0]
		object.SetName("name-NUMBER")
		object.SetUID("uid-NUMBER")
		object.SetNamespace("team-GROUP")
		text, err := f.encode(object.Object)
		g.Expect(err).NotTo(HaveOccurred())
		return strings.Replace(string(text), "Running", status, 1)
	}
	idle, migrating, pod := template("vm.yaml", "Running"), template("vm.yaml", "Migrating"), template("pod.yaml", "Running")

	name = filepath.Join(b.TempDir(), "dump")
	file, err := os.Create(name)
	g.Expect(err).NotTo(HaveOccurred())
	out, separator := bufio.NewWriter(file), f.opening
	for i, written := 0, 0; written < size; i++ {
		vm := idle
		if i%f.busyEvery == 0 {
			vm, busy = migrating, busy+1
		}
		n, _ := strings.NewReplacer("NUMBER", fmt.Sprint(i), "GROUP", fmt.Sprint(i/100)).WriteString(out, separator+vm+f.between+pod)
		written, separator = written+n, f.between
	}
	fmt.Fprint(out, f.closing)
	g.Expect(out.Flush()).To(Succeed())
	g.Expect(file.Close()).To(Succeed())
	return name, busy
}

func readFile(g Gomega, name string) string {
	content, err := os.ReadFile(name)
	g.Expect(err).NotTo(HaveOccurred())
	return string(content)
}
