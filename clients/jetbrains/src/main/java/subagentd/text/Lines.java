package subagentd.text;

import java.util.ArrayList;
import java.util.List;
import subagentd.text.Span.Face;

/** Plain text, code and diffs as lines. Nothing is left out. */
public final class Lines {
  /** Swing takes time that grows with the square of a paragraph's length, so a longer one is split. */
  static final int MAX_LENGTH = 2000;

  private Lines() { }

  public static List<Line> plain(String text, Tone tone) {
    return split(text, Span.of("", tone));
  }

  public static List<Line> code(String text) {
    return washed(split(text, Span.of("").with(Face.MONOSPACED)), Tone.NORMAL);
  }

  /** Unified text, less the header that names the file. */
  public static List<Line> diff(String text) {
    int firstHunk = text.indexOf("\n@@");
    var lines = new ArrayList<Line>();
    for (String line : text.substring(text.startsWith("@@") ? 0 : firstHunk + 1).split("\r?\n")) {
      Tone wash = line.startsWith("+") ? Tone.GOOD : line.startsWith("-") ? Tone.BAD : Tone.NORMAL;
      Span style = Span.of("", line.startsWith("@@") ? Tone.DIM : Tone.NORMAL).with(Face.MONOSPACED);
      lines.addAll(washed(split(line, style), wash));
    }
    return lines;
  }

  public static List<Line> washed(List<Line> lines, Tone wash) {
    return lines.stream().map(line -> line.washed(wash)).toList();
  }

  public static List<Line> indented(List<Line> lines, int levels) {
    return lines.stream().map(line -> line.indented(levels)).toList();
  }

  /** Where to end the piece of a long line that starts at {@code start}: after a space if one is near. */
  static int endOfPiece(String line, int start) {
    int end = start + MAX_LENGTH;
    if (end >= line.length()) {
      return line.length();
    }
    int space = line.substring(start, end).lastIndexOf(' ');
    if (space > MAX_LENGTH / 2) {
      return start + space + 1;
    }
    return Character.isLowSurrogate(line.charAt(end)) ? end - 1 : end;
  }

  private static List<Line> split(String text, Span style) {
    var lines = new ArrayList<Line>();
    // A carriage return on its own is no line break to a shell, so it is none here.
    for (String line : text.split("\r?\n")) {
      int start = 0;
      do {
        int end = endOfPiece(line, start);
        lines.add(Line.of(style.saying(line.substring(start, end))));
        start = end;
      } while (start < line.length());
    }
    return lines;
  }
}
