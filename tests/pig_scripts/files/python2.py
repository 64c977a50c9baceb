# ruff: noqa: F821


@outputSchema("ratio:int")
def ratio(a, b):
    return a / b


@outputSchema("nearest:double")
def nearest(x):
    return round(x)


@outputSchema("digit:long")
def first_digit(n):
    digits = map(long, unicode(abs(n)))
    return digits[0]
