package subagentd.text;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Small pieces of text for the screen. */
public final class Words {
  private static final int MAX_SUMMARY_LENGTH = 200;
  private static final int ZERO_WIDTH_NON_JOINER = 0x200c;
  private static final int ZERO_WIDTH_JOINER = 0x200d;

  private Words() { }

  /** Spells out control characters and those that hide or reorder text, so that what is read is what is there. */
  public static String visible(String text) {
    if (text.codePoints().noneMatch(Words::isHidden)) {
      return text;
    }
    var shown = new StringBuilder();
    text.codePoints().forEach(point -> {
      if (point == '\t') {
        shown.append("    ");
      } else {
        shown.append(isHidden(point) ? String.format("‹U+%04X›", point) : Character.toString(point));
      }
    });
    return shown.toString();
  }

  /** The start of the text, on one line. */
  public static String summary(String text) {
    return visible(text.substring(0, Math.min(text.length(), MAX_SUMMARY_LENGTH)).replaceAll("\\s+", " "));
  }

  /** Those that are not empty, with a dot between. */
  public static String joined(String... parts) {
    return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining(" · "));
  }

  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  public static String duration(long milliseconds) {
    long seconds = milliseconds / 1000;
    return seconds < 60
        ? String.format(Locale.ROOT, "%.1f s", milliseconds / 1000.0)
        : seconds / 60 + " min " + seconds % 60 + " s";
  }

  public static String tokens(long number) {
    if (number < 1000) {
      return count(number, "token");
    }
    boolean millions = number >= 1_000_000;
    return String.format(Locale.ROOT, millions ? "%.1fM tokens" : "%.1fk tokens", number / (millions ? 1e6 : 1e3));
  }

  public static String dollars(double amount) {
    return String.format(Locale.ROOT, amount < 0.1 ? "$%.4f" : "$%.2f", amount);
  }

  private static boolean isHidden(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> true;
      // Emoji and several scripts cannot be written without these two.
      case Character.FORMAT -> point != ZERO_WIDTH_JOINER && point != ZERO_WIDTH_NON_JOINER;
      default -> false;
    };
  }
}
