package main

import mapfoldTask "job/task"

// Map may give mr.KeyValue or a KeyValue of the job's own, so its pairs are taken apart here.
func main() {
	mapfoldTask.Run(func(name, contents string) {
		for _, pair := range Map(name, contents) {
			mapfoldTask.Emit(pair.Key, pair.Value)
		}
	}, Reduce)
}
