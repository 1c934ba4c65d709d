package subagentd.panel;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import javax.swing.JPanel;
import subagentd.chat.Chat;
import subagentd.model.Session;
import subagentd.panel.Choices.Choice;

/** The pickers for the root's agent, mode and model. */
final class Options {
  private final Picker agent = new Picker("Agent", this::agents);
  private final Picker mode = new Picker("Mode", this::modes);
  private final Picker model = new Picker("Model", this::models);
  private final Chat chat;

  final JPanel view = Widgets.row(agent.button, mode.button, model.button);

  Options(Chat chat) {
    this.chat = chat;
  }

  void refresh() {
    String modelName = currentModel();
    agent.button.setText(root().agent());
    mode.button.setText(currentMode());
    model.button.setText(modelName.substring(modelName.lastIndexOf('/') + 1));
  }

  private Session root() {
    return chat.tree().root();
  }

  private String currentMode() {
    return Objects.requireNonNullElse(root().mode(), chat.defaults().text("mode", "mode"));
  }

  private String currentModel() {
    return Objects.requireNonNullElse(root().model(), chat.defaults().text("model", "model"));
  }

  private CompletableFuture<List<Choice>> agents() {
    return chat.callOnWorkspace("agent/list").thenApply(reply -> reply.objects("agents").stream()
        .filter(each -> each.flag("userInvocable") && !each.text("mode").equals("subagent"))
        .map(each -> choice("agent", each.text("name"), each.text("description"), root().agent()))
        .toList());
  }

  private CompletableFuture<List<Choice>> modes() {
    String current = currentMode();
    return CompletableFuture.completedFuture(List.of(
        choice("mode", "read-only", "Changes nothing", current),
        choice("mode", "ask", "Asks before edits and commands", current),
        choice("mode", "edit", "Edits freely, asks before commands", current),
        choice("mode", "auto", "Edits, and runs commands in the sandbox", current)));
  }

  private CompletableFuture<List<Choice>> models() {
    return chat.callOnWorkspace("model/list").thenApply(reply -> reply.texts("models").stream()
        .map(name -> choice("model", name, name.equals(reply.text("default")) ? "default" : "", currentModel()))
        .toList());
  }

  private Choice choice(String option, String value, String description, String current) {
    Glyph mark = value.equalsIgnoreCase(current) ? Glyph.CHECK : Glyph.BLANK;
    return new Choice(mark, value, description, () -> chat.choose(option, value));
  }
}
