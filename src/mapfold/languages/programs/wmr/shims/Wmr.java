import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** WebMapReduce's output. */
public final class Wmr {
  private static final FileOutputStream out = new FileOutputStream(FileDescriptor.out);
  private static final int BLOCK = 1 << 16;
  private static byte[] buffer = new byte[2 * BLOCK];
  private static int size;

  private Wmr() {}

  public static void emit(Object key, Object value) {
    write(String.valueOf(key), '\t');
    write(String.valueOf(value), '\n');
    if (size >= BLOCK) flush();
  }

  private static void write(String text, char ending) {
    int length = text.length(), seen = 0;
    if (size + 3 * length >= buffer.length) buffer = Arrays.copyOf(buffer, size + 3 * length + BLOCK);
    for (int i = 0; i < length; i++) {
      char unit = text.charAt(i);
      buffer[size + i] = (byte) unit;
      seen |= unit;
    }
    if (seen >= 0x80) {
      byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
      System.arraycopy(encoded, 0, buffer, size, length = encoded.length);
    }
    size += length;
    buffer[size++] = (byte) ending;
  }

  static void flush() {
    try {
      out.write(buffer, 0, size);
      size = 0;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
