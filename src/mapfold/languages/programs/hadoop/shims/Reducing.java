package mapfold;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.counters.GenericCounter;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.mapreduce.task.ReduceContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs a reducer or a combiner of either API over sorted pairs. */
@SuppressWarnings({"unchecked", "rawtypes"})
final class Reducing {
  static void run(Attempt attempt, Pairs pairs) throws Exception {
    JobConf conf = attempt.conf;
    apply(attempt, conf.getUseNewReducer() ? attempt.context.getReducerClass() : conf.getReducerClass(), pairs,
        conf.getOutputValueGroupingComparator(), attempt.openOutput(TaskCounter.REDUCE_OUTPUT_RECORDS),
        attempt.getCounter(TaskCounter.REDUCE_INPUT_GROUPS), attempt.getCounter(TaskCounter.REDUCE_INPUT_RECORDS));
  }

  static boolean hasCombiner(Attempt attempt) throws ClassNotFoundException {
    return combinerOf(attempt) != null;
  }

  static void combine(Attempt attempt, Pairs pairs, Output output) throws Exception {
    apply(attempt, combinerOf(attempt), pairs, attempt.conf.getCombinerKeyGroupingComparator(), output,
        new GenericCounter(), attempt.getCounter(TaskCounter.COMBINE_INPUT_RECORDS));
  }

  private static Class<?> combinerOf(Attempt attempt) throws ClassNotFoundException {
    Class<?> older = attempt.conf.getCombinerClass();
    return older != null ? older : attempt.context.getCombinerClass();
  }

  private static void apply(Attempt attempt, Class<?> type, Pairs pairs, RawComparator grouping, Output output,
      Counter groups, Counter records) throws Exception {
    JobConf conf = attempt.conf;
    Object instance = ReflectionUtils.newInstance(type, conf);
    if (instance instanceof Reducer) {
      ((Reducer) instance).run(new WrappedReducer().getReducerContext(
          new ReduceContextImpl(conf, attempt.id, pairs, groups, records, output, attempt.committer, attempt,
              grouping, conf.getMapOutputKeyClass(), conf.getMapOutputValueClass()) {
            @Override
            public boolean nextKeyValue() throws IOException, InterruptedException {
              attempt.progress();
              return super.nextKeyValue();
            }
          }));
    } else {
      org.apache.hadoop.mapred.Reducer reducer = (org.apache.hadoop.mapred.Reducer) instance;
      for (Values values = new Values(attempt, pairs, grouping, records); values.startGroup(); ) {
        groups.increment(1);
        reducer.reduce(values.key, values, output, attempt);
      }
      reducer.close();
    }
    output.finish();
  }

  /** For the older API, where a group keeps its first key, and one object holds each value in turn. */
  private static final class Values implements Iterator<Object> {
    Object key;
    private final Attempt attempt;
    private final Pairs pairs;
    private final RawComparator<Object> grouping;
    private final Counter records;
    private final Deserializer keys;
    private final Deserializer values;
    private Object nextKey;
    private Object value;
    private boolean hasPair;
    private boolean isInGroup;

    Values(Attempt attempt, Pairs pairs, RawComparator grouping, Counter records) throws IOException {
      this.attempt = attempt;
      this.pairs = pairs;
      this.grouping = grouping;
      this.records = records;
      keys = reader(attempt.conf, attempt.conf.getMapOutputKeyClass(), pairs.key);
      values = reader(attempt.conf, attempt.conf.getMapOutputValueClass(), pairs.value);
      advance();
    }

    private static Deserializer reader(JobConf conf, Class<?> type, DataInputBuffer source) throws IOException {
      Deserializer reader = new SerializationFactory(conf).getDeserializer(type);
      reader.open(source);
      return reader;
    }

    boolean startGroup() throws IOException {
      while (isInGroup) {
        advance();
      }
      Object spare = key;
      key = nextKey;
      nextKey = spare;
      return isInGroup = hasPair;
    }

    private void advance() throws IOException {
      attempt.progress();
      hasPair = pairs.next();
      nextKey = hasPair ? keys.deserialize(nextKey) : nextKey;
      isInGroup = isInGroup && hasPair && grouping.compare(key, nextKey) == 0;
    }

    @Override
    public boolean hasNext() {
      return isInGroup;
    }

    @Override
    public Object next() {
      if (!isInGroup) {
        throw new NoSuchElementException("iterate past last value");
      }
      try {
        records.increment(1);
        value = values.deserialize(value);
        advance();
        return value;
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
  }
}
