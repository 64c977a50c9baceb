"""PageRank by iteration: python examples/page_rank.py links.txt

Each line names a page and a page that it links to.
"""

import operator
import sys

import mapfold

ROUNDS = 20
DAMPING = 0.85

edges = mapfold.read_text(*sys.argv[1:]).map(lambda line: tuple(line.split())).filter(bool)
# Every page has a list of targets, even if it is empty.
links = (
    edges.distinct()
    .cogroup(edges.map(lambda edge: (edge[1], None)))
    .map_values(lambda sides: sides[0])
    .cache()
)
pages = links.count()


def shares(page_with_rank):
    page, (targets, rank) = page_with_rank
    yield page, 0.0
    for target in targets:
        yield target, rank / len(targets)


def improved(ranks):
    received = links.join(ranks).flat_map(shares).reduce_by_key(operator.add).cache()
    # What is not passed along a link is spread over all pages.
    spread = (1 - DAMPING * received.map(lambda pair: pair[1]).reduce(operator.add, default=0)) / max(
        pages, 1
    )
    return received.map_values(lambda total: DAMPING * total + spread)


ranks = links.map_values(lambda _: 1 / pages)
for _ in range(ROUNDS):
    ranks = improved(ranks)

for page, rank in ranks.top(10, key=lambda pair: pair[1]):
    print(f"{rank:.4f} {page}")
