package mapfold;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.hadoop.mapreduce.split.JobSplit;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * mapfold as a cluster. Hadoop's own client has checked the job and written its settings and splits by the
 * time that it is submitted here, and the call returns when the job is over.
 */
public final class Submitter extends ClientProtocolProvider {
  private static final String STAGING = new File(System.getProperty("mapfold.staging", "")).toURI().toString();
  private static final String[] FORWARDED = {
    "mapreduce.job.name", "mapreduce.task.timeout", "mapreduce.map.maxattempts", "mapreduce.reduce.maxattempts",
    "mapreduce.output.fileoutputformat.outputdir", "mapreduce.job.reduces"
  };
  private static final String[] MUST_BE_ZERO = {
    "mapreduce.map.failures.maxpercent", "mapreduce.reduce.failures.maxpercent",
    "mapreduce.map.skip.maxrecords", "mapreduce.reduce.skip.maxgroups"
  };
  private static final AtomicInteger jobCount = new AtomicInteger();
  private static final Map<String, JobStatus> statuses = new ConcurrentHashMap<>();
  private static final Map<String, Counters> counters = new ConcurrentHashMap<>();

  @Override
  public ClientProtocol create(Configuration conf) {
    conf.setInt("mapreduce.job.maps", 1); // As in local mode, where it shapes the splits.
    Class<?>[] protocol = {ClientProtocol.class};
    return (ClientProtocol) Proxy.newProxyInstance(getClass().getClassLoader(), protocol, Submitter::answer);
  }

  @Override
  public ClientProtocol create(InetSocketAddress address, Configuration conf) {
    return create(conf);
  }

  @Override
  public void close(ClientProtocol protocol) {}

  private static Object answer(Object proxy, Method method, Object[] arguments) throws Exception {
    switch (method.getName()) {
      case "submitJob": return run((JobID) arguments[0], new Path((String) arguments[1]));
      case "getNewJobID": return new JobID("local", jobCount.incrementAndGet());
      case "getJobStatus": return statuses.get(arguments[0].toString());
      case "getJobCounters": return counters.get(arguments[0].toString());
      case "getAllJobs": return statuses.values().toArray(new JobStatus[0]);
      case "getStagingAreaDir": case "getSystemDir": return STAGING;
      case "getFilesystemName": return "file:///";
      case "getQueueAdmins": return new AccessControlList(" ");
      case "getTaskCompletionEvents": return new TaskCompletionEvent[0];
      case "getTaskReports": return new TaskReport[0];
      case "getTaskDiagnostics": return new String[0];
      case "getClusterMetrics": return new ClusterMetrics(0, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0, 0);
      case "getJobTrackerStatus": return Cluster.JobTrackerStatus.RUNNING;
      case "getTaskTrackerExpiryInterval": return 0L;
      case "killJob": case "setJobPriority": return null; // The job is over.
      case "toString": return "mapfold";
      default: throw new Refusal("the cluster's " + method.getName());
    }
  }

  private static JobStatus run(JobID id, Path folder) throws Exception {
    JobConf conf = new JobConf(new Path(folder, "job.xml"));
    refuseUnsupported(conf, id);
    Counters totals = new Counters();
    JobStatus.State state = JobStatus.State.SUCCEEDED;
    for (String[] field : request(conf, id, folder).send()) {
      if (field[0].equals("failed")) {
        state = JobStatus.State.FAILED;
        Engine.hasFailed = true;
      } else if (field[0].contains(",")) {
        String[] names = field[0].split(",", 2);
        totals.findCounter(URLDecoder.decode(names[0], "UTF-8"), URLDecoder.decode(names[1], "UTF-8"))
            .increment(Long.parseLong(field[1]));
      }
    }
    JobStatus status = new JobStatus(
        id, 1, 1, 1, 1, state, JobPriority.NORMAL, conf.getUser(), conf.getJobName(), folder + "/job.xml", "");
    counters.put(id.toString(), totals);
    statuses.put(id.toString(), status);
    return status;
  }

  private static Engine request(JobConf conf, JobID id, Path folder) throws IOException {
    Engine request = new Engine();
    request.add("id", id);
    request.add("folder", folder.toUri().getPath());
    for (String name : FORWARDED) {
      request.add(name, conf.get(name));
    }
    FileSystem files = folder.getFileSystem(conf);
    for (JobSplit.TaskSplitMetaInfo split : SplitMetaInfoReader.readSplitMetaInfo(id, files, conf, folder)) {
      request.add("split", split.getStartOffset() + " " + split.getInputDataLength());
    }
    JobContextImpl job = new JobContextImpl(conf, id);
    addCached(request, "file", job.getCacheFiles());
    addCached(request, "archive", job.getCacheArchives());
    for (Path jar : job.getFileClassPaths() == null ? new Path[0] : job.getFileClassPaths()) {
      request.add("jar", jar.toUri().getPath());
    }
    return request;
  }

  private static void addCached(Engine request, String kind, URI[] entries) throws IOException {
    for (URI entry : entries == null ? new URI[0] : entries) {
      if (entry.getScheme() != null && !entry.getScheme().equals("file")) {
        throw new Refusal("the remote cached file " + entry);
      }
      if (!entry.getPath().endsWith("*")) {
        request.add(kind, entry.getPath() + (entry.getFragment() == null ? "" : "#" + entry.getFragment()));
      }
    }
  }

  private static void refuseUnsupported(JobConf conf, JobID id) throws Exception {
    for (String name : MUST_BE_ZERO) {
      if (conf.getLong(name, 0) != 0) {
        throw new Refusal("the property " + name);
      }
    }
    if (!conf.getBoolean("mapreduce.fileoutputcommitter.marksuccessfuljobs", true)) {
      throw new Refusal("leaving out _SUCCESS");
    }
    Object committer = conf.getOutputCommitter();
    if (conf.getNumReduceTasks() == 0 ? conf.getUseNewMapper() : conf.getUseNewReducer()) {
      TaskAttemptContextImpl context = new TaskAttemptContextImpl(conf, new TaskAttemptID());
      committer = ReflectionUtils.newInstance(context.getOutputFormatClass(), conf).getOutputCommitter(context);
    }
    String name = committer.getClass().getName();
    if (!name.matches("org\\.apache\\.hadoop\\..*\\.(FileOutputCommitter|NullOutputFormat\\$1)")) {
      throw new Refusal("the output committer " + name);
    }
  }
}
