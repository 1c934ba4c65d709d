package subagentd.panel;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.swing.BorderFactory;
import javax.swing.JPanel;
import subagentd.chat.Chat;
import subagentd.chat.Report;
import subagentd.model.Status;
import subagentd.panel.Choices.Choice;
import subagentd.rpc.Json;
import subagentd.text.Tone;

/** Which session this is, and the ways to another: one of the project's, whoever started it, or a new one. */
final class TopBar {
  private static final int LISTED_SESSIONS = 100;
  private static final DateTimeFormatter WHEN =
      DateTimeFormatter.ofLocalizedDateTime(FormatStyle.SHORT).withZone(ZoneId.systemDefault());

  final JPanel view;

  private final Picker sessions = new Picker("Sessions", this::sessions);
  private final Chat chat;

  TopBar(Chat chat, Runnable focusPrompt) {
    this.chat = chat;
    view = Widgets.spread(Widgets.row(sessions.button), FlatButton.iconOnly("New Session", Glyph.PLUS, () -> {
      chat.attach(null);
      focusPrompt.run();
    }));
    view.setBorder(BorderFactory.createCompoundBorder(
        Widgets.rules(0, 1, () -> Tone.NORMAL), BorderFactory.createEmptyBorder(3, 4, 3, 4)));
  }

  void refresh() {
    sessions.button.setText(titleOr(chat.tree().root().title()));
  }

  private static String titleOr(String title) {
    return title.isEmpty() ? "New session" : title;
  }

  private CompletableFuture<List<Choice>> sessions() {
    return chat.call("session/list", "workspace", chat.ide().workspace().toString(), "limit", LISTED_SESSIONS)
        .thenApply(reply -> {
          List<Choice> choices = reply.objects("sessions").stream().map(this::choice).toList();
          if (choices.isEmpty()) {
            chat.setReport(Report.news("This project has no sessions yet."));
          }
          return choices;
        });
  }

  private Choice choice(Json session) {
    return new Choice(Glyph.of(Status.named(session.text("status"))), titleOr(session.text("title")),
        WHEN.format(Instant.ofEpochMilli(session.integer("updatedMs"))), () -> chat.attach(session.text("sessionId")));
  }
}
