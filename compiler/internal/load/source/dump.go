package source

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// maxDumpSize bounds a file that is read piece by piece. Each piece is bounded by maxFileSize.
const maxDumpSize = 8 << 30

// dump is a large file's content as UTF-8 with LF line ends, which stays on disk. The caller closes it.
type dump struct {
	name string
	text io.ReaderAt
	size int64
	// namesKind is true if the text has "kind" or "apiVersion" anywhere.
	namesKind bool
	// copy is nil unless the text had to be put in a temporary file.
	copy *os.File
}

// openDump takes input whose first bytes have been read. A file that needs no conversion is used
// where it is. All else is copied, since kubectl says only at the end of a list what its items are.
func openDump(name string, start []byte, rest io.Reader) (*dump, error) {
	d, input := &dump{name: name}, io.MultiReader(bytes.NewReader(start), rest)
	if file, ok := rest.(*os.File); ok && isRegular(file) {
		converted, err := d.convert(io.Discard, input)
		if err != nil || !converted && start[0] < utf8.RuneSelf {
			d.text = file
			return d, err
		}
		input = io.NewSectionReader(file, 0, maxDumpSize+1)
	}
	var err error
	if d.copy, err = os.CreateTemp("", "ifoctl-scan-"); err != nil {
		// A container may have nowhere to write.
		var memory bytes.Buffer
		_, err := d.convert(&memory, input)
		d.text = bytes.NewReader(memory.Bytes())
		return d, err
	}
	// A dump may hold Secrets, so the copy loses its name at once. Windows refuses that until it is closed.
	_ = os.Remove(d.copy.Name())
	d.text = d.copy
	_, err = d.convert(d.copy, input)
	return d, err
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func (d *dump) close() {
	if d.copy != nil {
		_, _ = d.copy.Close(), os.Remove(d.copy.Name())
	}
}

// convert is decodeText for a stream. It reports whether any line end had to be changed.
func (d *dump) convert(to io.Writer, from io.Reader) (changed bool, err error) {
	chunks := bufio.NewScanner(transform.NewReader(from, unicode.BOMOverride(transform.Nop)))
	chunks.Buffer(make([]byte, 64<<10), 64<<10)
	chunks.Split(wholeCharacters)
	var seam []byte
	d.size = 0
	for lines := 0; chunks.Scan(); {
		chunk := normalizeLines(chunks.Bytes())
		changed = changed || !bytes.Equal(chunk, chunks.Bytes())
		if !isText(chunk) {
			return changed, notText(d.name, lines, chunk)
		}
		if d.size += int64(len(chunk)); d.size > maxDumpSize {
			return changed, diag.Errorf(diag.Position{File: d.name}, diag.Unreadable, "larger than the limit of %d GiB", maxDumpSize>>30)
		}
		if !d.namesKind {
			seam = append(seam[max(len(seam)-len("apiVersion"), 0):], chunk...)
			d.namesKind = namesKind(seam)
		}
		lines += bytes.Count(chunk, []byte("\n"))
		if _, err := to.Write(chunk); err != nil {
			return changed, diag.Errorf(diag.Position{File: d.name}, diag.Unreadable, "cannot copy it to the temporary folder: %v", err)
		}
	}
	if err := chunks.Err(); err != nil {
		return changed, unreadable(d.name, err)
	}
	return changed, nil
}

// wholeCharacters cuts a stream anywhere but inside a character, a CRLF, or a line end and the byte order mark after it.
func wholeCharacters(data []byte, atEOF bool) (int, []byte, error) {
	const lookBack = 16
	if len(data) == 0 || !atEOF && len(data) <= lookBack {
		return 0, nil, nil
	}
	for i := len(data) - 1; !atEOF && i > len(data)-lookBack; i-- {
		before, after := data[i-1], data[i]
		joined := before == '\r' && after == '\n' || (before == '\r' || before == '\n') && after == byteOrderMark[0]
		if utf8.RuneStart(after) && !joined {
			return i, data[:i], nil
		}
	}
	return len(data), data, nil
}

// read returns the bytes from one offset to another.
func (d *dump) read(start, end int64) ([]byte, error) {
	start, end = max(start, 0), min(end, d.size)
	if end-start > maxFileSize {
		return nil, tooLarge(d.name)
	}
	data := make([]byte, end-start)
	if n, err := d.text.ReadAt(data, start); n < len(data) {
		return nil, unreadable(d.name, err)
	}
	return data, nil
}

func (d *dump) reader() *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(d.text, 0, d.size), 64<<10)
}
