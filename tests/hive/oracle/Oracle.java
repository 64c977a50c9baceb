import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.processors.CommandProcessor;
import org.apache.hadoop.hive.ql.processors.CommandProcessorFactory;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Real Hive in one process. Standard input has a statement a line, with \1 for its own line ends. Each answer
 * is its rows after "> ", or an error after "! ", and then a line with a dot.
 */
public class Oracle {
  public static void main(String[] arguments) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, "UTF-8");
    System.setOut(System.err);
    HiveConf conf = new HiveConf(SessionState.class);
    SessionState.start(conf);
    BufferedReader statements = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = statements.readLine()) != null; answers.println(".")) {
      try {
        for (Object row : run(line.replace('\1', '\n'), conf)) {
          answers.println("> " + row.toString().replace("\n", "\n> "));
        }
      } catch (Throwable error) {
        answers.println("! " + String.valueOf(error.getMessage()).split("\n")[0]);
      }
    }
    System.exit(0);
  }

  private static List<Object> run(String statement, HiveConf conf) throws Exception {
    String[] words = statement.split("\\s+");
    List<Object> rows = new ArrayList<>();
    try (CommandProcessor processor = CommandProcessorFactory.get(words, conf)) {
      if (!(processor instanceof IDriver)) {
        processor.run(statement.substring(words[0].length()).trim());
        return rows;
      }
      processor.run(statement);
      for (List<Object> batch = new ArrayList<>(); ((IDriver) processor).getResults(batch); batch.clear()) {
        rows.addAll(batch);
      }
    }
    return rows;
  }
}
