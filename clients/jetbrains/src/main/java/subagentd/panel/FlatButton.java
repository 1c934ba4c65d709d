package subagentd.panel;

import java.awt.Dimension;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import javax.swing.Action;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.UIManager;
import javax.swing.plaf.basic.BasicButtonUI;
import subagentd.text.Tone;
import subagentd.text.Words;

/** A button as in the IDE's toolbars. Its text may be anyone's: it is never read as HTML, and is cut to fit. */
@SuppressWarnings("serial")
final class FlatButton extends JButton {
  private static final int MIN_WIDTH = 48;

  private final Tone tone;

  FlatButton(Action action, Tone tone) {
    this.tone = tone;
    putClientProperty("html.disable", true);
    setAction(action);
    setHorizontalAlignment(LEADING);
    setHorizontalTextPosition(LEADING);
    setIconTextGap(1);
    setRolloverEnabled(true);
    updateUI();
  }

  static FlatButton link(String text, Runnable job) {
    return new FlatButton(Widgets.action(text, job), Tone.ACCENT);
  }

  static FlatButton withIcon(String text, Glyph icon, Runnable job) {
    var button = new FlatButton(Widgets.action(text, job), Tone.NORMAL);
    button.setIcon(icon);
    return button;
  }

  /** Always shaded. */
  static FlatButton chip(String text, Runnable remove) {
    FlatButton button = withIcon(text, Glyph.CLOSE, remove);
    button.setSelected(true);
    return button;
  }

  static FlatButton iconOnly(String ownName, Glyph icon, Runnable job) {
    FlatButton button = Widgets.named(ownName, withIcon("", icon, job));
    button.setToolTipText(ownName);
    return button;
  }

  @Override
  public void setText(String text) {
    super.setText(text == null ? "" : Words.summary(text));
  }

  @Override
  public Dimension getMinimumSize() {
    Dimension preferred = getPreferredSize();
    return new Dimension(Math.min(preferred.width, MIN_WIDTH), preferred.height);
  }

  /** A theme's own buttons have a frame and a least width. */
  @Override
  public void updateUI() {
    setUI(new BasicButtonUI());
    setOpaque(false);
    setFont(UIManager.getFont("Label.font"));
    setBorder(BorderFactory.createEmptyBorder(4, 6, 4, 6));
    if (tone != null) {  // The superclass's constructor calls this too.
      setForeground(tone.color());
    }
  }

  @Override
  protected void paintComponent(Graphics graphics) {
    if (getModel().isRollover() || hasFocus() || isSelected()) {
      var pen = (Graphics2D) graphics.create();
      pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
      pen.setColor(Tone.NORMAL.wash(getModel().isPressed() ? 0.2 : 0.12));
      pen.fillRoundRect(0, 0, getWidth(), getHeight(), 8, 8);
      pen.dispose();
    }
    super.paintComponent(graphics);
  }
}
