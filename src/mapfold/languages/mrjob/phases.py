"""A job as a chain of phases, each with the protocols that it reads and writes."""

from typing import TYPE_CHECKING, Any, NamedTuple

from mapfold.errors import UsageError
from mapfold.languages.mrjob.protocol import LineProtocol, TextValueProtocol
from mapfold.languages.mrjob.step import ROLES, MRStep, Role

if TYPE_CHECKING:
    from mapfold.languages.mrjob.job import MRJob


class Phase(NamedTuple):
    """One step's mapper, combiner or reducer. `reads` and `writes` name the job's protocol methods.

    A command has neither: it takes lines and gives lines.
    """

    number: int
    step: MRStep
    role: Role
    reads: str | None = None
    writes: str | None = None

    def part(self, suffix: str = "") -> Any:
        return self.step[self.role + suffix]

    @property
    def command(self) -> str | None:
        """What its lines go through, alone or before its method."""
        return self.part("_cmd") or self.part("_pre_filter")  # type: ignore[no-any-return]

    @property
    def takes_files(self) -> bool:
        return self.role == "mapper" and self.step["mapper_raw"] is not None


def phases_of(job: "MRJob") -> list[Phase]:
    """The first method reads the input protocol and the last writes the output protocol, whatever commands
    lie beyond them. A combiner reads and writes what its mapper writes.
    """
    phases = [
        Phase(number, step, role)
        for number, step in enumerate(_checked_steps(job))
        for role in ROLES
        if step.has(role) or (role == "mapper" and (number == 0 or step.has("combiner")))
    ]
    methods = [at for at, phase in enumerate(phases) if phase.role != "combiner" and not phase.part("_cmd")]
    for at, phase in enumerate(phases):
        if at in methods:
            reads = "input_protocol" if at == methods[0] else "internal_protocol"
            writes = "output_protocol" if at == methods[-1] else "internal_protocol"
            phases[at] = phase._replace(reads=reads, writes=writes)
        elif not phase.part("_cmd"):
            phases[at] = phase._replace(reads=phases[at - 1].writes, writes=phases[at - 1].writes)
    return phases


def protocol_of(job: "MRJob", method: str | None) -> LineProtocol:
    return getattr(job, method)() if method else TextValueProtocol()


def _checked_steps(job: "MRJob") -> list[MRStep]:
    steps, name = list(job.steps()), type(job).__name__
    if not steps:
        raise UsageError(f"{name} has no steps: define mapper, reducer or steps")
    for number, step in enumerate(steps):
        if not isinstance(step, MRStep):
            raise UsageError(f"{name}.steps() must give MRSteps, not {step!r}")
        if number and step["mapper_raw"]:
            raise UsageError("only a job's first step can have mapper_raw")
    for setting in ("hadoop_input_format", "hadoop_output_format"):
        if getattr(job, setting)():
            raise UsageError(f"{setting.upper()} is not supported: it names a class that only Hadoop has")
    return steps
