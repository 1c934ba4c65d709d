package subagentd.panel;

import java.awt.BasicStroke;
import java.awt.Component;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.Shape;
import java.awt.geom.Arc2D;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Path2D;
import javax.swing.Icon;
import subagentd.model.Status;
import subagentd.text.Tone;

/** A line icon, which is sharp at any scale and follows the theme. */
record Glyph(Shape outline, Tone tone) implements Icon {
  static final Glyph CHEVRON = new Glyph(strokes(new double[] {5, 7, 8, 10, 11, 7}), Tone.DIM);
  static final Glyph PLUS = new Glyph(strokes(new double[] {8, 3, 8, 13}, new double[] {3, 8, 13, 8}), Tone.NORMAL);
  static final Glyph CLOSE = new Glyph(strokes(new double[] {5, 5, 11, 11}, new double[] {11, 5, 5, 11}), Tone.DIM);
  static final Glyph CHECK = new Glyph(strokes(new double[] {3.5, 8.5, 6.5, 11.5, 12.5, 4.5}), Tone.ACCENT);
  static final Glyph BLANK = new Glyph(strokes(), Tone.DIM);

  private static final int SIZE = 16;
  private static final Shape CIRCLE = new Ellipse2D.Double(3, 3, 10, 10);
  /** It turns with the clock. */
  private static final Shape ARC = new Arc2D.Double(CIRCLE.getBounds2D(), 0, 270, Arc2D.OPEN);

  static Glyph of(Status status) {
    Shape outline = switch (status) {
      case IDLE -> CIRCLE;
      case RUNNING -> ARC;
      case WAITING -> strokes(new double[] {6, 4, 6, 12}, new double[] {10, 4, 10, 12});
      case COMPLETED -> CHECK.outline;
      case CANCELLED -> strokes(new double[] {4, 4, 12, 4, 12, 12, 4, 12, 4, 4});
      default -> strokes(new double[] {4, 4, 12, 12}, new double[] {12, 4, 4, 12});
    };
    return new Glyph(outline, toneOf(status));
  }

  static Tone toneOf(Status status) {
    return switch (status) {
      case IDLE, CANCELLED -> Tone.DIM;
      case RUNNING -> Tone.ACCENT;
      case WAITING, DENIED -> Tone.WARNING;
      case COMPLETED -> Tone.GOOD;
      default -> Tone.BAD;
    };
  }

  @Override
  public void paintIcon(Component component, Graphics graphics, int x, int y) {
    graphics.setColor(tone.color());
    paintInCurrentColor(graphics, x, y);
  }

  void paintInCurrentColor(Graphics graphics, int x, int y) {
    var pen = (Graphics2D) graphics.create(x, y, SIZE, SIZE);
    pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    pen.setRenderingHint(RenderingHints.KEY_STROKE_CONTROL, RenderingHints.VALUE_STROKE_PURE);
    pen.setStroke(new BasicStroke(1.6f, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
    if (outline == ARC) {
      pen.rotate(Math.toRadians(System.currentTimeMillis() / 4 % 360), SIZE / 2.0, SIZE / 2.0);
    }
    pen.draw(outline);
    pen.dispose();
  }

  @Override
  public int getIconWidth() {
    return SIZE;
  }

  @Override
  public int getIconHeight() {
    return SIZE;
  }

  /** Each stroke is the x and y of its points in turn. */
  private static Shape strokes(double[]... strokes) {
    var path = new Path2D.Double();
    for (double[] points : strokes) {
      path.moveTo(points[0], points[1]);
      for (int index = 2; index < points.length; index += 2) {
        path.lineTo(points[index], points[index + 1]);
      }
    }
    return path;
  }
}
