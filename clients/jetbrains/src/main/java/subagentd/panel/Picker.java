package subagentd.panel;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import subagentd.panel.Choices.Choice;

/** A button that opens a list, which is fetched anew each time. */
final class Picker {
  final FlatButton button = FlatButton.withIcon("", Glyph.CHEVRON, this::open);

  private final Choices choices = new Choices(button);
  private final Supplier<CompletableFuture<List<Choice>>> source;

  Picker(String ownName, Supplier<CompletableFuture<List<Choice>>> source) {
    this.source = source;
    Widgets.named(ownName, button).setToolTipText(ownName);
  }

  private void open() {
    source.get().thenAccept(choices::open);
  }
}
