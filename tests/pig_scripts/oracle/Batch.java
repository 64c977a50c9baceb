import java.io.File;
import java.io.FileOutputStream;
import java.io.PrintStream;
import org.apache.pig.PigRunner;
import org.apache.pig.tools.pigstats.PigStats;

/** Runs scripts in one JVM. Beside each it leaves what it printed, its folder `out`, and any error. */
public class Batch {
    public static void main(String[] scripts) throws Exception {
        for (String script : scripts) {
            try (PrintStream printed = new PrintStream(new FileOutputStream(script + ".printed"), true, "UTF-8")) {
                System.setOut(printed);
                PigStats stats = PigRunner.run(new String[] {"-x", "local", "-d", "OFF", "-F", "-f", script}, null);
                if (stats.getReturnCode() != 0) {
                    try (PrintStream error = new PrintStream(script + ".error", "UTF-8")) {
                        Throwable cause = stats.getErrorThrowable();
                        while (cause != null && cause.getCause() != null) {
                            cause = cause.getCause();
                        }
                        error.println(cause == null ? stats.getErrorMessage() : cause.getMessage());
                    }
                }
            }
            new File("out").renameTo(new File(script + ".out"));
        }
        System.exit(0);
    }
}
