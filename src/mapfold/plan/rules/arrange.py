"""Tell the programs before a reducing program how it wants its keys, which they build into the shuffle's."""

from mapfold.errors import UsageError
from mapfold.plan.chains import Chain
from mapfold.plan.nodes import Map, Node, Reduce
from mapfold.plan.programs import Arrangement, Program, Reads, Writes
from mapfold.plan.walking import transformed

_COPY = Program("that arranges keys", reads=Reads("frames"), writes=Writes("frames"))


def arrange(plan: Node) -> Node:
    return transformed(plan, _arranged)


def _arranged(node: Node) -> Node:
    if not isinstance(node, Reduce):
        return node
    if not isinstance(node.reducer, Program):
        if isinstance(node.combiner, Program):
            raise UsageError("a program can be a combiner only if the reducer is a program too")
        # Only a Python function's task can combine in Python.
        parents = (Map((each,), Chain()) if _is_program(each) else each for each in node.parents)
        return node._replace(parents=tuple(parents)) if node.combiner else node
    wanted, combiner = node.reducer.arrangement, node.combiner
    if isinstance(combiner, Program):
        combiner = combiner._replace(arrangement=wanted, shuffles_for=wanted)
    elif combiner is not None:
        raise UsageError("the combiner of a program must be a program too")
    return node._replace(parents=tuple(_feeding(each, wanted) for each in node.parents), combiner=combiner)


def _is_program(node: Node) -> bool:
    function = node.mapper if isinstance(node, Map) else node.reducer if isinstance(node, Reduce) else None
    return isinstance(function, Program)


def _feeding(parent: Node, wanted: Arrangement) -> Map:
    if isinstance(parent, Map) and isinstance(parent.mapper, Program):
        return parent._replace(mapper=parent.mapper._replace(shuffles_for=wanted))
    return Map((parent,), _COPY._replace(shuffles_for=wanted))
