package mapfold;

import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;

/**
 * A key in mapfold's shuffle, which sorts bytes: its reducing worker, its partition, and then its content.
 *
 * <p>Text and whole numbers are written so that byte order is their order. Any other order is known only to the
 * job's comparator, so those keys travel as they are serialised, and are sorted when they arrive.
 */
final class KeyLayout {
  private enum Content { TEXT, WHOLE_NUMBER, EMPTY, OPAQUE }

  private final int partitions;
  private final int workers;
  private final int partitionSize;
  private final int prefixSize;
  private final Content content;
  private final Bytes spare = new Bytes(256);

  KeyLayout(JobConf job, int workers) {
    partitions = job.getNumReduceTasks();
    this.workers = workers;
    partitionSize = partitions <= 1 ? 0 : partitions <= 256 ? 1 : 4;
    prefixSize = (workers > 1 ? 1 : 0) + partitionSize;
    Class<?> order = partitions == 0 ? null : job.getOutputKeyComparator().getClass();
    if (order == Text.Comparator.class && job.getMapOutputKeyClass() == Text.class) {
      content = Content.TEXT;
    } else if (order != null && order.getEnclosingClass() == job.getMapOutputKeyClass()
        && (order == IntWritable.Comparator.class || order == LongWritable.Comparator.class)) {
      content = Content.WHOLE_NUMBER;
    } else {
      content = order == NullWritable.Comparator.class ? Content.EMPTY : Content.OPAQUE;
    }
  }

  boolean isSorted() {
    return content != Content.OPAQUE;
  }

  int workerOf(int partition) {
    return partition % workers;
  }

  void encode(int partition, Bytes key, Bytes out) {
    if (workers > 1) {
      out.write(workerOf(partition));
    }
    for (int index = partitionSize - 1; index >= 0; index--) {
      out.write(partition >>> 8 * index);
    }
    int start = out.size;
    int skipped = content == Content.TEXT ? WritableUtils.decodeVIntSize(key.data[0]) : 0;
    out.write(key.data, skipped, key.size - skipped);
    if (content == Content.WHOLE_NUMBER) {
      out.data[start] ^= 0x80;
    }
  }

  /** The first bytes of the encoded key, as far as they tell its order. */
  long leadingBytes(int partition, Bytes key, int count) {
    spare.size = 0;
    encode(partition, key, spare);
    long bytes = 0;
    for (int at = 0; at < count; at++) {
      bytes = bytes << 8 | (at < (isSorted() ? spare.size : prefixSize) ? spare.data[at] & 0xFF : 0);
    }
    return bytes;
  }

  /** Gives the partition, and puts the serialised key in `key`. */
  int decode(Bytes encoded, Bytes key) throws IOException {
    key.size = 0;
    if (content == Content.TEXT) {
      WritableUtils.writeVInt(new DataOutputStream(key), encoded.size - prefixSize);
    }
    key.write(encoded.data, prefixSize, encoded.size - prefixSize);
    if (content == Content.WHOLE_NUMBER) {
      key.data[0] ^= 0x80;
    }
    int partition = 0;
    for (int at = prefixSize - partitionSize; at < prefixSize; at++) {
      partition = partition << 8 | encoded.data[at] & 0xFF;
    }
    return partition;
  }
}
