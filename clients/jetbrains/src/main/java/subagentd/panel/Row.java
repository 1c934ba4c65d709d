package subagentd.panel;

import java.awt.Color;
import java.awt.Dimension;
import java.awt.FontMetrics;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import javax.swing.JLabel;
import javax.swing.plaf.basic.BasicGraphicsUtils;
import subagentd.text.Span;
import subagentd.text.Words;

/** An icon and a few pieces of text on one line, cut to fit. It paints them itself, so they are never read as HTML. */
@SuppressWarnings("serial")
class Row extends JLabel {
  private static final int GAP = 8;
  /** Of the width that is left, the most that a piece takes from those after it. */
  private static final double SHARE = 0.5;

  private Glyph glyph;
  private List<Span> pieces = List.of();
  private Color ink;

  /** {@code newGlyph} may be null. */
  void set(Glyph newGlyph, Span... newPieces) {
    glyph = newGlyph;
    pieces = Arrays.stream(newPieces).filter(piece -> !piece.text().isEmpty())
        .map(piece -> Span.of(Words.summary(piece.text()), piece.tone())).toList();
    getAccessibleContext().setAccessibleName(pieces.stream().map(Span::text).collect(Collectors.joining(", ")));
    repaint();
  }

  /** One colour for everything, as on a selection. Null for the usual ones. */
  void setInk(Color newInk) {
    ink = newInk;
  }

  int visibleWidth() {
    return getWidth();
  }

  @Override
  public Dimension getPreferredSize() {
    FontMetrics metrics = getFontMetrics(getFont());
    int width = pieces.stream().mapToInt(piece -> metrics.stringWidth(piece.text()) + GAP).sum();
    return new Dimension(getInsets().left + (glyph == null ? 0 : glyph.getIconWidth() + GAP) + width,
        metrics.getHeight() + GAP);
  }

  @Override
  protected void paintComponent(Graphics graphics) {
    if (isOpaque()) {
      graphics.setColor(getBackground());
      graphics.fillRect(0, 0, getWidth(), getHeight());
    }
    int x = getInsets().left;
    if (glyph != null) {
      graphics.setColor(ink == null ? glyph.tone().color() : ink);
      glyph.paintInCurrentColor(graphics, x, (getHeight() - glyph.getIconHeight()) / 2);
      x += glyph.getIconWidth() + GAP / 2;
    }
    FontMetrics metrics = getFontMetrics(getFont());
    int baseline = (getHeight() - metrics.getHeight()) / 2 + metrics.getAscent();
    for (int index = 0; index < pieces.size(); index++) {
      int left = visibleWidth() - x - GAP / 2;
      int wantedByRest = pieces.stream().skip(index + 1L).mapToInt(it -> metrics.stringWidth(it.text()) + GAP).sum();
      int room = Math.max(left - wantedByRest, (int) (left * (index == 0 ? SHARE * 1.4 : SHARE)));
      String text = BasicGraphicsUtils.getClippedString(this, metrics, pieces.get(index).text(), room);
      graphics.setColor(ink == null ? pieces.get(index).tone().color() : ink);
      BasicGraphicsUtils.drawString(this, (Graphics2D) graphics, text, x, baseline);
      x += metrics.stringWidth(text) + GAP;
    }
  }
}
