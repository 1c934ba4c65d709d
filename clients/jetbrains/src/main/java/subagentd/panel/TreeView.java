package subagentd.panel;

import java.awt.Dimension;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import javax.swing.Action;
import javax.swing.JPanel;
import javax.swing.JPopupMenu;
import javax.swing.JTree;
import javax.swing.UIManager;
import javax.swing.tree.DefaultMutableTreeNode;
import javax.swing.tree.DefaultTreeModel;
import javax.swing.tree.TreePath;
import javax.swing.tree.TreeSelectionModel;
import subagentd.chat.Chat;
import subagentd.model.Session;
import subagentd.model.Status;
import subagentd.text.Markdown;
import subagentd.text.Span;
import subagentd.text.Tone;

/** The live tree of subagents. Selecting one shows its transcript. It is hidden until there is a subagent. */
final class TreeView {
  final JPanel view;

  private final Chat chat;
  private final DefaultTreeModel model = new DefaultTreeModel(null);
  private final Map<Session, DefaultMutableTreeNode> nodes = new IdentityHashMap<>();
  private final JTree tree = Widgets.named("Subagents", new JTree(model) {
    @Override
    public boolean getScrollableTracksViewportWidth() {
      return true;
    }

    /** What typing in the tree looks for. */
    @Override
    public String convertValueToText(Object node, boolean selected, boolean open, boolean leaf, int index,
        boolean focused) {
      return sessionOf(node).agent();
    }
  });

  /** A tree measures a row once, while ours change all the time. So they claim all the width that there could be. */
  private final Row row = new Row() {
    @Override
    public Dimension getPreferredSize() {
      return new Dimension(Short.MAX_VALUE, super.getPreferredSize().height);
    }

    @Override
    int visibleWidth() {
      return tree.getWidth() - getX();
    }
  };

  TreeView(Chat chat, List<Action> actions, Runnable onSelection, IntSupplier maxHeight) {
    this.chat = chat;
    tree.setShowsRootHandles(true);
    tree.getSelectionModel().setSelectionMode(TreeSelectionModel.SINGLE_TREE_SELECTION);
    tree.setCellRenderer((ignored, node, selected, open, leaf, index, focused) -> render(sessionOf(node), selected));
    tree.addTreeSelectionListener(event -> {
      if (event.isAddedPath()) {
        chat.show(sessionOf(event.getPath().getLastPathComponent()));
        onSelection.run();
      }
    });
    tree.addMouseListener(new MouseAdapter() {
      @Override
      public void mousePressed(MouseEvent event) {
        if (event.isPopupTrigger()) {
          tree.setSelectionRow(tree.getClosestRowForLocation(event.getX(), event.getY()));
          JPopupMenu menu = Widgets.named("Actions", new JPopupMenu());
          actions.forEach(menu::add);
          menu.show(tree, event.getX(), event.getY());
        }
      }
    });
    view = Widgets.column(Widgets.scrolling(Widgets.padded(4, 4, tree), maxHeight));
    view.setBorder(Widgets.rules(0, 1, () -> Tone.NORMAL));
  }

  void refresh() {
    List<Session> sessions = chat.tree().sessions();
    if (!nodes.containsKey(chat.tree().root())) {
      nodes.clear();
    }
    sessions.subList(nodes.size(), sessions.size()).forEach(this::add);
    var shown = new TreePath(nodes.get(chat.shown()).getPath());
    if (!shown.equals(tree.getSelectionPath())) {
      tree.setSelectionPath(shown);
      tree.scrollPathToVisible(shown);
    }
    view.setVisible(sessions.size() > 1);
    tree.repaint();
  }

  private void add(Session session) {
    var node = new DefaultMutableTreeNode(session);
    nodes.put(session, node);
    DefaultMutableTreeNode parent = nodes.get(session.parent());
    if (parent == null) {
      model.setRoot(node);
      return;
    }
    model.insertNodeInto(node, parent, parent.getChildCount());
    var path = new TreePath(parent.getPath());
    // Only for the first child, and never inside a fold: what the user has folded stays so.
    if (parent.getChildCount() == 1 && tree.isVisible(path)) {
      tree.expandPath(path);
    }
  }

  private static Session sessionOf(Object node) {
    return (Session) ((DefaultMutableTreeNode) node).getUserObject();
  }

  private Row render(Session session, boolean selected) {
    Status status = session.status();
    Tone tone = status == Status.RUNNING || status == Status.COMPLETED ? Tone.DIM : Glyph.toneOf(status);
    String title = session.parent() == null ? "" : session.title();
    String activity = status == Status.COMPLETED ? Markdown.gist(session.activity()) : session.activity();
    row.set(Glyph.of(status), Span.of(session.agent()), Span.of(title), Span.of(activity, tone));
    row.setFont(tree.getFont());
    row.setInk(selected && tree.hasFocus() ? UIManager.getColor("Tree.selectionForeground") : null);
    return row;
  }
}
