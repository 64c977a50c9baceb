// A Go job's two halves for a shell pipeline: it maps the files that it is given, or else reduces sorted lines.
package main

import (
	"bufio"
	"log"
	"os"
	"strings"
)

func main() {
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	defer out.Flush()
	write := func(key string, separator byte, value string) {
		out.WriteString(key)
		out.WriteByte(separator)
		out.WriteString(value)
		out.WriteByte('\n')
	}
	for _, name := range os.Args[1:] {
		contents, err := os.ReadFile(name)
		if err != nil {
			log.Fatal(err)
		}
		for _, pair := range Map(name, string(contents)) {
			write(pair.Key, '\t', pair.Value)
		}
	}
	var group string
	var values []string
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		key, value, _ := strings.Cut(lines.Text(), "\t")
		if key != group && values != nil {
			write(group, ' ', Reduce(group, values))
			values = nil
		}
		group, values = key, append(values, value)
	}
	if values != nil {
		write(group, ' ', Reduce(group, values))
	}
}
