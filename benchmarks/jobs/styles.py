"""A dozen model-written jobs in varied styles, written with no regard to what compiles."""

import itertools
import json
import math
import re
import statistics
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from operator import attrgetter, itemgetter
from urllib.parse import parse_qs, urlparse

import text_tools

from mapfold import increment


def add_up(key, values):
    yield key, sum(values)


# text


def anagram_mapper(_, line):
    for word in text_tools.tokenize(line):
        if len(word) >= 5:
            yield "".join(sorted(word)), word


def anagram_reducer(letters, words):
    distinct = sorted(set(words))
    if len(distinct) > 1:
        yield letters, " ".join(distinct)


def cooccurrence_mapper(_, line):
    stems = {text_tools.stem(word) for word in text_tools.tokenize(line) if len(word) > 9}
    for pair in itertools.combinations(sorted(stems), 2):
        yield pair, 1


def frequent_pairs(pair, counts):
    total = sum(counts)
    if total >= 3:
        yield "{} & {}".format(*pair), total


NAME = re.compile(r"\b[A-Z][a-z]{2,}\b")


def capitalized_mapper(_, line):
    line = re.sub(r"[,;]\s*", " ", line)
    for found in NAME.finditer(line):
        word = found.group()
        yield word[0], (len(word), text_tools.count_vowels(word), found.start() == 0)


def capitalized_reducer(initial, rows):
    words = letters = vowels = opening = 0
    for length, vowel_count, opens_line in rows:
        words += 1
        letters += length
        vowels += vowel_count
        opening += opens_line
    yield initial, "%d words, %.1f%% vowels, %d open a line" % (words, 100.0 * vowels / letters, opening)


# log

Hit = namedtuple("Hit", "ip time url status size referrer agent")
COMBINED = re.compile(
    r'(?P<ip>[\d.]+) - \S+ \[(?P<time>.*?)\] "[A-Z]+ (?P<url>.*?) HTTP/\d\.\d" '
    r'(?P<status>\d+) (?P<size>\S+) "(?P<referrer>.*?)" "(?P<agent>.*?)"'
)
SESSION_GAP = timedelta(minutes=30)


def parse_hit(line):
    match = COMBINED.search(line)
    return Hit(**match.groupdict()) if match else None


def session_mapper(_, line):
    hit = parse_hit(line)
    if hit:
        yield hit.ip, datetime.strptime(hit.time.split()[0], "%d/%b/%Y:%H:%M:%S")


def session_reducer(ip, times):
    times = sorted(times)
    sessions = 1 + sum(later - earlier > SESSION_GAP for earlier, later in itertools.pairwise(times))
    yield ip, {"sessions": sessions, "hits": len(times), "first": times[0].isoformat()}


def query_mapper(_, line):
    try:
        target = line.split('"')[1].split(" ")[1]
    except IndexError:
        return
    url = urlparse(target)
    section = url.path.strip("/").partition("/")[0]
    for name, values in parse_qs(url.query).items():
        yield (section, name, values[0]), 1


BROWSERS = [("bot", "robot"), ("firefox", "Firefox"), ("chrome", "Chrome"), ("safari", "Safari")]


def error_rate_mapper(_, line):
    hit = parse_hit(line)
    if hit is None:
        increment("malformed lines")
        return
    agent = hit.agent.lower()
    browser = next((name for mark, name in BROWSERS if mark in agent), "other")
    increment("requests by " + browser)
    yield browser, hit.status[0] + "xx"


def error_rate_reducer(browser, classes):
    seen = Counter(classes)
    total = sum(seen.values())
    for name, n in seen.most_common():
        yield f"{browser} {name}", f"{n:,} ({n / total:.2%})"


# jsonl


def index_mapper(_, line):
    review = json.loads(line)
    for term in set(re.findall(r"[a-z]{11,}", review["text"].lower())):
        yield term, review["id"]


def index_reducer(term, ids):
    postings = set()
    for review_id in ids:
        postings.add(review_id)
    yield term, sorted(postings)


