package pin

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxArchive bounds an archive, packed or unpacked. It leaves 4 KiB for each entry's headers and padding.
const maxArchive = maxBytes + maxEntries*(4<<10)

// archive returns the files as a gzipped tar. It has no times or owners, so equal files give equal bytes.
func (c *Content) archive() ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	writer := tar.NewWriter(compressor)
	for _, name := range c.Names() {
		if err := writer.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(c.files[name]))}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(c.files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(writer.Close(), compressor.Close())
	return out.Bytes(), err
}

// unpack reads a gzipped tar. It refuses an entry by its header, before it decompresses the content.
func unpack(archive io.Reader) (*Content, error) {
	decompressor, err := gzip.NewReader(archive)
	if err != nil {
		return nil, fmt.Errorf("not a gzipped archive: %w", err)
	}
	content := &Content{files: map[string][]byte{}}
	limited := &io.LimitedReader{R: decompressor, N: maxArchive}
	reader := tar.NewReader(limited)
	for {
		header, err := reader.Next()
		switch {
		case limited.N == 0:
			return nil, fmt.Errorf("the archive unpacks to more than the limit of %d MiB", maxBytes>>20)
		case errors.Is(err, io.EOF):
			return content, nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return nil, fmt.Errorf("the archive is malformed: %w", err)
		}
		if err := content.unpackEntry(header, reader); err != nil {
			return nil, err
		}
	}
}

func (c *Content) unpackEntry(header *tar.Header, body io.Reader) error {
	name := header.Name
	switch header.Typeflag {
	case tar.TypeDir:
		return c.visit(strings.TrimSuffix(name, "/"))
	case tar.TypeSymlink, tar.TypeLink:
		return fmt.Errorf("%q is a link, which a pack may not hold", name)
	case tar.TypeReg:
		if err := c.admit(name, header.Size); err != nil {
			return err
		}
		c.files[name] = make([]byte, header.Size)
		if _, err := io.ReadFull(body, c.files[name]); err != nil {
			return fmt.Errorf("the archive is malformed in %q: %w", name, err)
		}
		return nil
	}
	return fmt.Errorf("%q is not a regular file", name)
}
