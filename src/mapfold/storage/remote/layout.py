"""The objects that tell how far an output on S3 has got. `s3_output` says how they are used."""

from mapfold.storage.commit import SUCCESS as SUCCESS
from mapfold.storage.remote.s3 import S3
from mapfold.storage.remote.s3 import WORK as WORK
from mapfold.storage.remote.store import inside

CLAIM = "claim"

# `_SUCCESS` is empty, as readers expect, so its metadata tells one from another.
JOB = "mapfold-job"


def published_version(store: S3, folder: str) -> object:
    head = store.head(inside(folder, SUCCESS))
    if head is None:
        return None
    metadata = {name.lower(): value for name, value in head.get("Metadata", {}).items()}
    return metadata.get(JOB) or head["LastModified"]
