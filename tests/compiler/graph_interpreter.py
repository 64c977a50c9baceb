"""Runs graphs by the letter of their definition, to compare them with CPython."""

import builtins
import inspect
from types import CellType, FunctionType

from mapfold.compiler.bytecode import read_graph
from mapfold.compiler.graph import CAUGHT, Branch, Jump, Kind, Next, Raise, Return, Yield


def interpreted(function):
    """A twin of `function` that runs its graph, as do the functions that it makes."""
    graph = read_graph(function.__code__)

    def twin(*args, **keywords):
        bound = inspect.signature(function).bind(*args, **keywords)
        bound.apply_defaults()
        variables = Variables({k.replace("implicit", "."): v for k, v in bound.arguments.items()})
        variables.update(zip(graph.code.co_freevars, function.__closure__ or (), strict=True))
        steps = run(graph, variables, function.__globals__)
        if graph.is_generator:
            return steps
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value

    return twin


class Variables(dict):
    def __missing__(self, name):
        assert not name.startswith("$"), f"{name} is read before it is set"
        raise UnboundLocalError(name)


def run(graph, variables, namespace):
    index = 0
    while True:
        block = graph.blocks[index]
        try:
            for op in block.ops:
                execute(op, variables, namespace)
            match block.exit:
                case Jump(to):
                    index = to
                case Branch(condition, if_true, if_false):
                    index = if_true if variables[condition] else if_false
                case Next(iterator, target, body, done):
                    try:
                        variables[target], index = next(variables[iterator]), body
                    except StopIteration:
                        index = done
                case Yield(value, index):
                    yield variables[value]
                case Return(value):
                    return variables[value]
                case Raise(error):
                    raise variables[error]
        except BaseException as error:
            if block.handler is None:
                raise
            variables[CAUGHT], index = error, block.handler


def execute(op, variables, namespace):
    if op.kind is Kind.MAKE_CELL:
        variables[op.target] = CellType(*[variables[name] for name in op.args if name in variables])
    elif op.kind is Kind.UNBIND or (op.kind is Kind.MOVE and op.args[0] not in variables):
        variables.pop(op.target, None)
    else:
        variables[op.target] = evaluate(op.kind, [variables[name] for name in op.args], op.detail, namespace)


def evaluate(kind, args, detail, namespace):
    match kind, *args:
        case [Kind.CONSTANT]:
            return detail
        case Kind.COPY | Kind.MOVE, value:
            return value
        case [Kind.LOAD_GLOBAL]:
            return namespace[detail] if detail in namespace else getattr(builtins, detail)
        case Kind.STORE_GLOBAL, value:
            namespace[detail] = value
        case [Kind.STORE_GLOBAL]:
            del namespace[detail]
        case Kind.LOAD_CELL, cell:
            return cell.cell_contents
        case Kind.STORE_CELL, cell, value:
            cell.cell_contents = value
        case Kind.STORE_CELL, cell:
            del cell.cell_contents
        case Kind.ATTRIBUTE, owner:
            return getattr(owner, detail)
        case Kind.SET_ATTRIBUTE, owner, value:
            setattr(owner, detail, value)
        case Kind.SET_ATTRIBUTE, owner:
            delattr(owner, detail)
        case Kind.APPLY, *_:
            return detail(*args)
        case Kind.CALL, function, *rest:
            split = len(rest) - len(detail)
            return function(*rest[:split], **dict(zip(detail, rest[split:], strict=True)))
        case Kind.CALL_STARRED, function, positional, *keywords:
            return function(*positional, **dict(*keywords))
        case Kind.FUNCTION, *_:
            parts = dict(zip(detail.parts, args, strict=True))
            function = FunctionType(detail.code, namespace, None, parts.get("defaults"), parts.get("closure"))
            function.__kwdefaults__ = parts.get("kwdefaults")
            return interpreted(function)
        case [Kind.IMPORT]:
            return __import__(detail[0], namespace, None, *detail[1:])
        case _:
            raise NotImplementedError(detail)
