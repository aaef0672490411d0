package upgrade

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// matches returns the first group of each match.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	controlplane.Must(t, err, "reading a file")
	return string(text)
}

func help(t *testing.T, binary string, command ...string) string {
	t.Helper()
	result := controlplane.Run(t, exec.Command(binary, append(command, "--help")...))
	NewWithT(t).Expect(result.Code).To(BeZero(), result.Stderr)
	return result.Stdout + result.Stderr
}

// flagsOf returns each flag, and each flag with its shorthand, and each flag with its default.
func flagsOf(help string) []string {
	flags := slices.Concat(matches(`(?m)^ +(?:-\w, )?(--?[\w-]+)`, help), matches(`(?m)^ +(-\w, --[\w-]+)`, help))
	for _, match := range regexp.MustCompile(`(?m)^ +(?:-\w, )?(--?[\w-]+).*(?:\n +\t.*)?\(default "?([^"\s]*)"?\)$`).FindAllStringSubmatch(help, -1) {
		flags = append(flags, match[1]+"="+match[2])
	}
	return flags
}

func TestEveryReleasedCommandKeepsItsFlagsAndDefaults(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"ifoctl", "kubectl-ifo", "manager"} {
		released, current := controlplane.ReleasedPath(t, "bin", name), controlplane.Binary(t, name)
		expectKept(t, "flags of "+name, flagsOf(help(t, released)), flagsOf(help(t, current)))
		if name == "manager" {
			continue
		}
		commands := matches(`(?m)^(\w+)\t`, controlplane.Output(t, exec.Command(released, "__complete", "")))
		NewWithT(t).Expect(commands).To(ContainElement("version"))
		for _, command := range commands {
			before, after := help(t, released, command), help(t, current, command)
			expectKept(t, "flags of "+name+" "+command, flagsOf(before), flagsOf(after))
			if aliases := matches(`Aliases:\n +(.*)`, before); aliases != nil {
				NewWithT(t).Expect(after).To(ContainSubstring(aliases[0]))
			}
		}
	}
}

func TestEveryReleasedSettingIsStillRead(t *testing.T) {
	t.Parallel()
	// A bad value stops the manager with the setting's name. The cluster test covers those that take any text.
	refused := func(binary string, settings []string) []string {
		manager := exec.Command(binary)
		for _, name := range settings {
			manager.Env = append(manager.Env, name+"=not valid")
		}
		result := controlplane.Run(t, manager)
		NewWithT(t).Expect(result.Code).To(Equal(2), result.Stderr)
		return slices.DeleteFunc(slices.Clone(settings), func(name string) bool { return !strings.Contains(result.Stderr, name) })
	}
	const row = "(?m)^\\| (`[A-Z0-9_]+` \\|[^|]*)\\|"
	released := matches(row, read(t, controlplane.ReleasedPath(t, "docs", "operator.md")))
	expectKept(t, "settings with their defaults", released, matches(row, read(t, controlplane.Path("docs", "operator.md"))))
	names := matches("`([A-Z][A-Z0-9_]+)`", strings.Join(released, "\n"))
	expectKept(t, "settings", refused(controlplane.ReleasedPath(t, "bin", "manager"), names), refused(controlplane.Binary(t, "manager"), names))
}

func TestEveryReleasedMakeTargetAndVariableIsStillThere(t *testing.T) {
	t.Parallel()
	released, current := read(t, controlplane.ReleasedPath(t, "Makefile")), read(t, controlplane.Path("Makefile"))
	for what, pattern := range map[string]string{"targets": `(?m)^([a-z0-9-]+):.*## `, "variables": `(?m)^([A-Z_]+) *\?=`} {
		expectKept(t, "make "+what, matches(pattern, released), matches(pattern, current))
	}
}
