"""Input and output on S3 and HDFS, through fsspec. Nothing here is imported until a job names a URL."""
