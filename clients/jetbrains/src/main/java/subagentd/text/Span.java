package subagentd.text;

import java.util.EnumSet;
import java.util.Set;

/** A run of text in one style. {@code action} is null unless it can be clicked. */
public record Span(String text, Tone tone, Set<Face> faces, Runnable action) {
  /** How its letters are drawn. */
  public enum Face { BOLD, ITALIC, LARGE, MONOSPACED, SHADED }

  public static Span of(String text) {
    return of(text, Tone.NORMAL);
  }

  public static Span of(String text, Tone tone) {
    return new Span(text, tone, Set.of(), null);
  }

  public static Span link(String text, Runnable action) {
    return of(text, Tone.ACCENT).onClick(action);
  }

  public Span with(Face face) {
    Set<Face> more = EnumSet.of(face);
    more.addAll(faces);
    return new Span(text, tone, more, action);
  }

  public Span onClick(Runnable newAction) {
    return new Span(text, tone, faces, newAction);
  }

  Span saying(String newText) {
    return new Span(newText, tone, faces, action);
  }
}
