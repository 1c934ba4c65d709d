package subagentd.panel;

import java.awt.BorderLayout;
import java.awt.Color;
import java.util.List;
import javax.swing.JComponent;
import javax.swing.JPanel;
import javax.swing.Timer;
import subagentd.chat.Attachment;
import subagentd.chat.Changes;
import subagentd.chat.Chat;
import subagentd.chat.Ide;
import subagentd.chat.Inbox;
import subagentd.model.Ask;
import subagentd.model.Session;
import subagentd.model.Status;
import subagentd.model.Tree;
import subagentd.text.Tone;

/**
 * The whole tool window, in plain Swing. Events only change the model; the parts are redrawn from it at most once a
 * frame, however many events came. It connects when it is made, and must be closed.
 */
@SuppressWarnings("serial")
public final class ChatPanel extends JPanel {
  private static final int FRAME_MS = 40;
  private static final int SPIN_MS = 100;

  private final Timer nextFrame = new Timer(FRAME_MS, event -> refresh());
  private final Timer nextSpin = new Timer(SPIN_MS, event -> spin());
  private final Chat chat;
  private final Inbox inbox;
  private final TopBar topBar;
  private final TreeView tree;
  private final SessionBar sessionBar;
  private final TranscriptView transcript;
  private final Banner banner;
  private final AskCard askCard;
  private final Composer composer;
  private Tree drawnTree;
  private boolean wasAsking;
  private Session busyRoot;

  public ChatPanel(Ide ide) {
    super(new BorderLayout());
    nextFrame.setRepeats(false);
    nextFrame.setCoalesce(false);  // Or a frame that falls due while another is being drawn is lost.
    chat = new Chat(ide, nextFrame::start);
    inbox = new Inbox(chat);
    var changes = new Changes(chat);
    composer = new Composer(chat, this::scrollToEnd, () -> getHeight() / 5);
    topBar = new TopBar(chat, prompt()::requestFocusInWindow);
    sessionBar = new SessionBar(chat, changes);
    tree = new TreeView(chat, sessionBar.actions(), sessionBar::refresh, () -> getHeight() / 4);
    transcript = new TranscriptView(chat, changes, inbox, composer::handOff);
    banner = new Banner(chat, () -> getHeight() / 6);
    askCard = new AskCard(inbox, changes, () -> getHeight() / 3);

    add(Widgets.column(topBar.view, tree.view, sessionBar.view), BorderLayout.NORTH);
    add(transcript.view);
    add(Widgets.column(banner.view, askCard.view, composer.view), BorderLayout.SOUTH);
    refresh();
    chat.connect();
  }

  /** What should have the focus when the panel is opened. */
  public JComponent prompt() {
    return composer.input();
  }

  /** It goes with the next prompt. */
  public void attach(Attachment attachment) {
    composer.attach(attachment);
  }

  /** Sessions go on in the daemon. */
  public void close() {
    chat.close();
    nextFrame.stop();
    nextSpin.stop();
  }

  @Override
  public Color getBackground() {
    return Tone.paper();
  }

  private void scrollToEnd() {
    transcript.scrollToEnd();
  }

  private void refresh() {
    if (chat.isReplaying()) {
      if (chat.tree() != drawnTree) {
        // Their buttons would seem to be for the session that was left.
        List.of(tree.view, sessionBar.view, askCard.view).forEach(view -> view.setVisible(false));
      }
      return;
    }
    drawnTree = chat.tree();
    topBar.refresh();
    tree.refresh();
    sessionBar.refresh();
    transcript.refresh();
    banner.refresh();
    askCard.refresh();
    composer.refresh();
    callAttention();
    if (chat.tree().sessions().stream().anyMatch(session -> session.status() == Status.RUNNING)) {
      nextSpin.start();
    } else {
      nextSpin.stop();
    }
  }

  private void spin() {
    tree.view.repaint();
    sessionBar.view.repaint();
  }

  private void callAttention() {
    List<Ask> asks = inbox.asks();
    Session root = chat.tree().root();
    if (!isShowing() && !asks.isEmpty() && !wasAsking) {
      chat.ide().callAttention("An agent waits for your answer.");
    } else if (!isShowing() && root == busyRoot && !root.status().isBusy()) {
      chat.ide().callAttention("The turn has ended.");
    }
    wasAsking = !asks.isEmpty();
    busyRoot = root.status().isBusy() ? root : null;
  }
}
