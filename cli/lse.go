package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"peerscope/internal/table"
	"peerscope/tui/draw"
	"peerscope/vservers/lse"
)

func init() { register(lseCommand) }

func lseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lse --sender LAMBDA,MU --overload M --receiver LAMBDA,MU --threshold L --underload N",
		Short: "Compute how long a transfer between two queues stays worth making",
		Long: `Compute the Load Sharing Edge of two M/M/1 queues: the time until the sender
has fallen by M or the receiver has climbed from L-N to L, whichever is first.

The survival at time T is the probability that the edge lasts longer than T. The
quantile is the time whose survival is beta; the rule sends only if the transfer
is quicker. Times are in the unit of the rates.`,
		Example: "  peerscope lse --sender 0.8,1 --overload 5 --receiver 0.8,1 --threshold 4 --underload 2 --at 0.5,2",
		Args:    arguments(0, 0),
	}
	var edge lse.Edge
	var times timeList
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(ratePair{&edge.Sender.Lambda, &edge.Sender.Mu}, "sender", "the sender's arrival and service rates")
	flags.IntVar(&edge.Sender.Steps, "overload", 0, "the sender is `M` above its upper threshold")
	flags.Var(ratePair{&edge.Receiver.Lambda, &edge.Receiver.Mu}, "receiver", "the receiver's arrival and service rates")
	flags.IntVar(&edge.Receiver.Threshold, "threshold", 0, "the receiver's lower threshold is `L`")
	flags.IntVar(&edge.Receiver.Steps, "underload", 0, "the receiver is `N` below it")
	flags.Var(&times, "at", "the transfer times to judge (default: 11 along the curve)")
	beta := flags.Float64("beta", 0.9, "the quantile's survival `B`")
	required(cmd, "sender", "overload", "receiver", "threshold", "underload")
	out := formatFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		if err := edge.Validate(); err != nil {
			return err
		}
		if !(*beta >= 1e-6 && *beta <= 1-1e-6) {
			return fmt.Errorf("--beta is %g, but must be from 0.000001 to 0.999999", *beta)
		}
		return out.print(edgeResult(edge, *beta, times))
	}
	return cmd
}

func edgeResult(edge lse.Edge, beta float64, times []float64) result {
	quantile, mean, span := edge.Quantile(beta), edge.Mean(), edge.Span(beta)
	if times == nil {
		for i := range 11 {
			times = append(times, span*float64(i)/10)
		}
	}
	rows := table.New("time", "survival", "sender", "receiver", "rule", "quantile", "mean")
	brief := table.New(rows.Columns[:5]...)
	survival := make([]float64, len(times))
	for i, t := range times {
		sender, receiver, rule := edge.Sender.Survival(t), edge.Receiver.Survival(t), "hold"
		survival[i] = sender * receiver
		if survival[i] >= beta {
			rule = "send"
		}
		rows.Add(t, survival[i], sender, receiver, rule, quantile, mean)
		brief.Add(rows.Rows[i][:5]...)
	}
	return result{
		Rows: rows,
		JSON: table.Object{
			Keys:   []string{"times", "survival", "beta", "quantile", "mean"},
			Values: []any{times, survival, beta, quantile, mean},
		},
		Text: func(w io.Writer) error {
			fmt.Fprintf(w, "Probability that the edge outlasts a transfer, by transfer time\n\n%s\n\n", edgeChart(edge, beta, quantile, span))
			fmt.Fprintf(w, "%g-quantile %s, mean %s\n\n", beta, edgeTime(quantile), edgeTime(mean))
			return brief.WriteText(w)
		},
	}
}

func edgeTime(t float64) string {
	if math.IsInf(t, 1) {
		return "infinite (or beyond 1e50)"
	}
	return strconv.FormatFloat(t, 'g', 7, 64)
}

func edgeChart(edge lse.Edge, beta, quantile, span float64) string {
	const width, height = 76, 13
	chart := draw.Chart{
		Series: []draw.Series{{Values: edge.Curve(span, width)}},
		To:     span, Max: 1,
		Levels: []draw.Mark{{At: beta, Label: "beta"}},
	}
	if quantile <= span {
		chart.Events = []draw.Mark{{At: quantile, Label: "quantile"}}
	}
	var frame draw.Frame
	frame.Reset(width, height).Chart(chart)
	return frame.String()
}

// parseNumbers reads numbers separated by commas.
func parseNumbers(text string) (numbers []float64, err error) {
	for field := range strings.SplitSeq(text, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || !(number >= 0) || math.IsInf(number, 1) {
			return nil, fmt.Errorf("%q is not a number of 0 or more", field)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// ratePair is a flag that sets a queue's two rates.
type ratePair struct{ lambda, mu *float64 }

func (ratePair) String() string { return "" }
func (ratePair) Type() string   { return "LAMBDA,MU" }

func (r ratePair) Set(text string) error {
	rates, err := parseNumbers(text)
	if err != nil {
		return err
	}
	if len(rates) != 2 {
		return errors.New("give two rates, such as 0.8,1")
	}
	*r.lambda, *r.mu = rates[0], rates[1]
	return nil
}

// timeList is a flag that collects times.
type timeList []float64

func (*timeList) String() string { return "" }
func (*timeList) Type() string   { return "T,T..." }

func (l *timeList) Set(text string) error {
	times, err := parseNumbers(text)
	*l = append(*l, times...)
	return err
}
