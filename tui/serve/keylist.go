package serve

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	gossh "golang.org/x/crypto/ssh"

	"peerscope/presets"
)

// A keyList follows a file in the format of authorized_keys, so that a latecomer
// can be added without ending the class. A nil list has no keys.
type keyList struct {
	path string
	log  *slog.Logger

	mu   sync.Mutex
	text []byte
	keys map[string]bool
}

func openKeyList(path string, log *slog.Logger) (*keyList, error) {
	if path == "" {
		return nil, nil
	}
	l := &keyList{path: path, log: log}
	return l, l.reload()
}

// has admits nobody while the file is broken, as the edit may have been meant to remove a key.
func (l *keyList) has(key gossh.PublicKey) bool {
	if l == nil || key == nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.reload(); err != nil {
		l.log.Error("no key of this file is accepted until it is mended", "cause", err)
		return false
	}
	return l.keys[string(key.Marshal())]
}

func (l *keyList) reload() error {
	text, err := presets.ReadFile(l.path)
	if err != nil || l.keys != nil && bytes.Equal(text, l.text) {
		return err
	}
	l.text = text
	l.keys, err = parseKeys(l.path, string(text))
	return err
}

func parseKeys(path, text string) (map[string]bool, error) {
	keys := map[string]bool{}
	// Each of several files that were joined may have brought a byte-order mark.
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, err := parseKey(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		keys[string(key.Marshal())] = true
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s holds no public key", path)
	}
	return keys, nil
}

// keptOptions forbid what no visitor can do anyway. To ignore another, such as
// from= or expiry-time=, would let in more than the file says.
var keptOptions = []string{"no-agent-forwarding", "no-port-forwarding", "no-user-rc", "no-x11-forwarding"}

func parseKey(line string) (gossh.PublicKey, error) {
	key, _, options, _, err := gossh.ParseAuthorizedKey([]byte(line))
	switch {
	case err == nil:
	case strings.Contains(line, "PRIVATE KEY"):
		return nil, errors.New("this is a private key; give the .pub file beside it")
	case !utf8.ValidString(line):
		return nil, errors.New("this is not UTF-8 text; save the file as UTF-8")
	default:
		return nil, errors.New("this is not a public key; each line is like `ssh-ed25519 AAAA... name`, or starts with #")
	}
	for _, option := range options {
		if name, _, _ := strings.Cut(option, "="); !slices.Contains(keptOptions, strings.ToLower(name)) {
			return nil, fmt.Errorf("the option %q before the key is not supported; remove it", name)
		}
	}
	return key, nil
}
