package main

import (
	"fmt"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pprofile"
)

// It notes each entry that is used, by its content.
type dictionary struct {
	pprofile.ProfilesDictionary
	used map[string]map[string]int32
}

func (d dictionary) use(table string, index int32, content string) string {
	if d.used[table] == nil {
		d.used[table] = map[string]int32{}
	}
	if index != 0 {
		known, isKnown := d.used[table][content]
		require(!isKnown || known == index, "no entry comes twice in the "+table)
		d.used[table][content] = index
	}
	return content
}

func (d dictionary) text(index int32) string {
	return d.use("strings", index, d.StringTable().At(int(index)))
}

// The Collector moves a resource's strings into the table when it passes a message on.
func (d dictionary) useIfThere(text string) {
	if index := slices.Index(d.StringTable().AsRaw(), text); index > 0 {
		d.text(int32(index))
	}
}

func (d dictionary) valueType(kind pprofile.ValueType) string {
	return d.text(kind.TypeStrindex()) + "/" + d.text(kind.UnitStrindex())
}

func (d dictionary) attributes(indexes pcommon.Int32Slice) string {
	var pairs []string
	for _, index := range indexes.All() {
		attribute := d.AttributeTable().At(int(index))
		pair := d.text(attribute.KeyStrindex()) + "=" + attribute.Value().AsString()
		pairs = append(pairs, d.use("attributes", index, pair))
	}
	return strings.Join(pairs, ",")
}

func (d dictionary) frame(index int32) string {
	location := d.LocationTable().At(int(index))
	require(location.Lines().Len() == 1, "a location has one line")
	line := location.Lines().At(0)
	function := d.FunctionTable().At(int(line.FunctionIndex()))
	name, file := d.text(function.NameStrindex()), d.text(function.FilenameStrindex())
	require(name != "", "a function has a name")
	d.use("functions", line.FunctionIndex(), name+"\t"+file)
	frame := spellFrame(name, file, line.Line(), d.attributes(location.AttributeIndices()))
	return d.use("locations", index, frame)
}

func (d dictionary) checkFirstEntries() {
	link := d.LinkTable().At(0)
	require(d.StringTable().At(0) == "" &&
		d.MappingTable().At(0).Equal(pprofile.NewMapping()) &&
		d.LocationTable().At(0).Equal(pprofile.NewLocation()) &&
		d.FunctionTable().At(0).Equal(pprofile.NewFunction()) &&
		d.AttributeTable().At(0).Equal(pprofile.NewKeyValueAndUnit()) &&
		d.StackTable().At(0).Equal(pprofile.NewStack()) &&
		link.TraceID().IsEmpty() && link.SpanID().IsEmpty(), "each table starts with its zero value")
}

func (d dictionary) checkAllUsed() {
	for table, size := range map[string]int{
		"strings": d.StringTable().Len(), "attributes": d.AttributeTable().Len(),
		"functions": d.FunctionTable().Len(), "locations": d.LocationTable().Len(),
		"stacks": d.StackTable().Len(), "links": d.LinkTable().Len(), "mappings": d.MappingTable().Len(),
	} {
		require(len(d.used[table]) == size-1, "each entry is used in the "+table)
	}
}

func (d dictionary) printSample(sample pprofile.Sample) {
	require(sample.Values().Len() == 1, "a sample has one value")
	var frames []string
	stack := d.StackTable().At(int(sample.StackIndex()))
	for _, location := range slices.Backward(stack.LocationIndices().AsRaw()) {
		frames = append(frames, d.frame(location))
	}
	d.use("stacks", sample.StackIndex(), strings.Join(frames, "\t"))
	value := fmt.Sprint(sample.Values().At(0))
	printLine(append([]string{"sample", value, d.attributes(sample.AttributeIndices())}, frames...)...)
}

func (d dictionary) printProfile(profile pprofile.Profile) {
	require(!profile.ProfileID().IsEmpty(), "a profile has an id")
	printLine("profile", d.valueType(profile.SampleType()), d.valueType(profile.PeriodType()),
		fmt.Sprint(profile.Period()), fmt.Sprint(uint64(profile.Time())),
		fmt.Sprint(profile.DurationNano()), profile.ProfileID().String())
	for _, sample := range profile.Samples().All() {
		d.printSample(sample)
	}
}

// A number has a colon in place of the equals sign.
func (d dictionary) printResource(resource pcommon.Resource) {
	fields, keys := []string{"resource"}, map[string]bool{}
	for key, value := range resource.Attributes().All() {
		require(key != "" && !keys[key], "keys are unique, and not empty")
		keys[key] = true
		d.useIfThere(key)
		d.useIfThere(value.Str())
		sign := "="
		if value.Type() == pcommon.ValueTypeInt {
			sign = ":"
		}
		fields = append(fields, key+sign+value.AsString())
	}
	if dropped := resource.DroppedAttributesCount(); dropped > 0 {
		fields = append(fields, fmt.Sprint("dropped:", dropped))
	}
	printLine(fields...)
}

func printOtlp(message []byte) {
	profiles, err := (&pprofile.ProtoUnmarshaler{}).UnmarshalProfiles(message)
	check(err)
	d := dictionary{profiles.Dictionary(), map[string]map[string]int32{}}
	d.checkFirstEntries()
	for _, resource := range profiles.ResourceProfiles().All() {
		d.printResource(resource.Resource())
		for _, scope := range resource.ScopeProfiles().All() {
			require(scope.Scope().Name() == "dunlin", "the scope is named")
			for _, profile := range scope.Profiles().All() {
				d.printProfile(profile)
			}
		}
	}
	d.checkAllUsed()
}
