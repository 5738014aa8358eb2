package ring

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"peerscope/chord"
)

// widestDecimal is the widest ring whose identifiers are written in full.
const widestDecimal = 16

// notation writes and reads identifiers: as plain numbers on a narrow ring, and
// on a wide one as enough leading hex digits to tell most nodes apart.
type notation struct {
	width  chord.Width
	digits int
}

func notationFor(width chord.Width, hexDigits int) notation {
	if width <= widestDecimal {
		return notation{width, len(strconv.Itoa(1<<width - 1))}
	}
	return notation{width, hexDigits}
}

func (n notation) format(id chord.ID) string {
	if n.width <= widestDecimal {
		return strconv.FormatUint(n.width.Number(id), 10)
	}
	return fmt.Sprintf("%016x", uint64(id))[:n.digits]
}

// before returns the nearest identifier behind one that is written differently.
func (n notation) before(id chord.ID) chord.ID {
	if n.width <= widestDecimal {
		return id - n.width.Unit()
	}
	return id - max(n.width.Unit(), 1<<(64-4*n.digits))
}

func (n notation) prompt() string {
	if n.width <= widestDecimal {
		return fmt.Sprintf("Key (a word, or 0 to %s)", n.format(^chord.ID(0)))
	}
	return "Key (a word, or 0x and leading hex digits)"
}

// label is an identifier as the screen writes it, perhaps after k or key.
var label = regexp.MustCompile(`^(?i)(k|key ?)?([0-9a-f]+)$`)

// fromLabel turns a label into what parse reads as an identifier. A word of the letters a to f stays a word.
func (n notation) fromLabel(text string) string {
	parts := label.FindStringSubmatch(text)
	switch {
	case parts == nil:
	case n.width <= widestDecimal && strings.Trim(parts[2], "0123456789") == "":
		return parts[2]
	case n.width > widestDecimal && len(parts[2]) == n.digits && (parts[1] != "" || strings.ContainsAny(parts[2], "0123456789")):
		return "0x" + parts[2]
	}
	return text
}

// parse reads an identifier, or hashes any other text as a key's name.
func (n notation) parse(text string) (id chord.ID, hashed bool, err error) {
	text = n.fromLabel(strings.TrimSpace(text))
	digits, isHex := strings.CutPrefix(strings.ToLower(text), "0x")
	switch {
	case text == "":
		return 0, false, errors.New("type a key")
	case n.width > widestDecimal && isHex:
		leading, err := strconv.ParseUint(digits, 16, 64)
		if err != nil || len(digits) > 16 {
			return 0, false, errors.New("0x must be followed by 1 to 16 hex digits")
		}
		return n.width.Truncate(leading << (64 - 4*len(digits))), false, nil
	case n.width <= widestDecimal && strings.Trim(text, "-0123456789") == "":
		number, err := strconv.ParseUint(text, 10, int(n.width))
		if err != nil {
			return 0, false, fmt.Errorf("this ring runs from 0 to %s", n.format(^chord.ID(0)))
		}
		return n.width.ID(number), false, nil
	}
	return n.width.Hash([]byte(text)), true, nil
}
