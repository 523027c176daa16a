// Reads profiles with the libraries of their real consumers, and prints them as lines of
// tab-separated fields. A message that breaks a rule of its format is an error.
//
//	decoder otlp|pprof FILE...
//
//	message
//	resource  KEY=VALUE...
//	profile   TYPE/UNIT  PERIOD_TYPE/UNIT  PERIOD  TIME  DURATION  ID
//	sample    VALUE  ATTRIBUTES  FRAME...
//
// Frames start at the root, and read NAME or NAME|FILE:LINE|ATTRIBUTES.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"
)

var out = bufio.NewWriter(os.Stdout)

func require(holds bool, rule string) {
	if !holds {
		log.Fatal("broken rule: ", rule)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func printLine(fields ...string) {
	for _, field := range fields {
		require(utf8.ValidString(field), "text is UTF-8")
		require(!strings.ContainsFunc(field, unicode.IsControl), "text has no control characters")
	}
	fmt.Fprintln(out, strings.Join(fields, "\t"))
}

func spellFrame(name, file string, line int64, attributes string) string {
	if file == "" && line == 0 && attributes == "" {
		return name
	}
	return fmt.Sprintf("%s|%s:%d|%s", name, file, line, attributes)
}

func main() {
	printers := map[string]func([]byte){"otlp": printOtlp, "pprof": printPprof}
	if len(os.Args) < 2 || printers[os.Args[1]] == nil {
		log.Fatal("usage: decoder otlp|pprof FILE...")
	}
	for _, path := range os.Args[2:] {
		message, err := os.ReadFile(path)
		check(err)
		printLine("message")
		printers[os.Args[1]](message)
	}
	check(out.Flush())
}
