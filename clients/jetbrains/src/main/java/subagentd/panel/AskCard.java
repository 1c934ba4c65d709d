package subagentd.panel;

import java.awt.BorderLayout;
import java.awt.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import javax.swing.Box;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTextField;
import javax.swing.Timer;
import subagentd.chat.Changes;
import subagentd.chat.Inbox;
import subagentd.model.Ask;
import subagentd.panel.Choices.Choice;
import subagentd.rpc.Json;
import subagentd.text.Line;
import subagentd.text.Lines;
import subagentd.text.LinesPane;
import subagentd.text.Span;
import subagentd.text.Span.Face;
import subagentd.text.Tone;

/** One approval or question at a time, above the prompt. It never takes the focus, so typing cannot answer it. */
final class AskCard {
  /** A click that comes sooner than this after a new ask appears was meant for what was there before. */
  private static final int GUARD_MS = 500;

  final JPanel view = Widgets.clearPanel();

  private final Inbox inbox;
  private final Changes changes;
  private final LinesPane text = Widgets.named("Request", new LinesPane());
  private final JScrollPane scroller;
  private final JPanel controls = Widgets.padded(6, 8, Widgets.column());
  private final FlatButton next = FlatButton.link("", this::showNext);
  private final List<JComponent> guarded = new ArrayList<>();
  private final Timer guard = new Timer(GUARD_MS, event -> guarded.forEach(each -> each.setEnabled(true)));
  private Ask shown;

  AskCard(Inbox inbox, Changes changes, IntSupplier maxHeight) {
    this.inbox = inbox;
    this.changes = changes;
    scroller = Widgets.scrolling(text, maxHeight);
    guard.setRepeats(false);
    view.setLayout(new BorderLayout());
    view.add(scroller);
    view.add(controls, BorderLayout.SOUTH);
    view.setBorder(Widgets.rules(2, 0, () -> Tone.WARNING));
  }

  void refresh() {
    List<Ask> asks = inbox.asks();
    view.setVisible(!asks.isEmpty());
    if (asks.isEmpty()) {
      return;
    }
    if (shown == null || !asks.contains(shown)) {
      show(asks.get(0));
    }
    next.setVisible(asks.size() > 1);
    next.setText(asks.indexOf(shown) + 1 + " of " + asks.size() + " ›");
  }

  private void show(Ask ask) {
    shown = ask;
    guarded.clear();
    controls.removeAll();
    text.setLines(switch (ask.kind()) {
      case APPROVAL -> approval(ask);
      case QUESTION -> question(ask);
      case TRUST -> trust(ask);
    });
    scroller.getViewport().setViewPosition(new Point());
    guard.restart();
    view.revalidate();
    view.repaint();
  }

  private void showNext() {
    List<Ask> asks = inbox.asks();
    if (!asks.isEmpty()) {
      show(asks.get((asks.indexOf(shown) + 1) % asks.size()));
      refresh();
    }
  }

  private List<Line> approval(Ask ask) {
    Json approval = ask.details();
    JTextField why = Widgets.named("Why not, for the agent (optional)", Widgets.field());
    why.addActionListener(event -> inbox.deny(ask, why.getText()));
    JPanel buttons = Widgets.row(button("Allow", () -> inbox.allow(ask, null)), Widgets.gap(),
        button("Deny", () -> inbox.deny(ask, why.getText())), Widgets.gap());
    if (approval.flag("canRemember")) {
      buttons.add(always(ask));
    }
    addControls(why, buttons);

    var lines = heading(approval);
    Span title = Span.of(approval.has("command") ? "Run a command" : approval.text("title")).with(Face.BOLD);
    lines.add(approval.has("diff")
        ? Line.of(title, Span.of("   "), Span.link("Open Diff", () -> changes.preview(ask.id())))
        : Line.of(title));
    lines.addAll(Lines.plain(approval.text("reason"), Tone.DIM));
    if (approval.has("beyond")) {
      boolean network = approval.text("beyond").equals("network");
      lines.add(Line.of(Span.of(network ? "It gets the network." : "It runs with no sandbox.", Tone.BAD)));
    }
    lines.add(Line.GAP);
    lines.addAll(inFull(ask));
    return lines;
  }

  /** What is being allowed, since a title may be cut. */
  private static List<Line> inFull(Ask ask) {
    Json approval = ask.details();
    String path = approval.text("path");
    if (!approval.has("diff")) {
      return Lines.code(approval.text("command", approval.text("path", ask.input().toString())));
    }
    boolean titleIsWhole = approval.text("title").endsWith(path.substring(path.lastIndexOf('/') + 1));
    var lines = new ArrayList<>(titleIsWhole ? List.<Line>of() : Lines.code(path));
    lines.addAll(Lines.diff(approval.text("diff")));
    return lines;
  }

  private JButton always(Ask ask) {
    var picker = new Picker("Always Allow", () -> CompletableFuture.completedFuture(List.of(
        new Choice(null, "Allow in this session", "", () -> inbox.allow(ask, "session")),
        new Choice(null, "Allow in this project", "", () -> inbox.allow(ask, "workspace")))));
    picker.button.setText("Always");
    return picker.button;
  }

  private List<Line> question(Ask ask) {
    JTextField answer = Widgets.named("Your own answer", Widgets.field());
    Runnable submit = () -> {
      if (!answer.getText().isBlank()) {
        inbox.answer(ask, answer.getText());
      }
    };
    answer.addActionListener(event -> submit.run());
    addControls(answer,
        Widgets.row(button("Answer", submit), Widgets.gap(), button("Skip", () -> inbox.answer(ask, ""))));

    var lines = heading(ask.details());
    lines.addAll(Lines.plain(ask.details().text("question"), Tone.NORMAL));
    lines.add(Line.GAP);
    for (String option : ask.details().texts("options")) {
      lines.add(Line.item(Span.of("•  ", Tone.DIM), Span.link(option, () -> {
        if (!guard.isRunning()) {
          inbox.answer(ask, option);
        }
      })));
    }
    return lines;
  }

  private List<Line> trust(Ask ask) {
    controls.add(Widgets.row(button("Trust", () -> inbox.trust(ask)), Widgets.gap(),
        button("Not Now", inbox::withholdTrust), Box.createHorizontalGlue()));
    var lines = new ArrayList<>(List.of(Line.of(Span.of("This project's files ask for:").with(Face.BOLD))));
    for (Json grant : ask.details().objects("waiting")) {
      lines.add(Line.GAP);
      lines.add(Line.of(Span.of(grant.text("file"), Tone.DIM)));
      lines.addAll(Lines.code(grant.text("text")));
    }
    return lines;
  }

  private static List<Line> heading(Json asking) {
    String path = String.join(" › ", asking.texts("agentPath"));
    return new ArrayList<>(List.of(Line.of(Span.of(path, Tone.WARNING), Span.of(" asks", Tone.DIM))));
  }

  private void addControls(JTextField field, JPanel buttons) {
    buttons.add(Box.createHorizontalGlue());
    controls.add(Widgets.column(Widgets.spread(field, next), (JComponent) Box.createVerticalStrut(6), buttons));
  }

  private JButton button(String ownText, Runnable job) {
    JButton button = Widgets.button(ownText, job);
    button.setEnabled(false);
    guarded.add(button);
    return button;
  }
}
