package mapfold;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Runs a job's own main class, as `hadoop jar` does. The jobs that it submits reach {@link Submitter}. */
public final class Launcher {
  public static void main(String[] arguments) throws Throwable {
    hushMissingLogger();
    Engine.connect();
    Method main;
    try {
      main = Class.forName(arguments[0].replace('/', '.')).getMethod("main", String[].class);
    } catch (ClassNotFoundException | NoSuchMethodException missing) {
      refuse("the jar has no class " + arguments[0] + " with a main method: is its package in the name?");
      return;
    }
    main.setAccessible(true);
    try {
      main.invoke(null, (Object) Arrays.copyOfRange(arguments, 1, arguments.length));
    } catch (InvocationTargetException thrown) {
      Throwable error = thrown.getCause();
      String kind = error.getClass().getSimpleName();
      if (error instanceof Refusal || kind.matches("(FileAlreadyExists|InvalidInput)Exception")) {
        refuse(error.getMessage());
      }
      if (Engine.hasFailed && "Job failed!".equals(error.getMessage())) {
        System.exit(1); // The engine has said why.
      }
      throw error;
    }
  }

  /** The client jars come with no logger, which SLF4J would point out in every process. */
  static void hushMissingLogger() {
    PrintStream errors = System.err;
    if (Launcher.class.getResource("/org/slf4j/impl/StaticLoggerBinder.class") == null) {
      System.setErr(new PrintStream(new ByteArrayOutputStream()));
      org.slf4j.LoggerFactory.getILoggerFactory();
      System.setErr(errors);
    }
  }

  private static void refuse(String message) {
    System.err.println("mapfold: " + message);
    System.exit(1);
  }
}
