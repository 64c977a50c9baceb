package mapfold;

import java.io.File;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Local files as a task sees them. Relative paths start from the job's folder, as in local mode, where Hadoop
 * links cached files into it, unless their names are taken. Here those links are in the task's own folder.
 */
public final class TaskFiles extends LocalFileSystem {
  static final Set<String> cached = new HashSet<>();

  public TaskFiles() {
    super(new RawLocalFileSystem() {
      @Override
      public File pathToFile(Path path) {
        File file = super.pathToFile(path);
        String folder = getWorkingDirectory().toUri().getPath().replaceFirst("/?$", "/");
        String name = file.getPath().startsWith(folder) ? file.getPath().substring(folder.length()) : "";
        String top = name.split("/", 2)[0];
        return cached.contains(top) && !new File(folder, top).exists() ? new File(name).getAbsoluteFile() : file;
      }
    });
  }
}
