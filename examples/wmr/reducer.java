public class Reducer {
  public void reduce(String word, WmrIterator counts) {
    long total = 0;
    for (String count : counts) total += Long.parseLong(count);
    Wmr.emit(word, Long.toString(total));
  }
}
