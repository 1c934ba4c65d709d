package subagentd.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One paragraph on the screen. It is a value, so that a pane can tell which lines have changed. Whatever the spans
 * hold, it has no line break and nothing invisible.
 *
 * @param wash tints its background, unless null
 * @param hanging whether the first span is a bullet or the like, which wrapped rows start to the right of
 */
public record Line(List<Span> spans, Tone wash, int indent, boolean hanging) {
  /** A little room between two things. */
  public static final Line GAP = new Line(List.of(), null, 0, false);

  public Line {
    spans = spans.stream().map(span -> span.saying(Words.visible(span.text()))).toList();
  }

  public static Line of(Span... spans) {
    return new Line(List.of(spans), null, 0, false);
  }

  public static Line item(Span bullet, Span... spans) {
    var all = new ArrayList<>(List.of(spans));
    all.add(0, bullet);
    return new Line(all, null, 0, true);
  }

  public Line washed(Tone tone) {
    return new Line(spans, Objects.requireNonNull(tone), indent, hanging);
  }

  public Line indented(int levels) {
    return new Line(spans, wash, indent + levels, hanging);
  }
}
