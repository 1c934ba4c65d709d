package subagentd.chat;

import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** All that the plugin needs of the IDE. Called on the event thread, unless a method says otherwise. */
public interface Ide {
  Path workspace();

  /** For the daemon's commands and keys. Called on another thread, so it may take its time. */
  Map<String, String> environment();

  /** From the user's own settings and never a project's, since one of them names a program. Null if unset. */
  String setting(String name);

  void setSetting(String name, String value);

  Set<String> unsavedFiles();

  /** Calls back on the event thread. */
  void saveAll(Runnable then);

  /** These have changed on disk, and others may have. */
  void reload(Set<Path> files);

  void open(Path file);

  void browse(URI page);

  void showDiff(String title, Path file, String before, String after);

  /** The text is one of our own constants, since an IDE reads it as HTML. */
  void callAttention(String text);
}
