package controlplane

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	kubernetesVersion = "1.34"
	setupEnvtest      = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
)

// assets returns the folder that holds kube-apiserver and kubectl, installing them on first use.
func assets(t T) string {
	t.Helper()
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		dir, err := filepath.Abs(dir)
		Must(t, err, "reading KUBEBUILDER_ASSETS")
		for _, name := range []string{apiServer, "kubectl"} {
			_, err := exec.LookPath(filepath.Join(dir, name))
			Must(t, err, "KUBEBUILDER_ASSETS")
		}
		return dir
	}
	packages := []string{"kubernetes-server=" + kubernetesVersion, "kubernetes-client=" + kubernetesVersion, "etcd=3.4"}
	if dir, ok := conda(t, "controlplane", apiServer, packages...); ok {
		return dir
	}
	defer lock(t, cachePath(t, "envtest.lock"))()
	result := Run(t, exec.Command("go", "run", setupEnvtest,
		"use", kubernetesVersion+".x", "--bin-dir", cachePath(t, "envtest"), "--print", "path"))
	if result.Code != 0 {
		t.Fatalf("setup-envtest could not download a control plane. Install micromamba, or set KUBEBUILDER_ASSETS "+
			"to a folder with kube-apiserver and kubectl.\n%s", result.Stderr)
	}
	return strings.TrimSpace(result.Stdout)
}

// conda returns the bin folder of a cached conda-forge environment that has the program, or false if it cannot make one.
func conda(t T, environment, program string, packages ...string) (string, bool) {
	t.Helper()
	prefix := cachePath(t, environment)
	defer lock(t, prefix+".lock")()
	bin := filepath.Join(prefix, "bin")
	if exists(filepath.Join(bin, program)) {
		return bin, true
	}
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(installer); err != nil {
			continue
		}
		t.Logf("Installing %s into %s", strings.Join(packages, ", "), prefix)
		args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
		result := Run(t, exec.Command(installer, append(args, packages...)...))
		if result.Code == 0 {
			return bin, true
		}
		t.Logf("%s failed: %s", installer, result.Stderr)
		Must(t, os.RemoveAll(prefix), "removing a partial installation")
	}
	return "", false
}

func cachePath(t T, name string) string {
	t.Helper()
	dir, err := os.UserCacheDir()
	Must(t, err, "finding the cache folder")
	return filepath.Join(dir, "inflightops", name)
}

// lock keeps test packages, which run as separate processes, from writing the same files at once.
func lock(t T, path string) (unlock func()) {
	t.Helper()
	file, err := flock(path, 0)
	Must(t, err, "locking "+path)
	return func() { Must(t, file.Close(), "unlocking") }
}

// flock takes an exclusive lock, which lasts until the file is closed.
func flock(path string, flags int) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|flags); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// cached returns a folder in the cache, which fill writes if it is not there yet. An interrupted fill leaves nothing in use.
func cached(t T, name string, fill func(dir string)) string {
	t.Helper()
	dir := cachePath(t, name)
	defer lock(t, dir+".lock")()
	if !exists(dir) {
		partial := dir + ".partial"
		Must(t, errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o750)), "making "+partial)
		fill(partial)
		Must(t, os.Rename(partial, dir), "finishing "+dir)
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
