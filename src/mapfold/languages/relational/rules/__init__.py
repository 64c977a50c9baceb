"""Rewrite rules. Each is a function from a relation to one with the same columns and rows."""

from mapfold.languages.relational.relations import Relation
from mapfold.languages.relational.rules.cogroups import cogroups_as_aggregates
from mapfold.languages.relational.rules.filters import push_filters
from mapfold.languages.relational.rules.folds import push_folds
from mapfold.languages.relational.rules.join_order import order_joins
from mapfold.languages.relational.rules.simplify import simplify

RULES = (cogroups_as_aggregates, push_folds, simplify, push_filters, order_joins)


def optimised(relation: Relation) -> Relation:
    for rule in RULES:
        relation = rule(relation)
    return relation
