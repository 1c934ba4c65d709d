package subagentd.chat;

import java.util.List;

/** What the user should know of their last action, and what they can do about it. */
public record Report(boolean isProblem, String text, List<Remedy> remedies) {
  /** One thing that the user can do. */
  public record Remedy(String label, Runnable action) { }

  public static Report news(String text) {
    return new Report(false, text, List.of());
  }

  public static Report problem(String text) {
    return new Report(true, text, List.of());
  }
}
