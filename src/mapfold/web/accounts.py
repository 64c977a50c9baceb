"""Who holds which token."""

import hashlib
import hmac
import secrets
from typing import Literal, NamedTuple

from mapfold.web.history import OWNER, History
from mapfold.web.models import Student


class User(NamedTuple):
    id: int
    name: str
    role: Literal["owner", "teacher", "student"]


def new_token() -> str:
    return secrets.token_hex(24)


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


class Accounts:
    """Students' tokens count only in a classroom, since only there are jobs in a sandbox."""

    def __init__(self, history: History, token: str, url: str, is_classroom: bool) -> None:
        self._history, self._url, self._is_classroom = history, url, is_classroom
        self._owner = _digest(token), User(OWNER, "", "teacher" if is_classroom else "owner")
        self._load()

    def _load(self) -> None:
        students = self._history.token_hashes() if self._is_classroom else []
        self._known = [self._owner, *((digest, User(id, name, "student")) for id, name, digest in students)]

    def holder_of(self, token: str) -> User | None:
        """Takes the same time whichever token it is, and however nearly it is right."""
        given = _digest(token)
        found = [user for digest, user in self._known if hmac.compare_digest(digest, given)]
        return found[0] if found else None

    def link_for(self, token: str) -> str:
        from urllib.parse import quote

        return f"{self._url}/?token={quote(token, safe='')}"

    def invite(self, names: list[str]) -> list[Student]:
        """Those who are not in the class yet, each with a link."""
        enrolled = {student.name for student in self._history.students()}
        new = (name for name in dict.fromkeys(names) if name not in enrolled)
        return [self.renew(Student(id=self._history.add_student(name), name=name)) for name in new]

    def renew(self, student: Student) -> Student:
        """The student with a new link. The old one stops working."""
        token = new_token()
        self._history.set_token_hash(student.id, _digest(token))
        self._load()
        return student.model_copy(update={"link": self.link_for(token)})

    def revoke(self, student: Student) -> None:
        self._history.set_token_hash(student.id, None)
        self._load()
