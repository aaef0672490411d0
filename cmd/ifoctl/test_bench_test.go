package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/inflightops/inflightops/test/controlplane"
)

// BenchmarkTest times `ifoctl test` as a whole process. The baselines are a process that does nothing, and the last release on its own packs.
func BenchmarkTest(b *testing.B) {
	const repository = "../.."
	b.Run("baseline", func(b *testing.B) { benchmarkCommand(b, repository, "version") })
	b.Run("released", func(b *testing.B) {
		benchmarkBinary(b, controlplane.ReleasedPath(b, "bin", "ifoctl"), controlplane.ReleasedPath(b), "test")
	})
	b.Run("one-pack", func(b *testing.B) { benchmarkCommand(b, repository, "test", "rules/generic") })
	b.Run("shipped", func(b *testing.B) { benchmarkCommand(b, repository, "test") })
	b.Run("tenfold", func(b *testing.B) { benchmarkCommand(b, multiplied(b, repository, 10), "test") })
	b.Run("shipped-mutate", func(b *testing.B) { benchmarkCommand(b, repository, "test", "--mutate") })
}

func benchmarkCommand(b *testing.B, folder string, args ...string) {
	benchmarkBinary(b, controlplane.Binary(b, "ifoctl"), folder, args...)
}

func benchmarkBinary(b *testing.B, binary, folder string, args ...string) {
	var cpu time.Duration
	var output []byte
	for b.Loop() {
		cmd := exec.Command(binary, args...)
		cmd.Dir = folder
		var err error
		if output, err = cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
	if count := regexp.MustCompile(`(\d+) cases:`).FindSubmatch(output); count != nil {
		cases, _ := strconv.ParseFloat(string(count[1]), 64)
		b.ReportMetric(1000*b.Elapsed().Seconds()/float64(b.N)/cases, "ms/case")
		b.ReportMetric(1000*cpu.Seconds()/float64(b.N)/cases, "cpu-ms/case")
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	b.Log(lines[len(lines)-1])
}

// multiplied returns a project with several copies of each pack and its suites. The copies share their CRDs.
func multiplied(b *testing.B, repository string, copies int) string {
	g := NewWithT(b)
	project := b.TempDir()
	g.Expect(os.CopyFS(filepath.Join(project, "testdata/schemas"), os.DirFS(filepath.Join(repository, "testdata/schemas")))).To(Succeed())
	for _, top := range []string{"rules", "testdata"} {
		files := os.DirFS(filepath.Join(repository, top))
		g.Expect(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			pack, _, inPack := strings.Cut(name, "/")
			if err != nil || entry.IsDir() || !inPack || pack == "schemas" {
				return err
			}
			content, err := fs.ReadFile(files, name)
			for i := range copies {
				suffix := fmt.Sprintf("-%d", i)
				target := filepath.Join(project, top, "copy"+suffix, name)
				err = errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, distinctCopy(g, content, suffix), 0o600))
			}
			return err
		})).To(Succeed())
	}
	return project
}

// distinctCopy renames rulesets and guards, and gives each expression a comment so that no copy is compiled from the cache.
func distinctCopy(g Gomega, content []byte, suffix string) []byte {
	isManifest := regexp.MustCompile(`(?m)^kind: (OperationRuleSet|Guard)$`).Match(content)
	if !isManifest && !regexp.MustCompile(`(?m)^kind: (Rule|Guard)Test$`).Match(content) {
		return content
	}
	var visit func(node *yaml.Node, path string)
	visit = func(node *yaml.Node, path string) {
		switch {
		case node.Kind != yaml.ScalarNode:
			for i, child := range node.Content {
				if node.Kind != yaml.MappingNode {
					visit(child, path)
				} else if i%2 == 1 {
					visit(child, path+"."+node.Content[i-1].Value)
				}
			}
		case strings.HasSuffix(path, ".ruleSet"), path == ".guard", isManifest && path == ".metadata.name":
			node.Value += suffix
		case isManifest && strings.HasSuffix(path, "xpression"):
			node.Value += " // " + suffix
		}
	}
	var out bytes.Buffer
	decoder, encoder := yaml.NewDecoder(bytes.NewReader(content)), yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			g.Expect(encoder.Close()).To(Succeed())
			return out.Bytes()
		}
		g.Expect(err).NotTo(HaveOccurred())
		visit(&document, "")
		g.Expect(encoder.Encode(&document)).To(Succeed())
	}
}
