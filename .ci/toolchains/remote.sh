# Real stores for tests/remote: SeaweedFS from conda-forge for S3, and Hadoop's minicluster for HDFS.
if command -v weed > /dev/null; then
    SEAWEEDFS=$(command -v weed)
else
    SEAWEEDFS="$TOOLS/seaweedfs/bin/weed"
    [ -x "$SEAWEEDFS" ] || micromamba create -y -q -p "$TOOLS/seaweedfs" -c conda-forge seaweedfs > /dev/null
fi
mvn -q -B -f .ci/hdfs/pom.xml dependency:copy-dependencies -DoutputDirectory="$TOOLS/hdfs" >&2
MINICLUSTER_CLASSPATH="$TOOLS/hdfs/*"
export SEAWEEDFS MINICLUSTER_CLASSPATH
