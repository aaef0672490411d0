// Package skim turns the API server's protobuf into JSON that has only some fields of each object.
//
// For a built-in kind, protobuf costs the API server a fraction of what JSON does. And since every
// protobuf field states its length, those that are not wanted are skipped without being read. The rest are written
// straight to JSON, with no Go object in between.
package skim

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// Accept asks for protobuf. A server may still answer in JSON.
const Accept = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON

// The numbers of the fields that wrap objects, from apimachinery's generated.proto files.
const (
	unknownRaw   = 2
	listMetadata = 1
	listItems    = 2
	eventType    = 1
	eventObject  = 2
	extensionRaw = 1
	entryKey     = 1
	entryValue   = 2

	frameHeaderBytes = 4
)

// magic begins each object that the API server sends as protobuf.
var magic = []byte("k8s\x00")

// Reader reads one kind. It is safe for concurrent use.
type Reader struct {
	fields fields
}

// NewReader keeps the fields at the given paths, such as "spec.volumes.name", and what identifies an object.
// A path that ends at an object keeps none of its fields, and so shows only whether it is there. Empty strings are left out.
// It panics on a path that the kind does not have.
func NewReader(kind runtime.Object, paths ...string) *Reader {
	r := &Reader{}
	for _, path := range append([]string{"metadata.namespace", "metadata.name", "metadata.resourceVersion"}, paths...) {
		if err := r.fields.add(reflect.TypeOf(kind).Elem(), strings.Split(path, ".")); err != nil {
			panic(err)
		}
	}
	return r
}

// IsJSON tells the two formats apart by the start of a list or of a watch.
func IsJSON(start []byte) bool {
	return bytes.HasPrefix(start, []byte("{"))
}

// List converts the reply to a list request, and appends it to out.
func (r *Reader) List(out, reply []byte) ([]byte, error) {
	message, err := unwrap(reply)
	if err != nil {
		return nil, err
	}
	var metadata *metav1.ListMeta
	out = append(out, `{"items":[`...)
	err = eachField(message, func(number protowire.Number, _ protowire.Type, value []byte) (err error) {
		switch number {
		case listMetadata:
			metadata = &metav1.ListMeta{}
			err = metadata.Unmarshal(value)
		case listItems:
			out, err = r.fields.appendObject(out, value)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading a protobuf list: %w", err)
	}
	encoded, err := json.Marshal(metadata)
	return fmt.Appendf(closeWith(out, ']'), `"metadata":%s}`, encoded), err
}

// Frames is a bufio.SplitFunc for a watch. It leaves out a last frame that the connection cut short.
func Frames(data []byte, _ bool) (advance int, frame []byte, err error) {
	if len(data) >= frameHeaderBytes {
		if end := frameHeaderBytes + int(binary.BigEndian.Uint32(data)); end <= len(data) {
			return end, data[frameHeaderBytes:end], nil
		}
	}
	return 0, nil, nil
}

// Event converts one frame of a watch, and appends its object to out.
func (r *Reader) Event(out, frame []byte) (watch.EventType, []byte, error) {
	kind, kindErr := required(frame, eventType)
	extension, extensionErr := required(frame, eventObject)
	wrapped, wrappedErr := required(extension, extensionRaw)
	message, err := unwrap(wrapped)
	if err := errors.Join(kindErr, extensionErr, wrappedErr, err); err != nil {
		return "", nil, fmt.Errorf("reading a protobuf event: %w", err)
	}
	if watch.EventType(kind) == watch.Error {
		out, err = appendStatus(out, message)
	} else {
		out, err = r.fields.appendObject(out, message)
	}
	if err != nil {
		return "", nil, fmt.Errorf("reading a protobuf event: %w", err)
	}
	return watch.EventType(kind), withoutComma(out), nil
}

func appendStatus(out, message []byte) ([]byte, error) {
	var status metav1.Status
	if err := status.Unmarshal(message); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(status)
	return append(out, encoded...), err
}

func unwrap(wrapped []byte) ([]byte, error) {
	envelope, found := bytes.CutPrefix(wrapped, magic)
	if !found {
		return nil, errors.New("it is neither JSON nor protobuf")
	}
	return required(envelope, unknownRaw)
}
