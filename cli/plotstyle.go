package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"peerscope/lab/figure"
)

// styleFlags say how a figure looks.
type styleFlags struct {
	title, size    string
	labels, ranges [2]string // across and up
	legend         []string
	log            *choice
	grey           bool
}

func addStyleFlags(cmd *cobra.Command) *styleFlags {
	style, flags := &styleFlags{}, cmd.Flags()
	flags.StringVar(&style.title, "title", "", "put `TEXT` above the figure")
	flags.StringVar(&style.labels[0], "xlabel", "", "label the x axis with `TEXT`")
	flags.StringVar(&style.labels[1], "ylabel", "", "label the y axis with `TEXT`")
	flags.StringVar(&style.ranges[0], "xrange", "", "show `LOW..HIGH` on the x axis")
	flags.StringVar(&style.ranges[1], "yrange", "", "show `LOW..HIGH` on the y axis")
	flags.StringSliceVar(&style.legend, "legend", nil, "name the curves, as `A,B,C`")
	flags.StringVar(&style.size, "size", "12x8cm", "the figure's `WIDTHxHEIGHT`, in cm, mm, in or pt")
	flags.BoolVar(&style.grey, "grey", false, "use no colour")
	style.log = choiceFlag(cmd, "log", "the axes with a log scale; auto gives one to a key whose values grow by factors", "auto", "x", "y", "xy", "none")
	return style
}

func (style *styleFlags) apply(f *figure.Figure) error {
	width, height, err := parseSize(style.size)
	if err != nil {
		return err
	}
	f.Title, f.Print = style.title, &figure.Print{Width: width, Height: height, Grey: style.grey}
	for i, axis := range []*figure.Axis{&f.X, &f.Y} {
		if err := style.applyToAxis(axis, i); err != nil {
			return err
		}
	}
	if len(style.legend) > 0 && len(slices.Compact(slices.Sorted(slices.Values(style.legend)))) != len(f.Series) || len(style.legend) > len(f.Series) {
		return fmt.Errorf("--legend needs a different name for each of the %d curves", len(f.Series))
	}
	for i, name := range style.legend {
		f.Series[i].Name = name
	}
	return nil
}

func (style *styleFlags) applyToAxis(axis *figure.Axis, i int) error {
	name := "xy"[i : i+1]
	axis.Label = cmp.Or(style.labels[i], axis.Label)
	if style.log.value != "auto" {
		axis.Log = strings.Contains(style.log.value, name)
	}
	if axis.Names != nil && (axis.Log || style.ranges[i] != "") {
		return errors.New("the values on the x axis are words, so they take no log scale or range; --where chooses among them")
	}
	if style.ranges[i] == "" {
		return nil
	}
	low, high, _ := strings.Cut(style.ranges[i], "..")
	var lowErr, highErr error
	axis.Min, lowErr = strconv.ParseFloat(low, 64)
	axis.Max, highErr = strconv.ParseFloat(high, 64)
	axis.Log = axis.Log && (axis.Min > 0 || style.log.value != "auto")
	span, size := axis.Max-axis.Min, max(math.Abs(axis.Min), math.Abs(axis.Max))
	switch {
	case lowErr != nil || highErr != nil || !(span > max(1e-9*size, 1e-100) && size < 1e100):
		return fmt.Errorf("--%srange: %.40q is not of the form LOW..HIGH, with LOW below HIGH", name, style.ranges[i])
	case axis.Log && axis.Min < 1e-100:
		return fmt.Errorf("--%srange: a log scale must begin above 0", name)
	}
	return nil
}

var (
	sizeForm = regexp.MustCompile(`^([\d.]+)(cm|mm|in|pt)?x([\d.]+)(cm|mm|in|pt)$`)
	pointsIn = map[string]float64{"cm": 72 / 2.54, "mm": 7.2 / 2.54, "in": 72, "pt": 1}
)

// parseSize reads 8.5x6cm or 3.4inx2in, and returns points.
func parseSize(text string) (width, height float64, err error) {
	if parts := sizeForm.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		width, _ = strconv.ParseFloat(parts[1], 64) // what is no number is 0, and refused below
		height, _ = strconv.ParseFloat(parts[3], 64)
		width, height = width*pointsIn[cmp.Or(parts[2], parts[4])], height*pointsIn[parts[4]]
	}
	if min(width, height) < 3.99*pointsIn["cm"] || max(width, height) > 50.01*pointsIn["cm"] {
		return 0, 0, fmt.Errorf("--size: %.40q is not of the form 8.5x6cm or 3.4x2.4in, with sides of 4 to 50 cm", text)
	}
	return width, height, nil
}
