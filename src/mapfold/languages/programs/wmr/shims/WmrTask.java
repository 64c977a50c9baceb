import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Calls a Java mapper or reducer. The arguments name its class and its method. */
public final class WmrTask {
  public static void main(String[] arguments) throws ReflectiveOperationException {
    // What the user prints goes to standard error, so that it cannot be taken for pairs.
    System.setOut(System.err);
    Runtime.getRuntime().addShutdownHook(new Thread(Wmr::flush)); // for a user's own System.exit
    try {
      run(Class.forName(arguments[0]), arguments[1]);
    } catch (InvocationTargetException failure) {
      Throwable cause = failure.getCause();
      cause.setStackTrace(
          Arrays.stream(cause.getStackTrace())
              .filter(frame -> !frame.getClassName().matches("Wmr(Task.*|Iterator)?|.*\\.reflect\\..*"))
              .limit(30)
              .toArray(StackTraceElement[]::new));
      cause.printStackTrace();
      System.exit(1);
    }
    Wmr.flush();
    System.exit(0); // The user may have left threads running.
  }

  private static void run(Class<?> type, String name) throws ReflectiveOperationException {
    boolean isMapper = name.startsWith("map");
    Constructor<?> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    Object instance = constructor.newInstance();
    Method method = find(type, name, isMapper ? String.class : WmrIterator.class);
    Lines lines = new Lines();
    if (isMapper) {
      while (lines.advance()) method.invoke(instance, lines.key(), lines.value());
      return;
    }
    lines.advance();
    while (!lines.isSpent) {
      WmrIterator values = new WmrIterator(lines);
      method.invoke(instance, lines.key(), values);
      while (values.hasNext()) values.skip();
    }
  }

  private static Method find(Class<?> type, String name, Class<?> second) throws NoSuchMethodException {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        Class<?>[] takes = method.getParameterTypes();
        if (method.getName().equals(name)
            && takes.length == 2
            && takes[0] == String.class
            && takes[1].isAssignableFrom(second)) {
          method.setAccessible(true);
          return method;
        }
      }
    }
    throw new NoSuchMethodException(type.getName() + "." + name + "(String, " + second.getSimpleName() + ")");
  }

  /** Standard input, as lines that are cut at their first tab. */
  static final class Lines {
    private final FileInputStream in = new FileInputStream(FileDescriptor.in);
    private byte[] buffer = new byte[1 << 16];
    private int start, tab, stop = -1, end;
    boolean isSpent;

    boolean advance() {
      start = stop + 1;
      int size = 0, keySize = -1;
      for (; ; size++) {
        if (start + size >= end && !readMore()) {
          if (size == 0) isSpent = true;
          break;
        }
        byte next = buffer[start + size];
        if (next == '\n') break;
        if (next == '\t' && keySize < 0) keySize = size;
      }
      stop = start + size;
      tab = keySize < 0 ? stop : start + keySize;
      return !isSpent;
    }

    private boolean readMore() {
      if (start > end) return false;
      System.arraycopy(buffer, start, buffer, 0, end -= start);
      start = 0;
      if (end == buffer.length) buffer = Arrays.copyOf(buffer, 2 * end);
      try {
        int count = in.read(buffer, end, buffer.length - end);
        end += Math.max(count, 0);
        return count > 0;
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }

    byte[] keyBytes() {
      return Arrays.copyOfRange(buffer, start, tab);
    }

    boolean hasKey(byte[] key) {
      return Arrays.equals(buffer, start, tab, key, 0, key.length);
    }

    String key() {
      return text(start, tab);
    }

    String value() {
      return tab == stop ? "" : text(tab + 1, stop);
    }

    private String text(int from, int to) {
      String text = new String(buffer, from, to - from, StandardCharsets.UTF_8);
      try {
        if (text.indexOf('\uFFFD') >= 0) {
          StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(buffer, from, to - from));
        }
      } catch (CharacterCodingException error) {
        System.err.println("the input is not UTF-8 text: " + text.substring(0, Math.min(200, text.length())));
        System.exit(1);
      }
      return text;
    }
  }
}
