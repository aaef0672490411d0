// Package jsonhash lets the operator compare what it has stored with what it wants, without keeping the objects.
package jsonhash

import (
	"encoding/json"
	"hash/maphash"
)

// seed is random, so nobody can arrange for two objects to have the same hash.
var seed = maphash.MakeSeed()

// Sum hashes the JSON of one of the API's types, so that values which the API server would store alike are alike.
// Hashes can be compared only within one process.
func Sum[T any](value *T) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	_ = json.NewEncoder(&hash).Encode(value) // Neither those types nor a hash can fail.
	return hash.Sum64()
}
