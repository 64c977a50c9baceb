"""mrjob's jobs on mapfold.

`job`, `step`, `protocol`, `compat`, `py2` and `util` are what a job imports. `phases` lists its mappers,
combiners and reducers, `wiring` builds their functions from `rows`, `lowering` makes a plan of those, and
`runner` runs it.
"""
