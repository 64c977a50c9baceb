import java.io.*;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.output.LazyOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.MultipleOutputs;
import org.apache.hadoop.util.*;

/** Jobs that use much of both APIs. The arguments are a job's name, its input and its output. */
public class Jobs extends Configured implements Tool {
  enum Seen { LINES }

  /** A word, and the offset of its line. Longer words come first, and then later lines. */
  public static class Place implements WritableComparable<Place> {
    String word = "";
    long offset;

    public void write(DataOutput out) throws IOException { out.writeUTF(word); out.writeLong(offset); }
    public void readFields(DataInput in) throws IOException { word = in.readUTF(); offset = in.readLong(); }
    public String toString() { return word + "@" + offset; }

    public int compareTo(Place other) {
      int order = other.word.length() != word.length() ? other.word.length() - word.length() : word.compareTo(other.word);
      return order != 0 ? order : Long.compare(other.offset, offset);
    }
  }

  public static class ByWord extends WritableComparator {
    public ByWord() { super(Place.class, true); }
    public int compare(WritableComparable a, WritableComparable b) { return ((Place) a).word.compareTo(((Place) b).word); }
  }

  public static class ByLength extends Partitioner<Place, IntWritable> {
    public int getPartition(Place key, IntWritable value, int count) { return key.word.length() % count; }
  }

  public static class Places extends Mapper<LongWritable, Text, Place, IntWritable> {
    private List<String> unwanted;

    protected void setup(Context context) throws IOException { unwanted = Files.readAllLines(Paths.get("unwanted")); }

    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      context.getCounter(Seen.LINES).increment(1);
      if (offset.get() == 0) System.out.print("a line with no ending");
      for (String word : line.toString().split(" ")) {
        Place place = new Place();
        place.word = word;
        place.offset = offset.get();
        context.getCounter("odd, names", word.isEmpty() ? "empty" : "é,x").increment(2);
        if (!unwanted.contains(word)) context.write(place, new IntWritable(line.getLength()));
      }
    }
  }

  public static class FirstThree extends Reducer<Place, IntWritable, Text, Text> {
    private MultipleOutputs<Text, Text> others;

    protected void setup(Context context) { others = new MultipleOutputs<>(context); }
    protected void cleanup(Context context) throws IOException, InterruptedException { others.close(); }

    protected void reduce(Place key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      List<String> seen = new ArrayList<>();
      for (IntWritable value : values) {
        seen.add(key + ":" + value);
        if (seen.size() == 3) break;
      }
      context.write(new Text(key.word), new Text(seen.toString()));
      if (key.word.length() == 3) others.write(new Text(key.word), new Text(""), "three/words");
    }
  }

  public static class Balance extends MapReduceBase
      implements org.apache.hadoop.mapred.Mapper<LongWritable, Text, IntWritable, LongWritable> {
    private int middle;

    public void configure(JobConf job) { middle = job.getInt("middle", 0) + new Path(job.get("map.input.file")).getName().length(); }

    public void map(LongWritable offset, Text line, OutputCollector<IntWritable, LongWritable> out, Reporter reporter) throws IOException {
      reporter.incrCounter(Seen.LINES, 1);
      if (line.toString().equals("poison")) throw new IllegalStateException("cannot digest " + line);
      out.collect(new IntWritable(line.getLength() - middle), offset);
    }
  }

  public static class Largest extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<IntWritable, LongWritable, IntWritable, LongWritable> {
    public void reduce(IntWritable key, Iterator<LongWritable> values, OutputCollector<IntWritable, LongWritable> out, Reporter reporter)
        throws IOException {
      long largest = 0;
      while (key.get() % 5 != 0 && values.hasNext()) largest = Math.max(largest, values.next().get());
      out.collect(key, new LongWritable(largest));
    }
  }

  public int run(String[] arguments) throws Exception {
    JobConf conf = new JobConf(getConf(), Jobs.class);
    FileInputFormat.setInputPaths(conf, arguments[1]);
    FileOutputFormat.setOutputPath(conf, new Path(arguments[2]));
    String counts;
    if (arguments[0].equals("older")) {
      conf.setMapperClass(Balance.class);
      conf.setCombinerClass(Largest.class);
      conf.setReducerClass(Largest.class);
      conf.setOutputKeyClass(IntWritable.class);
      conf.setOutputValueClass(LongWritable.class);
      Counters counters = JobClient.runJob(conf).getCounters();
      counts = counters.getCounter(Seen.LINES) + " " + counters.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    } else {
      Job job = Job.getInstance(conf);
      job.setMapperClass(Places.class);
      job.setPartitionerClass(ByLength.class);
      job.setGroupingComparatorClass(ByWord.class);
      job.setReducerClass(FirstThree.class);
      job.setMapOutputKeyClass(Place.class);
      job.setMapOutputValueClass(IntWritable.class);
      LazyOutputFormat.setOutputFormatClass(job, org.apache.hadoop.mapreduce.lib.output.TextOutputFormat.class);
      if (!job.waitForCompletion(false)) return 3;
      counts = job.getCounters().findCounter("odd, names", "é,x").getValue() + " ";
      for (Enum<?> name : new Enum<?>[] {Seen.LINES, TaskCounter.MAP_INPUT_RECORDS, TaskCounter.MAP_OUTPUT_RECORDS,
          TaskCounter.REDUCE_INPUT_GROUPS, TaskCounter.REDUCE_INPUT_RECORDS, TaskCounter.REDUCE_OUTPUT_RECORDS}) {
        counts += job.getCounters().findCounter(name).getValue() + " ";
      }
    }
    Files.write(Paths.get(arguments[2], "counters"), counts.getBytes());
    return 0;
  }

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new Jobs(), arguments));
  }
}
