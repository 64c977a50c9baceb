package mapfold;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.QuickSort;

/** Pairs that wait for the combiner, by key. It runs in the mapper's JVM, so that they cross no pipe. */
final class Held {
  interface Combining {
    void run(int partition, Pairs pairs) throws Exception;
  }

  private static final long LIMIT = Long.getLong("mapfold.held", 64 << 20);
  private static final int GROUP_SIZE = 160;

  private final Map<Group, Group> groups = new HashMap<>();
  private final Group probe = new Group();
  private long size;

  /** False once it is full. */
  boolean add(int partition, Bytes key, Bytes value) {
    Group group = groups.get(probe.naming(partition, key.data, key.size));
    if (group == null) {
      group = new Group().naming(partition, Arrays.copyOf(key.data, key.size), key.size);
      group.values = new Bytes(4 + value.size);
      groups.put(group, group);
      size += GROUP_SIZE + key.size;
    }
    group.values.writeSize(value.size);
    group.values.write(value.data, 0, value.size);
    size += 4 + value.size;
    return size < LIMIT;
  }

  void drain(Combining combining, JobConf conf) throws Exception {
    Map<Integer, List<Group>> partitions = new TreeMap<>();
    for (Group group : groups.keySet()) {
      partitions.computeIfAbsent(group.partition, number -> new ArrayList<>()).add(group);
    }
    groups.clear();
    size = 0;
    RawComparator<?> order = conf.getOutputKeyComparator();
    for (Map.Entry<Integer, List<Group>> partition : partitions.entrySet()) {
      List<Group> list = partition.getValue();
      // Hadoop's own sort, which puts up with a comparator that is not consistent, as List.sort does not.
      new QuickSort().sort(new IndexedSortable() {
        @Override
        public int compare(int left, int right) {
          Group a = list.get(left);
          Group b = list.get(right);
          return left == right ? 0 : order.compare(a.key, 0, a.keySize, b.key, 0, b.keySize);
        }

        @Override
        public void swap(int left, int right) {
          Collections.swap(list, left, right);
        }
      }, 0, list.size());
      combining.run(partition.getKey(), pairsOf(list.iterator()));
    }
  }

  private static Pairs pairsOf(Iterator<Group> sorted) {
    return new Pairs() {
      private Group group;
      private int at;

      @Override
      public boolean next() {
        if (group == null || at == group.values.size) {
          if (!sorted.hasNext()) {
            return false;
          }
          group = sorted.next();
          at = 0;
        }
        int size = group.values.sizeAt(at);
        key.reset(group.key, group.keySize);
        value.reset(group.values.data, at + 4, size);
        at += 4 + size;
        return true;
      }
    };
  }

  private static final class Group implements Comparable<Group> {
    int partition;
    byte[] key;
    int keySize;
    Bytes values;
    private int hash;

    Group naming(int partition, byte[] key, int keySize) {
      this.partition = partition;
      this.key = key;
      this.keySize = keySize;
      hash = WritableComparator.hashBytes(key, keySize);
      return this;
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      return compareTo((Group) other) == 0;
    }

    @Override
    public int compareTo(Group other) {
      int result = partition - other.partition;
      return result != 0 ? result : WritableComparator.compareBytes(key, 0, keySize, other.key, 0, other.keySize);
    }
  }
}
