public class Mapper {
  public void map(String line, String rest) {
    for (String word : line.split(" ")) {
      if (!word.isEmpty()) Wmr.emit(word, "1");
    }
  }
}
