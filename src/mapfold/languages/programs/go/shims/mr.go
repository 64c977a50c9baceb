// Package mr is what a 6.824 application imports.
package mr

type KeyValue struct {
	Key   string
	Value string
}
