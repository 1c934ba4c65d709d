package subagentd.panel;

import java.awt.Component;
import java.awt.Dimension;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.event.KeyAdapter;
import java.awt.event.KeyEvent;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.List;
import javax.swing.JComponent;
import javax.swing.JList;
import javax.swing.JPopupMenu;
import javax.swing.JScrollPane;
import javax.swing.SwingUtilities;
import subagentd.text.Span;
import subagentd.text.Tone;

/** A list that pops up beside a component. That component keeps the focus, and its keys work the list. */
final class Choices {
  private static final int MAX_ROWS = 10;
  private static final int MARGIN = 8;

  /** {@code glyph} may be null. */
  record Choice(Glyph glyph, String name, String description, Runnable take) { }

  private final JComponent owner;
  private final JPopupMenu popup = new JPopupMenu();
  private final Row row = Widgets.padded(0, 6, new Row());
  private final JList<Choice> list = Widgets.named("Choices", new JList<>() {
    @Override
    public boolean getScrollableTracksViewportWidth() {
      return true;
    }
  });
  private final JScrollPane scroller = Widgets.scrolling(list, () -> MAX_ROWS * row.getPreferredSize().height);

  Choices(JComponent owner) {
    this.owner = owner;
    popup.setFocusable(false);
    popup.add(scroller);
    list.setFocusable(false);
    list.setCellRenderer((ignored, choice, index, selected, focused) -> render(choice, selected));
    var mouse = new MouseAdapter() {
      @Override
      public void mouseMoved(MouseEvent event) {
        list.setSelectedIndex(list.locationToIndex(event.getPoint()));
      }

      @Override
      public void mouseReleased(MouseEvent event) {
        if (list.contains(event.getPoint())) {
          mouseMoved(event);
          take();
        }
      }
    };
    list.addMouseListener(mouse);
    list.addMouseMotionListener(mouse);
    owner.addKeyListener(new KeyAdapter() {
      @Override
      public void keyPressed(KeyEvent event) {
        if (popup.isVisible() && event.getModifiersEx() == 0 && handle(event.getKeyCode())) {
          event.consume();
        }
      }
    });
  }

  /** If it is open already, these take the place of what it shows. */
  void open(List<Choice> choices) {
    if (choices.isEmpty() || !owner.isShowing()) {
      close();
      return;
    }
    if (!popup.isVisible()) {
      SwingUtilities.updateComponentTreeUI(popup);  // It was in no window if the theme has changed.
      row.updateUI();
    }
    list.setListData(choices.toArray(Choice[]::new));
    int height = scroller.getPreferredSize().height + popup.getInsets().top + popup.getInsets().bottom;
    if (!popup.isVisible() || height != popup.getHeight()) {
      show(height);
    }
    select(Math.max(0, choices.stream().map(Choice::glyph).toList().indexOf(Glyph.CHECK)));
  }

  /** Towards the middle of the panel, and within its sides. */
  private void show(int height) {
    Component panel = SwingUtilities.getAncestorOfClass(ChatPanel.class, owner);
    Rectangle anchor = SwingUtilities.convertRectangle(owner, owner.getVisibleRect(), panel);
    int wanted = Math.max(list.getPreferredSize().width + 2 * MARGIN, anchor.width);
    int width = Math.min(wanted, panel.getWidth() - 2 * MARGIN);
    int x = Math.max(MARGIN, Math.min(anchor.x, panel.getWidth() - width - MARGIN));
    int y = anchor.y > panel.getHeight() / 2 ? anchor.y - height - 2 : anchor.y + anchor.height + 2;
    Point place = SwingUtilities.convertPoint(panel, x, y, owner);
    close();
    popup.setPreferredSize(new Dimension(width, height));
    popup.show(owner, place.x, place.y);
  }

  void close() {
    popup.setVisible(false);
  }

  private Row render(Choice choice, boolean selected) {
    row.set(choice.glyph(), Span.of(choice.name()), Span.of(choice.description(), Tone.DIM));
    row.setOpaque(selected);
    row.setBackground(Tone.ACCENT.wash(0.25));
    return row;
  }

  private boolean handle(int key) {
    switch (key) {
      case KeyEvent.VK_DOWN -> select(list.getSelectedIndex() + 1);
      case KeyEvent.VK_UP -> select(list.getSelectedIndex() - 1);
      case KeyEvent.VK_ENTER, KeyEvent.VK_TAB -> take();
      case KeyEvent.VK_ESCAPE -> close();
      default -> {
        return false;
      }
    }
    return true;
  }

  private void select(int index) {
    list.setSelectedIndex(Math.floorMod(index, list.getModel().getSize()));
    list.ensureIndexIsVisible(list.getSelectedIndex());
  }

  private void take() {
    close();
    list.getSelectedValue().take().run();
  }
}
