// Command kubectl-ifo is the kubectl plugin that shows operations in flight, and gates maintenance on them.
package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The auth providers that kubectl has.
	"k8s.io/klog/v2"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cli"
)

func main() {
	// client-go logs the errors that it also returns, and those are reported with a remedy.
	klog.SetLogger(logr.Discard())

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Listening for it would undo nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		// A credential plugin or a full pipe cannot be cancelled.
		time.Sleep(cli.GraceAfterSignal(os.Args[1:]))
		os.Exit(cli.ExitCannotTell)
	})

	args := os.Args[1:]
	// kubectl completes a plugin's arguments by running kubectl_complete-NAME, which may be a link to this program.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	os.Exit(cli.Main(ctx, args, os.Stdout, os.Stderr))
}
