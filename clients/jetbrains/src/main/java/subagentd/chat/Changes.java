package subagentd.chat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import subagentd.chat.Report.Remedy;
import subagentd.model.Session;
import subagentd.rpc.Json;

/** Showing and undoing what a session and its descendants changed. */
public final class Changes {
  private static final int NAMED_FILES = 5;

  private final Chat chat;

  public Changes(Chat chat) {
    this.chat = chat;
  }

  /** Shows the diff of the one file that changed, or has {@code offer} let the user choose among several. */
  public void review(Session session, Consumer<List<Json>> offer) {
    list(session, null, new ArrayList<>()).thenAccept(files -> {
      switch (files.size()) {
        case 0 -> chat.setReport(Report.news(session.agent() + " has no changes to show."));
        case 1 -> compare(session, files.get(0).text("path"));
        default -> offer.accept(files);
      }
    });
  }

  public void compare(Session session, String path) {
    chat.call("session/compare", "sessionId", session.id(), "path", path).thenAccept(texts -> show("Changed", texts));
  }

  public void preview(String approvalId) {
    chat.call("approval/preview", "approvalId", approvalId).thenAccept(texts -> show("Proposed", texts));
  }

  /** It asks for no confirmation, because an undo can be undone. */
  public void undo(Session session) {
    revert(session, false);
  }

  private void revert(Session session, boolean redo) {
    chat.files().saveAll()
        .thenCompose(saved -> chat.call("session/undo", "sessionId", session.id(), "redo", redo))
        .thenAccept(outcome -> {
          List<String> reverted = outcome.texts("reverted");
          List<String> conflicts = outcome.texts("conflicts");
          chat.files().changed(reverted);
          String text = reverted.isEmpty() ? "Nothing was changed." : (redo ? "Redone: " : "Undone: ") + some(reverted);
          if (!conflicts.isEmpty()) {
            text += "\nChanged since, and so left alone: " + some(conflicts);
          }
          boolean canRedo = !redo && !reverted.isEmpty();
          var remedies = canRedo ? List.of(new Remedy("Redo", () -> revert(session, true))) : List.<Remedy>of();
          chat.setReport(new Report(!conflicts.isEmpty(), text, remedies));
        });
  }

  private CompletableFuture<List<Json>> list(Session session, String cursor, List<Json> files) {
    var listed = chat.call("session/diff", "sessionId", session.id(), "cursor", cursor, "pathsOnly", true);
    return listed.thenCompose(page -> {
      files.addAll(page.objects("files"));
      return page.has("nextCursor")
          ? list(session, page.text("nextCursor"), files)
          : CompletableFuture.completedFuture(files);
    });
  }

  private void show(String verb, Json texts) {
    Path file = Path.of(texts.text("path"));
    chat.ide().showDiff(verb + ": " + file.getFileName(), file, texts.text("before"), texts.text("after"));
  }

  private static String some(List<String> paths) {
    int more = paths.size() - NAMED_FILES;
    return String.join(", ", paths.stream().limit(NAMED_FILES).toList()) + (more > 0 ? " and " + more + " more" : "");
  }
}
