"""The JSON that the API takes and gives."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from mapfold.web.catalog import Language, languages


def _name(text: str) -> str:
    if re.search(r"\.\.[/\\]|[\x00-\x1f\x7f]", text):
        raise ValueError("a name cannot hold ../ or control characters")
    return text.strip()


def _file_name(text: str) -> str:
    if not text or text.startswith(".") or re.search(r"[/\\]", text) or len(text.encode()) > 200:
        raise ValueError("a file's name has 1 to 200 bytes, has no slash, and does not start with a dot")
    return text


# Asking for a length also refuses the lone surrogates that JSON can spell and UTF-8 cannot.
Text = Annotated[str, Field(min_length=0)]
Name = Annotated[str, Field(max_length=200), AfterValidator(_name)]
FileName = Annotated[Name, AfterValidator(_file_name)]
Count = Annotated[int, Field(ge=0, lt=1 << 63)]
State = Literal["saved", "queued", "running", "succeeded", "failed", "cancelled", "interrupted"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Input(Strict):
    """Exactly one of these."""

    text: Text | None = None
    dataset: Text | None = Field(default=None, description="The id of a dataset")
    job: Text | None = Field(default=None, description="The id of a job that succeeded, whose result is read")

    @model_validator(mode="after")
    def _only_one(self) -> Self:
        if sum(each is not None for each in (self.text, self.dataset, self.job)) != 1:
            raise ValueError("give one of text, dataset and job")
        return self


class Form(Strict):
    """A job, as its author writes it."""

    name: Name = ""
    language: Text
    sources: dict[Text, Text] = Field(description="By the names that the language lists")
    input: Input
    sort: Literal["alphabetic", "numeric"] = "alphabetic"

    @model_validator(mode="after")
    def _fits_its_language(self) -> Self:
        if self.language not in languages():
            raise ValueError(f"language must be one of {', '.join(languages())}")
        if self.sources.keys() != (names := languages()[self.language].sources.keys()):
            raise ValueError(f"the sources of {self.language} are {' and '.join(names)}")
        return self


class Stage(Strict):
    name: str
    bytes: Count
    bytes_done: Count
    records: Count
    seconds: float
    tier: str
    is_finished: bool


class Failure(Strict):
    message: str
    source: str | None = None
    line: Count | None = None


class Phase(Strict):
    """The first rows of a test's data at one point. After the shuffle, a row is a key and all its values."""

    rows: list[list[str]] = Field(max_length=1000)
    total: Count


class Outcome(Strict):
    """What a job or a test has done so far."""

    stages: list[Stage] = Field(default=[], max_length=200)
    counters: dict[str, int] = Field(default={}, max_length=500)
    plan: str = ""
    top: list[tuple[str, float]] = Field(
        default=[], max_length=20, description="The keys with the largest values"
    )
    error: Failure | None = None
    log: str = Field(default="", description="The start and the end of what was printed")
    input: Phase | None = None
    map: Phase | None = None
    shuffle: Phase | None = None
    reduce: Phase | None = None
    is_sample: bool = Field(default=False, description="Whether a test left some of the input unread")


class JobSummary(BaseModel):
    """Times are in seconds since 1970."""

    id: str
    name: str
    language: str
    state: State
    created: float
    started: float | None
    finished: float | None
    rows: int
    bytes: int


class Job(JobSummary):
    form: Form
    outcome: Outcome
    ahead: int | None = Field(default=None, description="How many waiting jobs would start before this one")


class Row(BaseModel):
    number: int = Field(description="Counted from 0")
    text: str
    is_cut: bool = Field(description="Whether the line is longer than this")


class Page(BaseModel):
    rows: list[Row]
    total: int = Field(description="Rows in the whole result")
    next: int | None = Field(description="The `start` that goes on from here, or null at the end")


class Dataset(BaseModel):
    id: str
    name: str
    bytes: int
    created: float
    shared: bool
    is_mine: bool


class Sharing(Strict):
    shared: bool


class Roster(Strict):
    names: list[Annotated[Name, Field(min_length=1)]] = Field(max_length=1000)


class Student(BaseModel):
    id: int
    name: str
    jobs: int = 0
    link: str | None = Field(
        default=None, description="Given only when it is made: the server keeps just its hash"
    )


class Session(BaseModel):
    name: str
    role: Literal["owner", "teacher", "student"]
    limits: dict[str, float]
    stored: int = Field(description="Bytes that count towards the quota")
    languages: list[Language]
