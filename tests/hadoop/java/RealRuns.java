import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Runs many jobs on real Hadoop in one JVM. Each line of input is a class and its arguments, with zeros between. */
public class RealRuns {
  public static void main(String[] ignored) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split("\0", -1);
      Class<?> job = Class.forName(words[0]);
      String[] arguments = Arrays.copyOfRange(words, 1, words.length);
      if (Tool.class.isAssignableFrom(job)) {
        var constructor = job.getDeclaredConstructor();
        constructor.setAccessible(true);
        if (ToolRunner.run((Tool) constructor.newInstance(), arguments) != 0) {
          throw new IllegalStateException("Hadoop failed on " + String.join(" ", words));
        }
      } else {
        job.getMethod("main", String[].class).invoke(null, (Object) arguments);
      }
    }
  }
}
