package subagentd.chat;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.swing.Timer;
import subagentd.rpc.Json;

/** Keeps the IDE and the daemon from overwriting each other: reports unsaved files, and reloads changed ones. */
final class OpenFiles {
  /** The IDE's list is a cheap thing to read, while its listeners for it differ from one release to the next. */
  private static final int PERIOD_MS = 250;

  private final Chat chat;
  private final Timer timer = new Timer(PERIOD_MS, event -> exchange());
  private final Set<Path> changed = new HashSet<>();
  private boolean stale;
  private Set<String> reported = Set.of();

  OpenFiles(Chat chat) {
    this.chat = chat;
  }

  void connected() {
    reported = null;
    reportUnsaved();
    timer.start();
  }

  void close() {
    timer.stop();
  }

  /** As the IDE does before it runs anything: its users do not save by hand. */
  CompletableFuture<Void> saveAll() {
    var saved = new CompletableFuture<Void>();
    chat.ide().saveAll(() -> saved.complete(null));
    return saved.thenRun(this::reportUnsaved);
  }

  void reportUnsaved() {
    Set<String> unsaved = chat.ide().unsavedFiles();
    if (chat.outage() == null && !unsaved.equals(reported)) {
      reported = unsaved;
      chat.call("editor/unsaved", "paths", unsaved);
    }
  }

  void notice(Json event) {
    switch (event.text("type")) {
      case "tool.finished" -> changed(event.has("changedFile") ? List.of(event.text("changedFile")) : List.of());
      case "turn.finished" -> changed(event.object("result").texts("changedFiles"));
      default -> { }
    }
  }

  /** An empty list counts too, since a command does not say what it changed. */
  void changed(List<String> paths) {
    paths.forEach(path -> changed.add(chat.ide().workspace().resolve(path)));
    stale = true;
  }

  private void exchange() {
    reportUnsaved();
    if (stale) {
      stale = false;
      chat.ide().reload(Set.copyOf(changed));
      changed.clear();
    }
  }
}
