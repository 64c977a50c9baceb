"""What the `engine` setting may be. This imports neither Dask nor Spark."""

from mapfold.errors import UsageError, brief

_DASK_ADDRESSES = ("tcp://", "tls://", "ws://", "wss://", "ucx://", "inproc://")
_SPARK_MASTERS = ("spark://", "k8s://", "local[", "local-cluster[")
_CLASSES = {("distributed", "Client"): "Dask", ("distributed", "Cluster"): "Dask"} | {
    ("pyspark", name): "Spark" for name in ("SparkSession", "SparkContext")
}


def kind_of(engine: object) -> str:
    """
    >>> kind_of("tcp://10.0.0.1:8786"), kind_of("spark://10.0.0.1:7077"), kind_of("local")
    ('Dask', 'Spark', 'local')
    """
    if isinstance(engine, str):
        if engine == "local":
            return "local"
        if engine.startswith(_DASK_ADDRESSES):
            return "Dask"
        if engine.startswith(_SPARK_MASTERS) or engine == "yarn":
            return "Spark"
    for base in type(engine).__mro__:
        if kind := _CLASSES.get((base.__module__.partition(".")[0], base.__name__)):
            return kind
    raise UsageError(
        "engine must be 'local', a Dask scheduler's address (tcp://HOST:PORT) or Client, "
        f"or a Spark master's URL (spark://HOST:PORT, yarn, local[N]) or SparkSession, not {brief(engine)}"
    )
