package driver;

import java.awt.EventQueue;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import subagentd.chat.Ide;

/** Stands where the IDE would, and notes what the panel asks of it. */
final class RecordingIde implements Ide {
  final List<List<String>> calls = new ArrayList<>();
  final Map<String, String> settings = new HashMap<>();
  Set<String> unsaved = Set.of();

  private final Path workspace;
  private final Map<String, String> environment;

  RecordingIde(Path workspace, Map<String, String> environment) {
    this.workspace = workspace;
    this.environment = environment;
  }

  @Override
  public Path workspace() {
    return workspace;
  }

  @Override
  public Map<String, String> environment() {
    return environment;
  }

  @Override
  public String setting(String name) {
    return settings.get(name);
  }

  @Override
  public void setSetting(String name, String value) {
    settings.put(name, value);
  }

  @Override
  public Set<String> unsavedFiles() {
    return unsaved;
  }

  @Override
  public void saveAll(Runnable then) {
    unsaved.forEach(path -> calls.add(List.of("save", path)));
    unsaved = Set.of();
    EventQueue.invokeLater(then);
  }

  @Override
  public void reload(Set<Path> files) {
    files.forEach(file -> calls.add(List.of("reload", file.toString())));
    calls.add(List.of("rescan"));
  }

  @Override
  public void open(Path file) {
    calls.add(List.of("open", file.toString()));
  }

  @Override
  public void browse(URI page) {
    calls.add(List.of("browse", page.toString()));
  }

  @Override
  public void showDiff(String title, Path file, String before, String after) {
    calls.add(List.of("diff", title, file.toString(), before, after));
  }

  @Override
  public void callAttention(String text) {
    calls.add(List.of("attention", text));
  }
}
