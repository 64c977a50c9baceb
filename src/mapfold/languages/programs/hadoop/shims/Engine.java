package mapfold;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The pipes to mapfold. A request is one line of fields, as in a URL's query, and so is its reply. */
final class Engine {
  static volatile boolean hasFailed;
  private static final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
  private static PrintStream requests;

  private final List<String> fields = new ArrayList<>();

  static void connect() throws IOException {
    requests = new PrintStream(new FileOutputStream(System.getProperty("mapfold.requests")), true);
    FileChannel pipe = FileChannel.open(Paths.get(System.getProperty("mapfold.replies")));
    Thread listener = new Thread(() -> {
      try {
        new BufferedReader(new InputStreamReader(Channels.newInputStream(pipe))).lines().forEach(replies::add);
        Runtime.getRuntime().halt(1); // mapfold is gone.
      } catch (UncheckedIOException interrupted) {
        // The JVM is ending, and would otherwise wait a while for this thread.
      }
    });
    Runtime.getRuntime().addShutdownHook(new Thread(listener::interrupt));
    listener.setDaemon(true);
    listener.start();
  }

  void add(String name, Object value) throws IOException {
    if (value != null) {
      fields.add(name + "=" + URLEncoder.encode(value.toString(), "UTF-8"));
    }
  }

  /** Gives the reply's names and values. */
  List<String[]> send() throws IOException, InterruptedException {
    List<String[]> reply = new ArrayList<>();
    synchronized (replies) {
      requests.println(String.join("&", fields));
      for (String field : replies.take().split("&")) {
        String[] sides = field.split("=", 2);
        reply.add(new String[] {URLDecoder.decode(sides[0], "UTF-8"), URLDecoder.decode(sides[1], "UTF-8")});
      }
    }
    return reply;
  }
}
