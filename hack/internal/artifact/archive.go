package artifact

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"time"
)

// Licence is the name of the licence's file, in the repository and in every archive.
const Licence = "LICENSE"

// File is a member of an archive. It has no owner or time.
type File struct {
	Name    string
	Mode    fs.FileMode
	Content []byte
}

// modified is the earliest time that a zip file can hold.
func modified() time.Time { return time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC) }

func readPrograms(dir fs.FS) ([]File, error) {
	entries, err := fs.ReadDir(dir, ".")
	if err != nil {
		return nil, err
	}
	members := make([]File, len(entries))
	for i, entry := range entries {
		members[i] = File{Name: entry.Name(), Mode: 0o755}
		if entry.Name() == Licence {
			members[i].Mode = 0o644
		}
		if members[i].Content, err = fs.ReadFile(dir, entry.Name()); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// TarGz returns a gzipped tar file.
func TarGz(members []File) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressor)
	for _, m := range members {
		header := &tar.Header{Name: m.Name, Mode: int64(m.Mode), Size: int64(len(m.Content)), ModTime: modified()}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(m.Content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	return out.Bytes(), err
}

// Zip returns a zip file.
func Zip(members []File) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.Name, Method: zip.Deflate, Modified: modified()}
		header.SetMode(m.Mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(m.Content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
