# The real mrjob, which imports on no later Python.
python3.11 -c 'import ensurepip' 2> /dev/null || install python3.11-venv
python3.11 -m venv "$TOOLS/mrjob"
"$TOOLS/mrjob/bin/pip" install -q mrjob==0.7.4 'setuptools<80'
export MRJOB_PYTHON="$TOOLS/mrjob/bin/python"
