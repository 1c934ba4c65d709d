package subagentd.text;

import java.awt.Color;
import javax.swing.UIManager;

/** Colours by meaning. Ask for one each time that it is needed: the theme can change. */
public enum Tone {
  NORMAL(0, 0), DIM(0, 0), ACCENT(0x2e63d6, 0x6b9bfa), GOOD(0x1f7a37, 0x6fbf73), WARNING(0x9a6200, 0xe5b55a),
  BAD(0xc7222d, 0xf27d82);

  private final Color onLight;
  private final Color onDark;

  Tone(int onLight, int onDark) {
    this.onLight = new Color(onLight);
    this.onDark = new Color(onDark);
  }

  /** What transcripts are drawn on. */
  public static Color paper() {
    return new Color(UIManager.getColor("Tree.background").getRGB());
  }

  public Color color() {
    Color paper = paper();
    return switch (this) {
      case NORMAL -> new Color(UIManager.getColor("Label.foreground").getRGB());
      case DIM -> NORMAL.wash(isDark(paper) ? 0.72 : 0.58);
      default -> isDark(paper) ? onDark : onLight;
    };
  }

  /** The paper with this much of the tone in it, from 0 to 1. */
  public Color wash(double share) {
    Color paper = paper();
    Color ink = color();
    return new Color(mix(paper.getRed(), ink.getRed(), share), mix(paper.getGreen(), ink.getGreen(), share),
        mix(paper.getBlue(), ink.getBlue(), share));
  }

  private static boolean isDark(Color color) {
    return color.getRed() + color.getGreen() + color.getBlue() < 3 * 128;
  }

  private static int mix(int from, int to, double share) {
    return (int) Math.round(from + (to - from) * share);
  }
}
