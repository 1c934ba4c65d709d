package subagentd.panel;

import java.util.List;
import javax.swing.Action;
import javax.swing.BorderFactory;
import javax.swing.JPanel;
import subagentd.chat.Changes;
import subagentd.chat.Chat;
import subagentd.model.Session;
import subagentd.panel.Choices.Choice;
import subagentd.rpc.Json;
import subagentd.text.Span;
import subagentd.text.Tone;
import subagentd.text.Words;

/** Heads the transcript: whose it is and how that session stands, with Stop, Diff and Undo for it and its subagents. */
final class SessionBar {
  final JPanel view;

  private final Chat chat;
  private final Changes changes;
  private final Row heading = new Row();
  private final Action stop;
  private final Action diff = Widgets.action("Diff", this::review);
  private final Action undo;
  private final FlatButton stopButton;
  private final Choices files;

  SessionBar(Chat chat, Changes changes) {
    this.chat = chat;
    this.changes = changes;
    stop = Widgets.action("Stop", () -> chat.stop(chat.shown()));
    undo = Widgets.action("Undo", () -> changes.undo(chat.shown()));
    stopButton = new FlatButton(stop, Tone.BAD);
    var undoButton = new FlatButton(undo, Tone.ACCENT);
    var diffButton = new FlatButton(diff, Tone.ACCENT);
    files = new Choices(diffButton);
    view = Widgets.named("Session", Widgets.spread(heading, Widgets.row(stopButton, diffButton, undoButton)));
    view.setBorder(BorderFactory.createCompoundBorder(
        Widgets.rules(0, 1, () -> Tone.NORMAL), BorderFactory.createEmptyBorder(2, 8, 2, 4)));
  }

  List<Action> actions() {
    return List.of(stop, diff, undo);
  }

  void refresh() {
    Session session = chat.shown();
    view.setVisible(!chat.tree().isDraft());
    stop.setEnabled(session.status().isBusy());
    stopButton.setVisible(stop.isEnabled());
    String standing = Words.joined(session.status().label(), EntryLines.usage(session.usage()));
    heading.set(Glyph.of(session.status()), Span.of(session.agent()), Span.of(standing, Tone.DIM));
  }

  private void review() {
    Session session = chat.shown();
    changes.review(session, changed -> files.open(changed.stream().map(file -> choice(session, file)).toList()));
  }

  private Choice choice(Session session, Json file) {
    String note = file.flag("journalled") ? "" : "by a command, or by you";
    return new Choice(null, file.text("path"), note, () -> changes.compare(session, file.text("path")));
  }
}
