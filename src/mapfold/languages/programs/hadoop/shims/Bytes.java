package mapfold;

import java.io.OutputStream;
import java.util.Arrays;

/** A growing array. Hadoop's own buffers take a lock for every byte. */
final class Bytes extends OutputStream {
  byte[] data;
  int size;

  Bytes(int capacity) {
    data = new byte[capacity];
  }

  @Override
  public void write(int value) {
    reserve(1);
    data[size++] = (byte) value;
  }

  @Override
  public void write(byte[] source, int start, int length) {
    reserve(length);
    System.arraycopy(source, start, data, size, length);
    size += length;
  }

  /** As mapfold's frames have their sizes. */
  void writeSize(int count) {
    reserve(4);
    setSize(size, count);
    size += 4;
  }

  void setSize(int at, int count) {
    data[at] = (byte) count;
    data[at + 1] = (byte) (count >> 8);
    data[at + 2] = (byte) (count >> 16);
    data[at + 3] = (byte) (count >> 24);
  }

  int sizeAt(int at) {
    return data[at] & 0xFF | (data[at + 1] & 0xFF) << 8 | (data[at + 2] & 0xFF) << 16 | data[at + 3] << 24;
  }

  void reserve(int more) {
    if (more > data.length - size) {
      data = Arrays.copyOf(data, Math.max(Math.addExact(size, more), 2 * data.length));
    }
  }
}
