package mapfold;

import java.io.OutputStream;
import java.io.PrintStream;

/** Standard error, which takes all that a task prints, and mapfold's reports on lines of their own. */
final class Messages extends OutputStream {
  private static final PrintStream errors = System.err;
  private static boolean isMidLine;

  static void install() {
    System.setErr(new PrintStream(new Messages(), true));
    System.setOut(System.err);
  }

  static void report(String text) {
    synchronized (errors) {
      errors.print((isMidLine ? "\n" : "") + "reporter:" + text + "\n");
      errors.flush();
      isMidLine = false;
    }
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int start, int length) {
    synchronized (errors) {
      errors.write(bytes, start, length);
      errors.flush();
      isMidLine = length == 0 ? isMidLine : bytes[start + length - 1] != '\n';
    }
  }
}
