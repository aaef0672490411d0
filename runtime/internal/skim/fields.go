package skim

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fields holds the wanted fields of a message, each at the index of its number. The others are nil.
type fields []*field

// field says how to write one protobuf field as JSON.
type field struct {
	form form
	// opening comes before the first value: the key, and the bracket of a list or a map.
	opening string
	// closing is the bracket after the last value. It is zero for a field that has only one.
	closing byte
	// below is for the forms object and inlined.
	below fields
}

type form int

const (
	text form = iota
	integer
	boolean
	timestamp
	// mapEntry is one key and value of a map of strings.
	mapEntry
	object
	// inlined is a message whose fields JSON lists among those of its parent.
	inlined
)

// add keeps the field at a path of JSON keys. Its number is read from the tags of the Go type.
func (f *fields) add(message reflect.Type, path []string) error {
	for source := range message.Fields() {
		key, _, _ := strings.Cut(source.Tag.Get("json"), ",")
		tag := strings.Split(source.Tag.Get("protobuf"), ",")
		if len(tag) < 2 || key != path[0] && key != "" {
			continue
		}
		number, err := strconv.Atoi(tag[1])
		if err != nil {
			return err
		}
		if key == "" {
			if f.keep(number, key, source.Type, path) == nil {
				return nil
			}
			continue
		}
		return f.keep(number, key, source.Type, path[1:])
	}
	return fmt.Errorf("%s has no field %s", message, path[0])
}

// keep adds one field, and the rest of a path below it.
func (f *fields) keep(number int, key string, value reflect.Type, rest []string) error {
	kept, err := newField(key, value)
	if err != nil {
		return err
	}
	if missing := number + 1 - len(*f); missing > 0 {
		*f = append(*f, make(fields, missing)...)
	}
	if known := (*f)[number]; known != nil {
		kept = known
	}
	if len(rest) > 0 {
		if kept.form != object && kept.form != inlined {
			return fmt.Errorf("%s has no field %s", value, rest[0])
		}
		if err := kept.below.add(element(value), rest); err != nil {
			return err
		}
	}
	(*f)[number] = kept
	return nil
}

func newField(key string, value reflect.Type) (*field, error) {
	if key == "" {
		return &field{form: inlined}, nil
	}
	f := &field{opening: strconv.Quote(key) + ":"}
	if value.Kind() == reflect.Slice {
		f.opening, f.closing = f.opening+"[", ']'
	}
	switch one := element(value); {
	case one == reflect.TypeFor[metav1.Time]():
		f.form = timestamp
	case one == reflect.TypeFor[map[string]string]():
		f.form, f.opening, f.closing = mapEntry, f.opening+"{", '}'
	case one.Kind() == reflect.String:
		f.form = text
	case one.Kind() == reflect.Int32 || one.Kind() == reflect.Int64:
		f.form = integer
	case one.Kind() == reflect.Bool:
		f.form = boolean
	case one.Kind() == reflect.Struct && !reflect.PointerTo(one).Implements(reflect.TypeFor[json.Marshaler]()):
		f.form = object
	default:
		return nil, fmt.Errorf("%s is a %s, which cannot be skimmed", key, value)
	}
	return f, nil
}

// element returns the type behind pointers and slices.
func element(value reflect.Type) reflect.Type {
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Slice {
		value = value.Elem()
	}
	return value
}
