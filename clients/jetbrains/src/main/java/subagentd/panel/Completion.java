package subagentd.panel;

import java.awt.EventQueue;
import java.awt.event.FocusAdapter;
import java.awt.event.FocusEvent;
import javax.swing.JTextArea;
import subagentd.chat.Chat;
import subagentd.panel.Choices.Choice;
import subagentd.rpc.Json;

/** Offers the daemon's completions for {@code @agent}, {@code /prompt} and {@code #file} as the user types. */
final class Completion {
  private final Chat chat;
  private final JTextArea input;
  private final Choices choices;
  private boolean asking;
  private int wordStart;

  Completion(Chat chat, JTextArea input) {
    this.chat = chat;
    this.input = input;
    choices = new Choices(input);
    // Later, because the caret has not moved yet when a document tells of an edit.
    Widgets.onEdit(input, () -> EventQueue.invokeLater(this::ask));
    Widgets.bind(input, "control SPACE", this::ask);
    // At once, or Enter could take a choice that was made for another word.
    input.addCaretListener(event -> {
      if (!isInOfferedWord(event.getDot())) {
        choices.close();
      }
    });
    input.addFocusListener(new FocusAdapter() {
      @Override
      public void focusLost(FocusEvent event) {
        choices.close();
      }
    });
  }

  private String beforeCaret() {
    return input.getText().substring(0, input.getCaretPosition());
  }

  private boolean isInOfferedWord(int caret) {
    String text = input.getText();
    return wordStart < caret && caret <= text.length() && text.substring(wordStart, caret).matches("[@/#]\\S*");
  }

  /** One request at a time, however fast the typing. */
  private void ask() {
    String text = beforeCaret();
    if (asking || text.isBlank() || !input.hasFocus()) {
      return;
    }
    asking = true;
    chat.complete(text).exceptionally(unheard -> Json.of()).thenAccept(reply -> {
      asking = false;
      if (text.equals(beforeCaret())) {
        offer(reply);
      } else {
        ask();
      }
    });
  }

  private void offer(Json reply) {
    String typed = reply.text("typed");
    var items = reply.objects("items");
    // With the word complete, Enter should send.
    if (!input.hasFocus() || items.stream().anyMatch(item -> item.text("text").equals(typed))) {
      choices.close();
      return;
    }
    wordStart = input.getCaretPosition() - typed.length();
    choices.open(items.stream().map(this::choice).toList());
  }

  private Choice choice(Json item) {
    String text = item.text("text");
    return new Choice(null, text, item.text("description"),
        () -> input.replaceRange(text + " ", wordStart, input.getCaretPosition()));
  }
}
