"""How a stage may run, judged from its functions' code. Running and explaining both ask here.

Only a job that outgrows the calling process pays for these imports.
"""

from mapfold.plan.chains import captured_by
from mapfold.plan.nodes import PerTask
from mapfold.plan.stages import Stage


def reason_to_stay(stage: Stage) -> str | None:
    """Why the stage must run in order in the calling process, if it must."""
    from mapfold.compiler.effects import shared_write

    for step in stage.steps:
        if callable(step.function) and (write := shared_write(step.function)):
            return f"the {step.role} {write.description} ({write.filename}, line {write.line})"
    return None


def early_combining(stage: Stage) -> int | None:
    """What the combiner, or else the reducer, sees of the values, if a summary of ints can stand in."""
    if stage.shuffle is None or stage.shuffle.reducer is None:
        return None
    from mapfold.compiler.combining import observed_by

    logic = (stage.shuffle.combiner or stage.shuffle.reducer).function
    function = logic.observed if isinstance(logic, PerTask) else logic
    return observed_by(function) if callable(function) else None


def opens_debugger(stage: Stage) -> bool:
    """Time spent at a breakpoint must not send the remaining records to a process with no terminal."""
    functions = (each for step in stage.steps for each in (step.function, *captured_by(step.function)))
    codes = (getattr(function, "__code__", None) for function in functions)
    return any(name in ("breakpoint", "set_trace") for code in codes if code for name in code.co_names)