class RunningStats:
    def __init__(self):
        self.n = 0
        self.mean = 0.0
        self.squares = 0.0

    def add(self, x):
        self.n += 1
        delta = x - self.mean
        self.mean += delta / self.n
        self.squares += delta * (x - self.mean)

    @property
    def deviation(self):
        return math.sqrt(self.squares / (self.n - 1)) if self.n > 1 else 0.0


def price_spread_mapper(_, line):
    review = json.loads(line)
    price = review.get("price")
    if isinstance(price, (int, float)):
        yield (review.get("user", {}).get("country", "??"), review["stars"]), price


def price_spread_reducer(group, prices):
    stats = RunningStats()
    for price in prices:
        stats.add(price)
    yield group, "{mean:.2f} +/- {deviation:.2f}".format(mean=stats.mean, deviation=stats.deviation)


def profile_mapper(_, line):
    review = json.loads(line)
    return [(review["user"]["name"], {"stars": review["stars"], "tags": review["tags"]})]


def profile_reducer(name, reviews):
    stars_by_tag = defaultdict(list)
    for review in reviews:
        for tag in review["tags"] or ["untagged"]:
            stars_by_tag[tag].append(review["stars"])
    means = {tag: sum(stars) / len(stars) for tag, stars in stars_by_tag.items()}
    favourite, mean = max(means.items(), key=itemgetter(1))
    yield name, json.dumps({"favourite": favourite, "stars": round(mean, 1)}, sort_keys=True)


# csv


@dataclass
class Order:
    day: str
    customer: str
    quantity: int
    price: float

    @classmethod
    def parse(cls, line):
        _, day, customer, _, quantity, price = line.strip().split(",")
        return cls(day, customer, int(quantity), float(price))

    def total(self):
        return self.quantity * self.price


def best_month_mapper(_, line):
    order = Order.parse(line)
    yield order.customer, order


def best_month_reducer(customer, orders):
    by_day = sorted(orders, key=attrgetter("day"))
    months = itertools.groupby(by_day, key=lambda order: order.day[:7])
    spent, month = max((sum(order.total() for order in group), month) for month, group in months)
    yield customer, f"{month}: ${spent:.2f}"


def median_mapper(_, line):
    *_, product, _, price = line.split(",")
    yield product, float(price)


def median_reducer(product, prices):
    prices = sorted(prices)
    yield product, (statistics.median(prices), prices[int(0.95 * (len(prices) - 1))])


WEEKDAYS = "Mon Tue Wed Thu Fri Sat Sun".split()
COLUMNS = ["id", "date", "customer", "product", "quantity", "price"]


def weekday_mapper(_, line):
    row = dict(zip(COLUMNS, line.split(",")))
    day = date(*map(int, row["date"].split("-")))
    band = min(int(float(row["price"]) // 25), 4)
    yield "%s/%03d" % (WEEKDAYS[day.weekday()], band * 25), [1, int(row["quantity"])]


def weekday_reducer(slot, pairs):
    orders, units = map(sum, zip(*pairs))
    yield slot, round(units / orders, 3)


JOBS = {
    "anagrams": ("text", anagram_mapper, anagram_reducer),
    "cooccurrence": ("text", cooccurrence_mapper, frequent_pairs),
    "capitalized": ("text", capitalized_mapper, capitalized_reducer),
    "sessions": ("log", session_mapper, session_reducer),
    "query_parameters": ("log", query_mapper, add_up),
    "error_rates": ("log", error_rate_mapper, error_rate_reducer),
    "inverted_index": ("jsonl", index_mapper, index_reducer),
    "price_spread": ("jsonl", price_spread_mapper, price_spread_reducer),
    "user_profiles": ("jsonl", profile_mapper, profile_reducer),
    "best_month": ("csv", best_month_mapper, best_month_reducer),
    "median_price": ("csv", median_mapper, median_reducer),
    "weekday_bands": ("csv", weekday_mapper, weekday_reducer),
}
