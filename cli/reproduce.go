package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"peerscope/internal/parallel"
	"peerscope/internal/safefile"
	"peerscope/internal/version"
	"peerscope/lab"
	"peerscope/lab/reproduce"
)

func init() { register(reproduceCommand) }

func reproduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reproduce [NAME...]",
		Short: "Rerun a paper's experiments beside its published figures",
		Long:  "Rerun the named papers' experiments, or all of them, on all cores.\n",
		Example: `  peerscope reproduce mycoload
  peerscope reproduce --quick --out report`,
	}
	for _, p := range reproduce.Papers() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(p.Name, p.Title))
		cmd.Long += fmt.Sprintf("\n  %-9s %s", p.Name, p.Title)
	}
	out := formatFlag(cmd)
	dir := outFlag(cmd, "write a report with SVG and PNG figures to the new or empty folder `DIR`")
	quick := cmd.Flags().Bool("quick", false, "use fewer seeds and smaller worlds")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		papers, err := choosePapers(names)
		if err == nil && *dir != "" {
			err = safefile.EmptyDir(*dir)
		}
		if err != nil {
			return err
		}
		var reports []*reproduce.Report
		err = withProgress(cmd.Context(), counting("reproduce"), func(ctx context.Context) (err error) {
			// Papers run side by side, so that one's last job leaves no core idle.
			reports, err = parallel.Map(ctx, len(papers), func(i int) (*reproduce.Report, error) { return papers[i].Run(ctx, *quick) })
			return err
		})
		if err != nil {
			return failed(err)
		}
		// The files come first, since a reader of the output may keep it waiting.
		var saveErr error
		if *dir != "" {
			saveErr = failed(reproduce.Save(cmd.Context(), *dir, reports, version.String()))
		}
		err = out.print(result{
			Rows: reproduce.Table(reports),
			Text: func(w io.Writer) error { return reproduce.WriteText(w, reports) },
		})
		if *dir != "" && saveErr == nil {
			cmd.PrintErrln("Wrote", filepath.Join(*dir, "report.md"))
		}
		return cmp.Or(saveErr, err, failed(reproduce.Check(reports)))
	}
	return cmd
}

func choosePapers(names []string) ([]reproduce.Paper, error) {
	papers := reproduce.Papers()
	var known []string
	for _, p := range papers {
		known = append(known, p.Name)
	}
	if err := lab.CheckNames("paper", names, known); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(papers, func(p reproduce.Paper) bool {
		return len(names) > 0 && !slices.Contains(names, p.Name)
	}), nil
}
