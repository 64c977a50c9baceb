package mapfold;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.ReflectionUtils;

/** A mapper's pairs on their way to the shuffle: checked, partitioned, serialised and perhaps combined. */
@SuppressWarnings({"unchecked", "rawtypes"})
final class MapOutput {
  private interface Partitioning {
    int of(Object key, Object value, int partitions);
  }

  private static final int BLOCK_SIZE = 256 << 10;

  private final KeyLayout layout;
  private final OutputStream out;
  private final Bytes frames = new Bytes(2 * BLOCK_SIZE);
  private final Held held = new Held();
  private final Field key;
  private final Field value;

  MapOutput(JobConf job, KeyLayout layout, OutputStream out) throws IOException {
    this.layout = layout;
    this.out = out;
    key = new Field("key", job.getMapOutputKeyClass(), job);
    value = new Field("value", job.getMapOutputValueClass(), job);
  }

  Output open(Attempt attempt) throws Exception {
    int partitions = attempt.conf.getNumReduceTasks();
    Partitioning partitioning = partitions == 1 ? (k, v, count) -> 0 : partitioning(attempt);
    boolean combines = Reducing.hasCombiner(attempt);
    Output.Closing flush = () -> {
      if (combines) {
        held.drain(layout, attempt.conf.getOutputKeyComparator(), (partition, pairs) -> Reducing.combine(
            attempt, pairs, new Output(attempt.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS),
                (k, v) -> send(partition, key.of(k), value.of(v)), () -> {})));
      }
      flush();
    };
    return new Output(attempt.getCounter(TaskCounter.MAP_OUTPUT_RECORDS), (k, v) -> {
      Bytes keyBytes = key.of(k);
      Bytes valueBytes = value.of(v);
      int partition = partitioning.of(k, v, partitions);
      if (partition < 0 || partition >= partitions) {
        throw new IOException("Illegal partition for " + k + " (" + partition + ")");
      }
      if (!combines) {
        send(partition, keyBytes, valueBytes);
      } else if (!held.add(partition, keyBytes, valueBytes)) {
        flush.close();
      }
    }, flush);
  }

  private static Partitioning partitioning(Attempt attempt) throws ClassNotFoundException {
    if (attempt.conf.getUseNewMapper()) {
      Partitioner partitioner = ReflectionUtils.newInstance(attempt.context.getPartitionerClass(), attempt.conf);
      return partitioner::getPartition;
    }
    return ReflectionUtils.newInstance(attempt.conf.getPartitionerClass(), attempt.conf)::getPartition;
  }

  private void send(int partition, Bytes key, Bytes value) throws IOException {
    int start = frames.size;
    frames.writeSize(0);
    layout.encode(partition, key, frames);
    frames.setSize(start, frames.size - start - 4);
    frames.writeSize(value.size);
    frames.write(value.data, 0, value.size);
    if (frames.size >= BLOCK_SIZE) {
      flush();
    }
  }

  private void flush() throws IOException {
    out.write(frames.data, 0, frames.size);
    frames.size = 0;
  }

  private static final class Field {
    private final String name;
    private final Class<?> type;
    private final Serializer serializer;
    private final Bytes bytes = new Bytes(256);

    Field(String name, Class<?> type, JobConf job) throws IOException {
      this.name = name;
      this.type = type;
      serializer = new SerializationFactory(job).getSerializer(type);
      if (serializer == null) {
        throw new IOException("The map output " + name + " " + type.getName() + " is not Writable");
      }
      serializer.open(bytes);
    }

    /** Valid until the next call. */
    Bytes of(Object item) throws IOException {
      if (item.getClass() != type) {
        throw new IOException("Type mismatch in " + name + " from map: expected " + type.getName()
            + ", received " + item.getClass().getName());
      }
      bytes.size = 0;
      serializer.serialize(item);
      return bytes;
    }
  }
}
