package live

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
)

// A saved learner is savedMagic, savedVersion, the model's fingerprint, the progress as a gob, and a
// SHA-256 of all that. Version 1 has no tail and no tallies, which a gob then leaves empty.
const (
	savedMagic   = "cldkt-gpu learner"
	savedVersion = 2
)

// ErrOtherModel refuses a learner whom another model saved.
var ErrOtherModel = errors.New("the learner was saved under another model; observe their answers again with this one")

// Save returns the learner's state, which holds no list of answers and serves this model alone.
func (l *Learner) Save() ([]byte, error) {
	fingerprint, err := l.model.fingerprint()
	if err != nil {
		return nil, err
	}
	saved := bytes.NewBufferString(savedMagic)
	saved.WriteByte(savedVersion)
	saved.Write(fingerprint)
	if err := gob.NewEncoder(saved).Encode(l.progress); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(saved.Bytes())
	return append(saved.Bytes(), sum[:]...), nil
}

// Restore returns the learner that Save gave these bytes for.
func (m *Model) Restore(saved []byte) (*Learner, error) {
	start, end := len(savedMagic)+1, len(saved)-sha256.Size
	if !bytes.HasPrefix(saved, []byte(savedMagic)) || end < start {
		return nil, errors.New("this is not a saved learner")
	}
	version := saved[start-1]
	if version < 1 || version > savedVersion {
		return nil, fmt.Errorf("the learner was saved in format %d, and this program reads up to format %d", version,
			savedVersion)
	}
	if sum := sha256.Sum256(saved[:end]); !bytes.Equal(sum[:], saved[end:]) {
		return nil, errors.New("the saved learner is damaged")
	}
	fingerprint, err := m.fingerprint()
	if err != nil {
		return nil, err
	}
	progress, same := bytes.CutPrefix(saved[start:end], fingerprint)
	if !same {
		return nil, ErrOtherModel
	}
	l := m.NewLearner()
	if err := gob.NewDecoder(bytes.NewReader(progress)).Decode(l.progress); err != nil {
		return nil, fmt.Errorf("the saved learner is damaged: %w", err)
	}
	if version == 1 {
		l.progress.History.Recount()
	}
	return l, nil
}
