package artifact

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"
)

func sampleMembers(t *testing.T, built time.Time) []File {
	t.Helper()
	members, err := readPrograms(fstest.MapFS{
		"ifoctl":  {Data: []byte("binary"), Mode: 0o700, ModTime: built},
		"LICENSE": {Data: []byte("terms"), Mode: 0o600, ModTime: built},
	})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return members
}

func TestArchivesHoldAnExecutableAndAreReproducible(t *testing.T) {
	want := []File{{"LICENSE", 0o644, []byte("terms")}, {"ifoctl", 0o755, []byte("binary")}}
	for name, format := range map[string]struct {
		pack   func([]File) ([]byte, error)
		unpack func(Gomega, []byte) []File
	}{"tar.gz": {TarGz, untar}, "zip": {Zip, unzip}} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			archive, err := format.pack(sampleMembers(t, time.Unix(1e9, 0)))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(format.unpack(g, archive)).To(Equal(want))
			g.Expect(format.pack(sampleMembers(t, time.Unix(2e9, 0)))).To(Equal(archive))
		})
	}
}

func untar(g Gomega, archive []byte) (members []File) {
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	g.Expect(err).NotTo(HaveOccurred())
	reader := tar.NewReader(plain)
	for {
		header, err := reader.Next()
		if err != nil {
			g.Expect(err).To(MatchError(io.EOF))
			return members
		}
		content, err := io.ReadAll(reader)
		g.Expect(err).NotTo(HaveOccurred())
		members = append(members, File{header.Name, header.FileInfo().Mode(), content})
	}
}

func unzip(g Gomega, archive []byte) (members []File) {
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	g.Expect(err).NotTo(HaveOccurred())
	for _, file := range reader.File {
		content, err := fs.ReadFile(reader, file.Name)
		g.Expect(err).NotTo(HaveOccurred())
		members = append(members, File{file.Name, file.Mode(), content})
	}
	return members
}
