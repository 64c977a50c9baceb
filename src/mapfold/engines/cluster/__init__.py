"""Running tasks on Dask or Spark, which schedule them, hold and move their output, and recompute it."""
