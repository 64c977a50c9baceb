package mapfold;

import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/** Serialised pairs in key order. `next` points `key` and `value` at the following one. */
abstract class Pairs implements RawKeyValueIterator {
  final DataInputBuffer key = new DataInputBuffer();
  final DataInputBuffer value = new DataInputBuffer();

  @Override
  public DataInputBuffer getKey() {
    return key;
  }

  @Override
  public DataInputBuffer getValue() {
    return value;
  }

  @Override
  public Progress getProgress() {
    return new Progress();
  }

  @Override
  public void close() {}
}
