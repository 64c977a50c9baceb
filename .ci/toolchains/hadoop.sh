# Hadoop's client jars from Maven Central, and those of one profile in .ci/hadoop/pom.xml, as a class path.
hadoop_jars() {
    mvn -q -B -f .ci/hadoop/pom.xml -P "$1" dependency:copy-dependencies -DoutputDirectory="$TOOLS/hadoop/$1" >&2 &&
        echo "$TOOLS/hadoop/$1/*"
}
HADOOP_CLASSPATH=$(hadoop_jars mapreduce)
export HADOOP_CLASSPATH
