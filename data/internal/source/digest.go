package source

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
)

// Digest hashes the files' bytes and names, since a name may be a learner or an item. It takes streams into
// memory, so every input can be opened again afterwards.
func (l *Listing) Digest() ([]byte, error) {
	all := sha256.New()
	for i := range l.Inputs {
		in := &l.Inputs[i]
		sum, err := in.digest()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		fmt.Fprintf(all, "%q %q %x\n", in.Stem(), in.Member, sum)
	}
	return all.Sum(nil), nil
}

func (in *Input) digest() ([]byte, error) {
	content, err := in.open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	hash := sha256.New()
	var to io.Writer = hash
	if in.Once {
		var held bytes.Buffer
		to, in.Once = io.MultiWriter(hash, &held), false
		in.open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(held.Bytes())), nil }
	}
	_, err = io.Copy(to, content)
	return hash.Sum(nil), err
}
