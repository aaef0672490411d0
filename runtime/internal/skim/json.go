package skim

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Every function here writes a comma after each value, and closeWith takes back the last.

// appendObject writes the wanted fields of a message as a JSON object.
func (f fields) appendObject(out, message []byte) ([]byte, error) {
	out, err := f.appendMembers(append(out, '{'), message)
	return closeWith(out, '}'), err
}

// appendMembers relies on Kubernetes' writing fields in the order of their numbers, which keeps the items of a list together.
func (f fields) appendMembers(out, message []byte) ([]byte, error) {
	var last protowire.Number
	var closing byte
	err := eachField(message, func(number protowire.Number, kind protowire.Type, value []byte) (err error) {
		if int(number) >= len(f) || f[number] == nil {
			return nil
		}
		wanted := f[number]
		switch {
		case kind != wanted.form.wireType():
			return fmt.Errorf("field %d has the wrong type", number)
		case number < last || number == last && closing == 0:
			return fmt.Errorf("field %d is out of order", number)
		case wanted.form == text && wanted.closing == 0 && len(value) == 0:
			return nil
		case number > last:
			out = append(closeWith(out, closing), wanted.opening...)
			last, closing = number, wanted.closing
		}
		out, err = wanted.appendValue(out, value)
		return err
	})
	return closeWith(out, closing), err
}

func (f form) wireType() protowire.Type {
	if f == integer || f == boolean {
		return protowire.VarintType
	}
	return protowire.BytesType
}

func (f *field) appendValue(out, value []byte) ([]byte, error) {
	switch f.form {
	case text:
		return append(appendString(out, value), ','), nil
	case integer:
		number, _ := protowire.ConsumeVarint(value)
		return append(strconv.AppendInt(out, int64(number), 10), ','), nil
	case boolean:
		number, _ := protowire.ConsumeVarint(value)
		return append(strconv.AppendBool(out, number != 0), ','), nil
	case timestamp:
		var at metav1.Time
		if err := at.Unmarshal(value); err != nil {
			return out, err
		}
		quoted, err := at.MarshalJSON()
		return append(append(out, quoted...), ','), err
	case mapEntry:
		key, keyErr := valueOf(value, entryKey)
		content, err := valueOf(value, entryValue)
		return append(appendString(append(appendString(out, key), ':'), content), ','), errors.Join(keyErr, err)
	case inlined:
		return f.below.appendMembers(out, value)
	default:
		return f.below.appendObject(out, value)
	}
}

func appendString(out, value []byte) []byte {
	for _, char := range value {
		if char < ' ' || char > '~' || char == '"' || char == '\\' {
			return gjson.AppendJSONString(out, string(value))
		}
	}
	return append(append(append(out, '"'), value...), '"')
}

// closeWith ends a list or an object. With no bracket it does nothing.
func closeWith(out []byte, bracket byte) []byte {
	if bracket == 0 {
		return out
	}
	return append(withoutComma(out), bracket, ',')
}

func withoutComma(out []byte) []byte {
	return bytes.TrimSuffix(out, []byte{','})
}
