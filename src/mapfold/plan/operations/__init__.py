"""Operations composed from the plan's nodes, one family a file. Every front end builds on these."""
