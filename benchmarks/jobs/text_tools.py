"""A helper module of the kind that jobs import."""

import string

SUFFIXES = ("ing", "ed", "es", "s")
NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def tokenize(text):
    return text.translate(NO_PUNCTUATION).lower().split()


def stem(word):
    for suffix in SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= 3:
            return word[: -len(suffix)]
    return word


def count_vowels(word):
    return sum(1 for letter in word if letter in "aeiou")
