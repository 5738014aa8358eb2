package serve

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	gossh "golang.org/x/crypto/ssh"

	"peerscope/internal/safefile"
	"peerscope/presets"
)

// loadHostKey reads the server's key, after making it if there is none.
func loadHostKey(path string) (gossh.Signer, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		// A server that started at the same moment may win, and then both use its key.
		if err := createHostKey(path); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	data, err := presets.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := gossh.ParsePrivateKey(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a private key without a passphrase (%w); name a new file to have one made", path, err)
	}
	if info, err := os.Stat(path); err == nil && info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
		return nil, fmt.Errorf("%s is open to other users; run chmod 600 on it", path)
	}
	return key, nil
}

func createHostKey(path string) error {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := gossh.MarshalPrivateKey(key, "peerscope")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return safefile.CreatePrivate(path, safefile.Bytes(pem.EncodeToMemory(block)))
}
