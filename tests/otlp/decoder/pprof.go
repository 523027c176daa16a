package main

import (
	"fmt"
	"slices"

	"github.com/google/pprof/profile"
)

func spellPprofType(kind *profile.ValueType) string { return kind.Type + "/" + kind.Unit }

// As in OTLP, each sample type is a profile of its own, which has no zeros.
func printPprof(message []byte) {
	parsed, err := profile.ParseData(message)
	check(err)
	printLine("resource")
	for place, kind := range parsed.SampleType {
		printLine("profile", spellPprofType(kind), spellPprofType(parsed.PeriodType),
			fmt.Sprint(parsed.Period), fmt.Sprint(parsed.TimeNanos), fmt.Sprint(parsed.DurationNanos), "-")
		for _, sample := range parsed.Sample {
			if sample.Value[place] != 0 {
				printPprofSample(sample, sample.Value[place])
			}
		}
	}
}

func printPprofSample(sample *profile.Sample, value int64) {
	require(len(sample.Label) <= 1, "only the group is a label")
	fields := []string{"sample", fmt.Sprint(value), ""}
	for key, values := range sample.Label {
		fields[2] = key + "=" + values[0]
	}
	for _, location := range slices.Backward(sample.Location) {
		line := location.Line[0]
		fields = append(fields, spellFrame(line.Function.Name, line.Function.Filename, line.Line, ""))
	}
	printLine(fields...)
}
