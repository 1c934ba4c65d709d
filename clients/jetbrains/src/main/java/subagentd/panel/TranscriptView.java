package subagentd.panel;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import javax.swing.BorderFactory;
import javax.swing.BoundedRangeModel;
import javax.swing.JScrollPane;
import subagentd.chat.Changes;
import subagentd.chat.Chat;
import subagentd.chat.Inbox;
import subagentd.model.Entry;
import subagentd.model.Session;
import subagentd.rpc.Json;
import subagentd.text.Line;
import subagentd.text.Lines;
import subagentd.text.LinesPane;
import subagentd.text.Markdown;
import subagentd.text.Span;
import subagentd.text.Tone;

/** The conversation of the session that is shown. It follows the end, unless the user has scrolled away. */
final class TranscriptView implements EntryLines.Links {
  /** How many entries of a long session are shown at first, and how many more at each request. */
  private static final int PAGE = 200;
  private static final int NEAR_END = 8;
  private static final String WELCOME = """
      Ask for a change, a review or an explanation. The main agent hands work to subagents, which run side by side.

      - `@agent` goes straight to one
      - `/prompt` runs a prompt file
      - `#file` points at a file
      """;

  private record Drawing(int revision, List<Line> lines) { }

  private final LinesPane pane = Widgets.named("Transcript", new LinesPane());

  final JScrollPane view = new JScrollPane(pane);

  private final Chat chat;
  private final Changes changes;
  private final Inbox inbox;
  private final Consumer<Json> onHandOff;
  private final EntryLines entryLines;
  private final Map<Entry, Drawing> drawings = new HashMap<>();
  private final Set<Entry> unfolded = new HashSet<>();
  private Session session;
  private int firstShown;
  private boolean following = true;
  private int slack;

  TranscriptView(Chat chat, Changes changes, Inbox inbox, Consumer<Json> onHandOff) {
    this.chat = chat;
    this.changes = changes;
    this.inbox = inbox;
    this.onHandOff = onHandOff;
    entryLines = new EntryLines(chat, this);
    view.setBorder(BorderFactory.createEmptyBorder());
    BoundedRangeModel range = view.getVerticalScrollBar().getModel();
    range.addChangeListener(event -> follow(range));
  }

  void refresh() {
    List<Entry> entries = chat.shown().transcript().entries();
    // Nothing drawn so far may mean that the session's past has only now arrived.
    if (session != chat.shown() || drawings.isEmpty()) {
      session = chat.shown();
      drawings.clear();
      unfolded.clear();
      firstShown = Math.max(0, entries.size() - PAGE);
      scrollToEnd();
    }
    var lines = new ArrayList<>(opening());
    var shown = new ArrayList<>(entries.subList(firstShown, entries.size()));
    shown.addAll(session.transcript().queued());
    Entry previous = null;
    for (Entry entry : shown) {
      if (!lines.isEmpty() && !(isBrief(entry) && isBrief(previous))) {
        lines.add(Line.GAP);
      }
      lines.addAll(linesOf(entry));
      previous = entry;
    }
    pane.setLines(lines);
  }

  void scrollToEnd() {
    following = true;
    view.getVerticalScrollBar().setValue(Integer.MAX_VALUE);
  }

  @Override
  public void toggle(Entry entry) {
    if (!unfolded.remove(entry)) {
      unfolded.add(entry);
    }
    drawings.put(entry, draw(entry));
    following = false;
    refresh();
  }

  @Override
  public void compare(String changedPath) {
    changes.compare(session, changedPath);
  }

  @Override
  public void reviewTrust() {
    inbox.reviewTrust();
  }

  @Override
  public void handOff(Json handoff) {
    onHandOff.accept(handoff);
  }

  private List<Line> opening() {
    if (chat.tree().isDraft()) {
      return Markdown.lines(WELCOME, chat.ide()::browse);
    }
    if (firstShown > 0) {
      return List.of(Line.of(Span.link("Show Earlier Messages", this::showEarlier)));
    }
    String reason = session.reason();
    return reason.isEmpty() || reason.equals(session.title()) ? List.of() : Lines.plain("Why: " + reason, Tone.DIM);
  }

  private void showEarlier() {
    firstShown = Math.max(0, firstShown - PAGE);
    following = false;
    refresh();
  }

  private static boolean isBrief(Entry entry) {
    return entry != null && (entry.kind() == Entry.Kind.CALL || entry.kind() == Entry.Kind.REASONING);
  }

  private List<Line> linesOf(Entry entry) {
    return drawings.compute(entry, (key, old) -> old != null && old.revision() == entry.revision() ? old : draw(entry))
        .lines();
  }

  private Drawing draw(Entry entry) {
    return new Drawing(entry.revision(), entryLines.of(entry, unfolded.contains(entry)));
  }

  /** If the room to scroll in has changed, the text or the window did that. If not, the user scrolled. */
  private void follow(BoundedRangeModel range) {
    int oldSlack = slack;
    slack = range.getMaximum() - range.getExtent();
    if (following && slack != oldSlack) {
      range.setValue(slack);
    } else {
      following = range.getValue() >= slack - NEAR_END;
    }
  }
}
