package skim

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// eachField visits each field of a message. The value of a message, a string or bytes comes without its length.
func eachField(message []byte, visit func(number protowire.Number, kind protowire.Type, value []byte) error) error {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeTag(message)
		if length < 0 {
			return protowire.ParseError(length)
		}
		message = message[length:]
		var value []byte
		if kind == protowire.BytesType {
			value, length = protowire.ConsumeBytes(message)
		} else if length = protowire.ConsumeFieldValue(number, kind, message); length >= 0 {
			value = message[:length]
		}
		if length < 0 {
			return protowire.ParseError(length)
		}
		if err := visit(number, kind, value); err != nil {
			return err
		}
		message = message[length:]
	}
	return nil
}

// valueOf returns the value of a message, a string or bytes. It is nil if the field is absent.
func valueOf(message []byte, wanted protowire.Number) (found []byte, err error) {
	err = eachField(message, func(number protowire.Number, kind protowire.Type, value []byte) error {
		if number == wanted && kind == protowire.BytesType {
			found = value
		}
		return nil
	})
	return found, err
}

// required is valueOf for a field that must be there.
func required(message []byte, wanted protowire.Number) ([]byte, error) {
	found, err := valueOf(message, wanted)
	if err == nil && found == nil {
		err = fmt.Errorf("field %d is missing", wanted)
	}
	return found, err
}
