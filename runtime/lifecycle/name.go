package lifecycle

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

// With the hash and any sequence number, these keep a name within 253 characters.
const (
	maxSubjectPart   = 150
	maxOperationPart = 63
)

// Name returns `<subject>-<operation>-<hash of UID and operation>-<sequence>`.
// The name is deterministic, so a retry or a new leader does not create a duplicate.
func (r Record) Name(sequence int) string {
	return r.namePrefix() + strconv.Itoa(sequence)
}

// Sequence is the inverse of Name. It returns 0 for a name of another operation or another form.
func (r Record) Sequence(name string) int {
	suffix, found := strings.CutPrefix(name, r.namePrefix())
	sequence, err := strconv.ParseUint(suffix, 10, 30)
	if !found || err != nil {
		return 0
	}
	return int(sequence)
}

func (r Record) namePrefix() string {
	sum := sha256.Sum256([]byte(string(r.Subject.UID) + "/" + r.Operation))
	readable := namePart(r.Subject.Name, maxSubjectPart) + namePart(r.Operation, maxOperationPart)
	return readable + hex.EncodeToString(sum[:5]) + "-"
}

// namePart returns text in lower-case letters, digits and dashes, ending in a dash unless nothing is left.
func namePart(text string, limit int) string {
	part := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(text))
	if part = strings.Trim(part[:min(len(part), limit)], "-"); part == "" {
		return ""
	}
	return part + "-"
}
