package subagentd.panel;

import java.awt.Graphics;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import javax.swing.BorderFactory;
import javax.swing.JPanel;
import javax.swing.JTextArea;
import javax.swing.UIManager;
import javax.swing.undo.UndoManager;
import subagentd.chat.Attachment;
import subagentd.chat.Chat;
import subagentd.model.Entry;
import subagentd.rpc.Json;
import subagentd.text.Tone;

/** Where a prompt is written, with its attachments and the pickers. What cannot be sent comes back into it. */
final class Composer {
  final JPanel view;

  private final Chat chat;
  private final Runnable onSend;
  private final Options options;
  private final Set<Attachment> attachments = new LinkedHashSet<>();
  private final JPanel chips = Widgets.named("Attachments", Widgets.row());
  private final JTextArea input = Widgets.named("Prompt", new JTextArea(2, 0) {
    @Override
    public void updateUI() {
      super.updateUI();
      setFont(UIManager.getFont("Label.font"));
      setBackground(Tone.paper());
      setBorder(BorderFactory.createEmptyBorder(8, 10, 4, 10));
    }

    @Override
    protected void paintComponent(Graphics graphics) {
      super.paintComponent(graphics);
      String hint = (chat.shown().status().isBusy() ? "Steer " : "Message ") + chat.shown().agent();
      Widgets.paintHint(this, graphics, hint, getBaseline(getWidth(), getHeight()));
    }
  });

  Composer(Chat chat, Runnable onSend, IntSupplier maxHeight) {
    this.chat = chat;
    this.onSend = onSend;
    options = new Options(chat);
    input.setLineWrap(true);
    input.setWrapStyleWord(true);
    bindKeys();
    new Completion(chat, input);
    chips.setVisible(false);
    chips.setBorder(BorderFactory.createEmptyBorder(8, 8, 0, 4));
    JPanel footer = Widgets.padded(4, 4, Widgets.spread(options.view, FlatButton.link("Send", this::submit)));
    view = Widgets.column(chips, Widgets.scrolling(input, maxHeight), footer);
    view.setBorder(Widgets.rules(1, 0, () -> Tone.NORMAL));
  }

  void refresh() {
    options.refresh();
    input.repaint();
  }

  JTextArea input() {
    return input;
  }

  void attach(Attachment attachment) {
    attachments.add(attachment);
    showAttachments();
  }

  void handOff(Json handoff) {
    chat.show(chat.tree().root());
    var chosen = chat.choose("agent", handoff.text("agent"));
    if (handoff.has("model")) {
      chosen = chosen.thenCompose(done -> chat.choose("model", handoff.text("model")));
    }
    chosen.thenRun(() -> {
      if (handoff.flag("send")) {
        send(handoff.text("prompt"), List.of());
      } else {
        prepend(handoff.text("prompt"));
        input.requestFocusInWindow();
      }
    });
  }

  private void bindKeys() {
    var edits = new UndoManager();
    input.getDocument().addUndoableEditListener(edits);
    Widgets.bind(input, "control Z", () -> {
      if (edits.canUndo()) {
        edits.undo();
      }
    });
    Widgets.bind(input, "control shift Z", () -> {
      if (edits.canRedo()) {
        edits.redo();
      }
    });
    Widgets.bind(input, "ENTER", this::submit);
    Widgets.bind(input, "shift ENTER", () -> input.replaceSelection("\n"));
    Widgets.bind(input, "TAB", input::transferFocus);
    Widgets.bind(input, "shift TAB", input::transferFocusBackward);
    Widgets.bind(input, "control UP", this::recall);
  }

  private void recall() {
    chat.shown().transcript().entries().stream().filter(entry -> entry.kind() == Entry.Kind.PROMPT)
        .reduce((earlier, later) -> later).ifPresent(last -> prepend(last.text()));
  }

  private void submit() {
    String prompt = input.getText();
    if (prompt.isBlank()) {
      return;
    }
    List<Attachment> attached = new ArrayList<>(attachments);
    input.setText("");
    attachments.clear();
    showAttachments();
    send(prompt, attached);
  }

  private void send(String prompt, List<Attachment> attached) {
    onSend.run();
    chat.send(prompt, attached).exceptionally(reported -> {
      prepend(prompt);
      attached.forEach(this::attach);
      return null;
    });
  }

  private void prepend(String text) {
    input.insert(input.getText().isEmpty() ? text : text + "\n", 0);
  }

  private void showAttachments() {
    chips.removeAll();
    for (Attachment attachment : attachments) {
      chips.add(FlatButton.chip(attachment.label(), () -> {
        attachments.remove(attachment);
        showAttachments();
      }));
      chips.add(Widgets.gap());
    }
    chips.setVisible(!attachments.isEmpty());
    view.revalidate();
    view.repaint();
  }
}
