package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"peerscope/internal/safefile"
	"peerscope/internal/userfile"
	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/lab/sweep"
)

func init() { register(plotCommand) }

// figuresName is the folder, inside a sweep's, whose files plot may replace.
const figuresName = "figures"

// plotFlags say what to draw, and where.
type plotFlags struct {
	x, out         string
	y, cdf, where  []string
	tail, force    bool
	spread, format *choice
}

func plotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plot DIR",
		Short: "Draw figures from a sweep, fit to print",
		Long: "Draw a metric against a varied key, with a curve for each combination of the other keys,\n" +
			"or the CDF of a distribution. A point is the mean over the seeds, with its 95% confidence interval.\n" +
			"Without --y or --cdf, every metric that varies gets a figure.",
		Example: `  peerscope plot load --y rto --ylabel RTO --size 8.5x6cm --out rto.pdf
  peerscope plot load --cdf response --where churn.rate=0 --log x --format svg`,
		Args: arguments(1, 1),

		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	var p plotFlags
	flags := cmd.Flags()
	flags.StringVar(&p.x, "x", "", "put the varied key or metric `NAME` on the x axis (default the first key)")
	flags.StringSliceVar(&p.y, "y", nil, "draw these metrics, as `A,B,C`, each in a figure")
	flags.StringSliceVar(&p.cdf, "cdf", nil, "draw the distribution `NAME`, such as response")
	flags.BoolVar(&p.tail, "tail", false, "with --cdf, draw the share above each value")
	flags.StringArrayVar(&p.where, "where", nil, "keep only these values of a varied key, as `KEY=A,B` (repeatable)")
	flags.StringVar(&p.out, "out", "", "write to `PATH`: a .pdf, .svg or .png file, or a folder (default DIR/figures)")
	flags.BoolVar(&p.force, "force", false, "replace files at --out")
	p.spread = choiceFlag(cmd, "spread", "95% confidence intervals, standard deviations or neither", sweep.Interval, sweep.Deviation, sweep.NoSpread)
	p.format = choiceFlag(cmd, "format", "the kind of file, unless --out names one", figure.Formats...)
	style := addStyleFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir := userfile.Expand(args[0])
		res, err := readSweep(cmd, dir)
		if err != nil {
			return err
		}
		figures, err := p.figures(cmd, res)
		if err != nil {
			return err
		}
		for _, f := range figures {
			if err := style.apply(f); err != nil {
				return err
			}
			if hidden, all := f.Hidden(); hidden > 0 {
				note(cmd, fmt.Sprintf("%s: %d of %d points have no value, or none that a log scale can show", f.Name, hidden, all))
			}
		}
		return p.write(cmd, dir, figures)
	}
	return cmd
}

// readSweep changes nothing in the folder. It notes what a figure would hide, such as missing runs.
func readSweep(cmd *cobra.Command, dir string) (*sweep.Results, error) {
	folder, err := sweep.Open(dir)
	if err != nil {
		return nil, err
	}
	res, err := folder.Read(cmd.Context())
	switch {
	case err != nil:
		return nil, err
	case res.Count == 0:
		return nil, fmt.Errorf("%s holds no finished run", dir)
	case folder.Shard != sweep.Whole:
		note(cmd, fmt.Sprintf("this is only shard %v of a sweep; `peerscope merge` joins the shards", folder.Shard))
	case res.Count < folder.Runs():
		note(cmd, fmt.Sprintf("the sweep is unfinished: these are %d of its %d runs", res.Count, folder.Runs()))
	case folder.Seeds == 1:
		note(cmd, "the sweep has one seed, so there are no intervals")
	}
	if err := res.Failure(); err != nil {
		note(cmd, strings.Split(err.Error(), "\n")[0])
	}
	return res, nil
}

func (p *plotFlags) figures(cmd *cobra.Command, res *sweep.Results) ([]*figure.Figure, error) {
	chart, err := res.Chart(p.where, p.spread.value)
	metrics := lab.Union(nil, p.y)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--where: %w", err)
	case p.tail && len(p.cdf) == 0:
		return nil, errors.New("--tail needs --cdf")
	case len(p.cdf) > 0 && len(p.y) == 0 && p.x != "":
		return nil, errors.New("a CDF has its own values on the x axis, so it takes no --x")
	case len(p.y)+len(p.cdf) == 0:
		metrics = res.Varying()
		if len(metrics) == 0 {
			return nil, errors.New("no metric varies in this sweep; name one with --y")
		}
	}
	var figures []*figure.Figure
	for _, metric := range metrics {
		f, err := chart.Curves(strings.ToLower(p.x), metric)
		if err != nil {
			return nil, err
		}
		figures = append(figures, f)
	}
	for _, name := range lab.Union(nil, p.cdf) {
		f, err := chart.CDF(cmd.Context(), name, p.tail)
		if err != nil {
			return nil, err
		}
		figures = append(figures, f)
	}
	return figures, nil
}

// paths returns where each figure goes, and the format of all.
func (p *plotFlags) paths(cmd *cobra.Command, dir string, figures []*figure.Figure) (paths []string, format string, err error) {
	out := cmp.Or(userfile.Expand(p.out), filepath.Join(dir, figuresName))
	format = strings.ToLower(strings.TrimPrefix(filepath.Ext(out), "."))
	switch isFile := slices.Contains(figure.Formats, format); {
	case isFile && len(figures) > 1:
		return nil, "", fmt.Errorf("--out names one file, but there are %d figures; choose one with --y or --cdf, or name a folder", len(figures))
	case isFile && cmd.Flag("format").Changed && p.format.value != format:
		return nil, "", fmt.Errorf("--format is %s, but --out ends in .%s", p.format.value, format)
	case isFile:
		return []string{out}, format, nil
	case slices.Contains([]string{"eps", "ps", "jpg", "jpeg", "gif", "tif", "tiff", "tex"}, format):
		return nil, "", fmt.Errorf("--out: a figure is .pdf, .svg or .png, not .%s", format)
	}
	for _, f := range figures {
		paths = append(paths, filepath.Join(out, url.QueryEscape(f.Name)+"."+p.format.value))
	}
	return paths, p.format.value, nil
}

func (p *plotFlags) write(cmd *cobra.Command, dir string, figures []*figure.Figure) error {
	paths, format, err := p.paths(cmd, dir, figures)
	if err != nil {
		return err
	}
	save := safefile.Create
	if p.force || p.out == "" {
		save = safefile.Replace
	}
	for i, f := range figures {
		if lacking := f.Unwritable(); lacking != "" && format != "svg" {
			note(cmd, fmt.Sprintf("%s: the font lacks %.40s; an SVG can show any text", f.Name, lacking))
		}
		var image bytes.Buffer
		if err := cmp.Or(cmd.Context().Err(), f.Write(&image, format)); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(paths[i]), 0o777); err != nil {
			return err
		}
		err := save(paths[i], safefile.Bytes(image.Bytes()))
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists; --force replaces it", paths[i])
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(printable{cmd.OutOrStdout()}, paths[i])
	}
	return nil
}
