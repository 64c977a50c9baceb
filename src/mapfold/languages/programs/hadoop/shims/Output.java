package mapfold;

import java.io.IOException;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Where a mapper, a combiner or a reducer of either API puts its pairs. */
final class Output extends RecordWriter<Object, Object> implements OutputCollector<Object, Object> {
  interface Writing {
    void write(Object key, Object value) throws Exception;
  }

  interface Closing {
    void close() throws Exception;
  }

  private final Counter counter;
  private final Writing writing;
  private final Closing closing;
  private long count;

  Output(Counter counter, Writing writing, Closing closing) {
    this.counter = counter;
    this.writing = writing;
    this.closing = closing;
  }

  @Override
  public void write(Object key, Object value) throws IOException {
    count++;
    try {
      writing.write(key, value);
    } catch (IOException | RuntimeException error) {
      throw error;
    } catch (Exception error) {
      throw new IOException(error);
    }
  }

  @Override
  public void collect(Object key, Object value) throws IOException {
    write(key, value);
  }

  /** Only the task closes it, with {@link #finish}. */
  @Override
  public void close(TaskAttemptContext context) {}

  void finish() throws Exception {
    closing.close();
    counter.increment(count);
  }
}
