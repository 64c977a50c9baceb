"""mrjob's jobs on mapfold.

`job`, `step`, `protocol`, `compat` and `util` are what a job imports. `phases` lists its mappers, combiners
and reducers, `lowering` makes a plan of them from the functions in `rows`, and `runner` runs it.
"""
