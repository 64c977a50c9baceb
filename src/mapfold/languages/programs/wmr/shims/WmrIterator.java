import java.util.Iterator;
import java.util.NoSuchElementException;

/** One key's values, which can be read once. */
public final class WmrIterator implements Iterator<String>, Iterable<String> {
  private final WmrTask.Lines lines;
  private final byte[] key;
  private boolean hasNext = true;

  WmrIterator(WmrTask.Lines lines) {
    this.lines = lines;
    this.key = lines.keyBytes();
  }

  @Override
  public boolean hasNext() {
    return hasNext;
  }

  @Override
  public String next() {
    if (!hasNext) throw new NoSuchElementException("the key has no more values");
    String value = lines.value();
    skip();
    return value;
  }

  @Override
  public Iterator<String> iterator() {
    return this;
  }

  void skip() {
    hasNext = lines.advance() && lines.hasKey(key);
  }
}
