from word_count import WordCount


class Shouted(WordCount):
    def mapper(self, key, line):
        yield from super().mapper(key, line.upper())


if __name__ == "__main__":
    Shouted.run()
