package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"cldkt-gpu/internal/atomicfile"
)

// Token returns the secret that is kept for the store's clients. It makes one the first time.
func (s *Store) Token() (string, error) {
	if token, err := s.engine.token(s, ""); token != "" || err != nil {
		return token, err
	}
	return s.engine.token(s, rand.Text())
}

// KeptToken is Token, but makes none.
func (s *Store) KeptToken() (string, error) {
	token, err := s.engine.token(s, "")
	if token == "" && err == nil {
		err = fmt.Errorf("%s has no token: 'cldkt-gpu serve' makes one, unless it is given one", s)
	}
	return token, err
}

// TokenPlace says where the token is kept, to follow the words "the token".
func (s *Store) TokenPlace() string {
	if f, isFile := s.engine.(*sqliteFile); isFile {
		return "in " + f.target + tokenEnding
	}
	return "in the database"
}

// token is in a file beside the store, so that no backup has it.
func (f *sqliteFile) token(_ *Store, fresh string) (string, error) {
	path := f.target + tokenEnding
	if fresh != "" {
		return fresh, atomicfile.WritePrivate(path, []byte(fresh+"\n"))
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err == nil && info.Mode().Perm()&0o007 != 0 && runtime.GOOS != "windows" {
		err = fmt.Errorf("%s is open to every account: remove it to get a new token, or use chmod 600", path)
	}
	return strings.TrimSpace(string(text)), err
}

var putNewSetting = &statement{"bytea bytea", `insert into cldkt_settings GIVEN on conflict (name) do nothing`}

// token is in the database, so that replicas share it. Whoever can read it there can read the answers too.
func (*postgres) token(s *Store, fresh string) (string, error) {
	if fresh != "" {
		err := s.transact(nil, func(w *session) error {
			return w.exec(putNewSetting, row{[]byte(tokenSetting), []byte(fresh)})
		})
		if err != nil {
			return "", err
		}
	}
	token, err := s.reader.setting(tokenSetting)
	return string(token), err
}
