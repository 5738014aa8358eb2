package tui

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/world"
)

// askAlarm asks for a level of a metric or, without one, for both.
func (m *Model) askAlarm(metric string) {
	alarm, question, initial := m.frame.Alarm, "Pause when "+metric+" crosses", ""
	if metric == "" {
		question = "Pause at metric and value (rto 0.9), or never if empty"
		if alarm.Metric != "" {
			initial = alarm.Metric + " " + strconv.FormatFloat(alarm.Level, 'g', -1, 64)
		}
	}
	m.Ask(question, initial, func(text string) (err error) {
		alarm.Metric = ""
		if text != "" {
			alarm.Metric, alarm.Level, err = parseAlarm(metric+" "+text, m.frame.Metrics)
		}
		if err != nil {
			return err
		}
		return m.viewer.SetAlarm(alarm)
	})
}

func parseAlarm(text string, metrics []world.Metric) (metric string, level float64, err error) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" <>=", r) })
	if len(words) != 2 {
		return "", 0, errors.New("type a metric and a value, such as rto 0.9")
	}
	var names []string
	for _, m := range metrics {
		names = append(names, m.Name)
	}
	if !slices.Contains(names, words[0]) {
		return "", 0, tomlfile.Unknown("metric", words[0], names)
	}
	level, err = parseNumber(words[1])
	return words[0], level, err
}
