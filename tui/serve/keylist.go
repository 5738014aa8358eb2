package serve

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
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
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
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

// harmlessOptions allow or forbid what is the same for every visitor anyway. To ignore
// another, such as from= or expiry-time=, would let in more than the file says.
var harmlessOptions = []string{
	"restrict", "pty", "no-pty", "agent-forwarding", "no-agent-forwarding", "port-forwarding", "no-port-forwarding",
	"user-rc", "no-user-rc", "x11-forwarding", "no-x11-forwarding",
}

// keyStart finds a key's type and its data, which begins with the length of that type's name.
var keyStart = regexp.MustCompile(`(ssh-|ecdsa-)[\w@.-]+\s+AAAA`)

func parseKey(line string) (gossh.PublicKey, error) {
	if len(keyStart.FindAllString(line, 2)) > 1 {
		return nil, errors.New("this line holds two keys, as when a file that was joined to the next lacked its last line break; give each a line")
	}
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
	return key, checkOptions(options)
}

func checkOptions(options []string) error {
	terminal := true
	for _, option := range options {
		name, _, _ := strings.Cut(option, "=")
		switch lower := strings.ToLower(name); {
		case !slices.Contains(harmlessOptions, lower):
			return fmt.Errorf("the option %q before the key is not supported; remove it", name)
		case lower == "restrict", lower == "no-pty", lower == "pty":
			terminal = lower == "pty"
		}
	}
	if !terminal {
		return errors.New("the options before the key forbid a terminal, which every visitor needs; end them with pty, as in restrict,pty")
	}
	return nil
}
