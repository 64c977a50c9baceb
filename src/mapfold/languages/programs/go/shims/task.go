// Package task is a map or reduce task's side of mapfold's protocol. A frame is a size and that many bytes.
package task

import (
	"bufio"
	"encoding/binary"
	"io"
	"log"
	"os"
	"runtime/debug"
	"unsafe"
)

const (
	block       = 1 << 16
	endOfValues = 0xFFFFFFFF
	finished    = 97 // the exit status that mapfold takes for success
)

var (
	in      = bufio.NewReaderSize(os.Stdin, block)
	out     = os.Stdout
	pending = make([]byte, 0, 2*block)
	// Frames are carved from this, which spares an allocation for each value.
	room []byte
)

// What the job prints goes to standard error, so that it cannot be taken for pairs.
func init() { os.Stdout = os.Stderr }

// Run does the task that the program's argument names, "map" or "reduce".
func Run(mapFile func(name, contents string), reduce func(key string, values []string) string) {
	for {
		if _, err := in.Peek(1); err == io.EOF {
			break
		}
		key, _ := readFrame()
		if os.Args[1] == "map" {
			contents, _ := readFrame()
			// Each collection scans all of Map's pairs so far. Have fewer, where the garbage is affordable.
			if len(contents) < 32<<20 && os.Getenv("GOGC") == "" {
				debug.SetGCPercent(400)
			}
			mapFile(key, contents)
			continue
		}
		var values []string
		for value, ok := readFrame(); ok; value, ok = readFrame() {
			if len(values) == cap(values) {
				values = append(make([]string, 0, 2*len(values)+4), values...) // append alone grows slowly
			}
			values = append(values, value)
		}
		Emit(key, reduce(key, values))
	}
	flush()
	os.Exit(finished)
}

func Emit(key, value string) {
	appendFrame(key)
	appendFrame(value)
	if len(pending) >= block {
		flush()
	}
}

func appendFrame(text string) {
	size := len(text)
	pending = append(append(pending, byte(size), byte(size>>8), byte(size>>16), byte(size>>24)), text...)
}

func readFrame() (string, bool) {
	header, err := in.Peek(4)
	check(err)
	size := binary.LittleEndian.Uint32(header)
	in.Discard(4)
	if size == endOfValues {
		return "", false
	}
	if int(size) > len(room) {
		room = make([]byte, block+int(size))
	}
	frame := room[:size]
	room = room[size:]
	_, err = io.ReadFull(in, frame)
	check(err)
	return *(*string)(unsafe.Pointer(&frame)), true // Nothing writes to these bytes again.
}

func flush() {
	_, err := out.Write(pending)
	check(err)
	pending = pending[:0]
}

func check(err error) {
	if err != nil {
		log.Fatal("exchanging pairs with mapfold: ", err)
	}
}
