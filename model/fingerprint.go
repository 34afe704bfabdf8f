package model

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
)

// Fingerprint differs between any two models that could predict differently.
func (m *Model) Fingerprint() ([]byte, error) {
	hash, records := sha256.New(), m.records()
	delete(records, "training")
	if err := json.NewEncoder(hash).Encode(records); err != nil {
		return nil, err
	}
	for _, weights := range append([][]float32{m.Difficulties.Tallies}, m.Members...) {
		if err := binary.Write(hash, binary.LittleEndian, weights); err != nil {
			return nil, err
		}
	}
	return hash.Sum(nil), nil
}
