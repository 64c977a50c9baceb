// mapfold run examples/word_count.go README.md

type KeyValue struct{ Key, Value string }

func Map(filename string, contents string) (pairs []KeyValue) {
	for _, word := range strings.FieldsFunc(contents, func(r rune) bool { return !unicode.IsLetter(r) }) {
		pairs = append(pairs, KeyValue{word, "1"})
	}
	return pairs
}

func Reduce(word string, ones []string) string {
	return strconv.Itoa(len(ones))
}
