package subagentd.panel;

import java.awt.BorderLayout;
import java.util.ArrayList;
import java.util.Objects;
import java.util.function.IntSupplier;
import javax.swing.JPanel;
import javax.swing.JTextField;
import subagentd.chat.Chat;
import subagentd.chat.Chat.Outage;
import subagentd.chat.Report;
import subagentd.text.Line;
import subagentd.text.Lines;
import subagentd.text.LinesPane;
import subagentd.text.Span;
import subagentd.text.Tone;

/** Says that the daemon cannot be reached, or else what became of the user's last action. */
final class Banner {
  final JPanel view;

  private final Chat chat;
  private final LinesPane text = Widgets.named("Report", new LinesPane());
  private final JTextField program = Widgets.named("Path of the subagentd program", Widgets.field());
  private final JPanel connectRow = Widgets.spread(program, Widgets.button("Connect", this::connect));
  private final FlatButton dismiss;
  private Object shown;
  private Tone tone = Tone.ACCENT;

  Banner(Chat chat, IntSupplier maxHeight) {
    this.chat = chat;
    dismiss = FlatButton.iconOnly("Dismiss", Glyph.CLOSE, () -> chat.setReport(null));
    program.addActionListener(event -> connect());
    view = Widgets.spread(Widgets.scrolling(text, maxHeight), Widgets.padded(3, 4, Widgets.column(dismiss)));
    view.add(Widgets.padded(6, 8, connectRow), BorderLayout.SOUTH);
    view.setBorder(Widgets.rules(2, 0, () -> tone));
    view.setVisible(false);
  }

  void refresh() {
    Object wanted = chat.outage() != null ? chat.outage() : chat.report();
    if (Objects.equals(wanted, shown)) {
      return;
    }
    shown = wanted;
    view.setVisible(wanted != null);
    dismiss.setVisible(wanted instanceof Report);
    connectRow.setVisible(wanted instanceof Outage outage && !outage.willRetry());
    if (wanted instanceof Outage outage) {
      show(outage);
    } else if (wanted instanceof Report report) {
      show(report);
    }
    view.repaint();
  }

  private void show(Outage outage) {
    tone = outage.willRetry() ? Tone.WARNING : Tone.BAD;
    var lines = new ArrayList<Line>();
    lines.add(Line.of(Span.of(outage.willRetry() ? "Reconnecting…" : "subagentd cannot be reached.", tone)));
    lines.addAll(Lines.plain(outage.reason(), Tone.DIM));
    text.setLines(lines);
    program.setText(chat.program());
  }

  private void show(Report report) {
    tone = report.isProblem() ? Tone.BAD : Tone.ACCENT;
    var lines = new ArrayList<>(Lines.plain(report.text(), Tone.NORMAL));
    report.remedies().forEach(remedy -> lines.add(Line.of(Span.link(remedy.label(), remedy.action()))));
    text.setLines(lines);
  }

  private void connect() {
    chat.connectWith(program.getText());
  }
}
