<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars that Apache Pig needs to run in local mode. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>mapfold</groupId>
  <artifactId>pig-oracle</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.pig</groupId><artifactId>pig</artifactId><version>0.18.0</version>
      <exclusions>
        <exclusion><groupId>org.codehaus.groovy</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.pig</groupId><artifactId>piggybank</artifactId><version>0.17.0</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client</artifactId><version>3.3.6</version></dependency>
    <dependency><groupId>org.python</groupId><artifactId>jython-standalone</artifactId><version>2.7.3</version></dependency>
    <dependency><groupId>com.googlecode.json-simple</groupId><artifactId>json-simple</artifactId><version>1.1</version></dependency>
    <dependency><groupId>commons-lang</groupId><artifactId>commons-lang</artifactId><version>2.6</version></dependency>
  </dependencies>
</project>
