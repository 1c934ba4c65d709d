package subagentd.panel;

import java.awt.BorderLayout;
import java.awt.Component;
import java.awt.Dimension;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Insets;
import java.awt.event.ActionEvent;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import javax.swing.AbstractAction;
import javax.swing.Action;
import javax.swing.BorderFactory;
import javax.swing.Box;
import javax.swing.BoxLayout;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTextField;
import javax.swing.KeyStroke;
import javax.swing.ScrollPaneConstants;
import javax.swing.border.Border;
import javax.swing.border.EmptyBorder;
import javax.swing.event.DocumentEvent;
import javax.swing.event.DocumentListener;
import javax.swing.plaf.basic.BasicGraphicsUtils;
import javax.swing.text.JTextComponent;
import subagentd.text.Tone;
import subagentd.text.Words;

/**
 * Plain Swing parts, which the IDE's theme styles. Swing reads a label or a tooltip that begins with {@code <html>} as
 * a page, so text that is not ours goes only to a {@link Row}, a {@link FlatButton} or a text component.
 */
final class Widgets {
  private Widgets() { }

  /** For screen readers. */
  static <T extends Component> T named(String name, T component) {
    component.getAccessibleContext().setAccessibleName(name);
    return component;
  }

  static Action action(String name, Runnable job) {
    return new AbstractAction(name) {
      @Override
      public void actionPerformed(ActionEvent event) {
        job.run();
      }
    };
  }

  static JButton button(String ownText, Runnable job) {
    var button = new JButton(action(ownText, job));
    button.setOpaque(false);
    return button;
  }

  static void bind(JComponent component, String keys, Runnable job) {
    component.getInputMap().put(KeyStroke.getKeyStroke(keys), keys);
    component.getActionMap().put(keys, action(keys, job));
  }

  static void onEdit(JTextComponent field, Runnable job) {
    field.getDocument().addDocumentListener(new DocumentListener() {
      @Override
      public void insertUpdate(DocumentEvent event) {
        job.run();
      }

      @Override
      public void removeUpdate(DocumentEvent event) {
        job.run();
      }

      @Override
      public void changedUpdate(DocumentEvent event) { }
    });
  }

  /** Side by side. */
  static JPanel row(Component... parts) {
    return box(BoxLayout.X_AXIS, parts);
  }

  /** One above the other, each as wide as the whole. */
  static JPanel column(JComponent... parts) {
    for (JComponent part : parts) {
      part.setAlignmentX(0);
    }
    return box(BoxLayout.Y_AXIS, parts);
  }

  /** The first takes whatever width the second leaves. */
  static JPanel spread(Component wide, Component narrow) {
    JPanel panel = clearPanel();
    panel.setLayout(new BorderLayout(4, 0));
    panel.add(wide);
    panel.add(narrow, BorderLayout.EAST);
    return panel;
  }

  static Component gap() {
    return Box.createHorizontalStrut(4);
  }

  static <T extends JComponent> T padded(int vertical, int horizontal, T component) {
    component.setBorder(BorderFactory.createEmptyBorder(vertical, horizontal, vertical, horizontal));
    return component;
  }

  /** Lines of these widths along the top and the bottom. */
  static Border rules(int top, int bottom, Supplier<Tone> tone) {
    return new EmptyBorder(top, 0, bottom, 0) {
      @Override
      public void paintBorder(Component component, Graphics graphics, int x, int y, int width, int height) {
        graphics.setColor(tone.get() == Tone.NORMAL ? Tone.NORMAL.wash(0.16) : tone.get().color());
        graphics.fillRect(x, y, width, top);
        graphics.fillRect(x, y + height - bottom, width, bottom);
      }
    };
  }

  /** As high as its content up to a limit, and scrolls from there on. */
  static JScrollPane scrolling(JComponent view, IntSupplier maxHeight) {
    var pane = new JScrollPane(view) {
      @Override
      public Dimension getPreferredSize() {
        return new Dimension(0, Math.min(view.getPreferredSize().height, maxHeight.getAsInt()));
      }

      @Override
      public boolean isValidateRoot() {
        return false;
      }
    };
    pane.setHorizontalScrollBarPolicy(ScrollPaneConstants.HORIZONTAL_SCROLLBAR_NEVER);
    pane.setBorder(BorderFactory.createEmptyBorder());
    return pane;
  }

  /** One line of input, whose name is its hint. */
  static JTextField field() {
    return new JTextField() {
      @Override
      protected void paintComponent(Graphics graphics) {
        super.paintComponent(graphics);
        paintHint(this, graphics, getAccessibleContext().getAccessibleName(), getBaseline(getWidth(), getHeight()));
      }
    };
  }

  static void paintHint(JTextComponent field, Graphics graphics, String hint, int baseline) {
    if (field.getDocument().getLength() == 0) {
      Insets insets = field.getInsets();
      String fitted = BasicGraphicsUtils.getClippedString(field, graphics.getFontMetrics(), Words.summary(hint),
          field.getWidth() - insets.left - insets.right);
      graphics.setColor(Tone.DIM.color());
      BasicGraphicsUtils.drawString(field, (Graphics2D) graphics, fitted, insets.left + 2, baseline);
    }
  }

  private static JPanel box(int axis, Component... parts) {
    JPanel panel = clearPanel();
    panel.setLayout(new BoxLayout(panel, axis));
    for (Component part : parts) {
      panel.add(part);
    }
    return panel;
  }

  static JPanel clearPanel() {
    var panel = new JPanel();
    panel.setOpaque(false);
    return panel;
  }
}
