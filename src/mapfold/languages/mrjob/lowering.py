"""From a job's phases to a plan."""

from collections.abc import Sequence

from mapfold.languages.mrjob import analysis, rows, wiring
from mapfold.languages.mrjob.compat import jobconf_from_dict
from mapfold.languages.mrjob.job import MRJob
from mapfold.languages.mrjob.phases import Phase, phases_of
from mapfold.languages.mrjob.sessions import Part
from mapfold.plan.inputs import Records
from mapfold.plan.nodes import Logic, Map, Node, PerTask, Reduce
from mapfold.plan.operations.jobs import job_plan


class Lowering:
    """`reason_to_stay` says why the whole job must run in the calling process, if it must."""

    def __init__(self, job: MRJob, jobconf: dict[str, object]) -> None:
        self.phases = phases_of(job)
        links = wiring.links_of(job, self.phases)
        self.parts = [
            Part(job._launch, index, phase.number, links[index], links[index + 1])
            for index, phase in enumerate(self.phases)
        ]
        self.reason_to_stay: str | None = None
        self._logic = [self._logic_of(part, jobconf) for part in self.parts]

    def plan(self, inputs: Sequence[Node]) -> Node:
        return self._chain(inputs, 0, self._logic)

    def idle_phase(self, counters: dict[str, int]) -> int | None:
        """The first phase that got no task for lack of input, but may give pairs all the same."""
        for index, (phase, part) in enumerate(zip(self.phases, self.parts, strict=True)):
            if _has_hooks(phase) and phase.role != "combiner" and part.counter not in counters:
                return index
        return None

    def plan_without_input(self, index: int) -> Node:
        """The plan from an idle phase on, in which that phase has one empty task."""
        logic = self._logic.copy()
        logic[index] = PerTask(self.parts[index].start_without_input, name=_name(self.phases[index]))
        return self._chain([Records([None])], index, logic)

    def _chain(self, inputs: Sequence[Node], at: int, logic: list[Logic]) -> Node:
        """The plan of the phases from `at` on. The first takes the inputs as a mapper does."""
        node: Node = Map(tuple(inputs), logic[at])
        while (at := at + 1) < len(logic):
            role, step = self.phases[at].role, self.phases[at].step
            if role == "mapper":
                node = Map((node,), logic[at])
            elif role == "combiner" and step.has("reducer"):
                node, at = Reduce((node,), logic[at + 1], combiner=logic[at], may_skip_keys=True), at + 1
            elif role == "reducer" and self.parts[at].before.sorts_values:
                if isinstance(node, Map):
                    node = job_plan(node.parents, logic[at - 1], logic[at], sort_values=True)
                else:
                    node = job_plan((node,), rows.same_pair, logic[at], sort_values=True)
            else:  # A combiner with no reducer after it runs as one, as if there were a single map task.
                node = Reduce((node,), logic[at], may_skip_keys=True)
        return node

    def _logic_of(self, part: Part, jobconf: dict[str, object]) -> Logic:
        job, phase = part.fresh()
        if write := analysis.lasting_write(job, phase):
            self._stay(f"the {phase.role} {write.description} ({write.filename}, line {write.line})")
        if analysis.asks_for_task(phase):
            self._stay(f"the {phase.role} asks which task it is")
        if part.before is wiring.INPUT and analysis.asks_for_file(phase):
            return PerTask(part.start_for_each_file, name=_name(phase))
        function = None if phase.part("_cmd") else wiring.body(job, phase, part.before, part.after)
        if function and not (_has_hooks(phase) or phase.step["jobconf"] or analysis.changes_state(phase)):
            function.__name__ = _name(phase)
            return function
        reducers = jobconf_from_dict({**jobconf, **phase.step["jobconf"]}, "mapreduce.job.reduces")
        alone = phase.role == "reducer" and str(reducers) == "1"
        return PerTask(part.start, None if phase.command else function, _name(phase), alone)

    def _stay(self, reason: str) -> None:
        self.reason_to_stay = self.reason_to_stay or reason


def _has_hooks(phase: Phase) -> bool:
    return bool(phase.part("_init") or phase.part("_final") or phase.command)


def _name(phase: Phase) -> str:
    method = phase.part("_raw" if phase.takes_files else "") or phase.part("_final") or phase.part("_init")
    return repr(phase.command) if phase.command else str(getattr(method, "__qualname__", "identity"))
