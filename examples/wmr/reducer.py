def reducer(word, counts):
    Wmr.emit(word, sum(int(count) for count in counts))
