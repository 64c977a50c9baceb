.venv/bin/pip install -q pyspark
