package cli

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"peerscope/internal/table"
)

// output prints a command's result in the format that --format asks for.
type output struct {
	cmd    *cobra.Command
	format *choice
}

func formatFlag(cmd *cobra.Command) output {
	return output{cmd, choiceFlag(cmd, "format", "how to print the result", "table", "csv", "json")}
}

// result is what a command prints. Rows serves every format that has nothing
// of its own.
type result struct {
	Rows *table.Table
	Text func(io.Writer) error
	JSON any
}

// print treats a closed pipe as no error; see outFlag.
func (o output) print(r result) error {
	if err := o.write(o.cmd.OutOrStdout(), r); !errors.Is(err, syscall.EPIPE) {
		return failed(err)
	}
	return nil
}

func (o output) write(w io.Writer, r result) error {
	switch format := o.format.value; {
	case format == "json" && r.JSON != nil:
		return table.WriteJSON(w, r.JSON)
	case format == "json":
		return table.WriteJSON(w, r.Rows)
	case format == "csv":
		return r.Rows.WriteCSV(w)
	case r.Text != nil:
		return r.Text(w)
	}
	return r.Rows.WriteText(w)
}

// printable keeps a terminal from obeying the user's text in any message, such as a folder's name.
type printable struct{ io.Writer }

func (p printable) Write(text []byte) (int, error) {
	lines := strings.Split(strings.ReplaceAll(string(text), "\t", "  "), "\n")
	for i, line := range lines {
		lines[i] = table.Printable(line)
	}
	_, err := io.WriteString(p.Writer, strings.Join(lines, "\n"))
	return len(text), err
}

// note tells the user, on stderr, what is no error but should not go unsaid.
func note(cmd *cobra.Command, notes ...string) {
	for _, text := range notes {
		cmd.PrintErrln("peerscope:", table.Printable(text))
	}
}

func stdoutIsTerminal() bool { return term.IsTerminal(os.Stdout.Fd()) }

// textWidth returns the terminal's width, or no limit if the output goes elsewhere.
func textWidth() int {
	if width, _, err := term.GetSize(os.Stdout.Fd()); err == nil && width > 0 {
		return width
	}
	return table.Unlimited
}
