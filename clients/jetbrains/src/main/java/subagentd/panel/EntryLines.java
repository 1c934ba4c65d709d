package subagentd.panel;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import subagentd.chat.Chat;
import subagentd.model.Entry;
import subagentd.model.Session;
import subagentd.model.Status;
import subagentd.rpc.Json;
import subagentd.text.Line;
import subagentd.text.Lines;
import subagentd.text.Markdown;
import subagentd.text.Span;
import subagentd.text.Span.Face;
import subagentd.text.Tone;
import subagentd.text.Words;

/** How each kind of transcript entry reads, and what its links do. */
final class EntryLines {
  private static final int LIVE_OUTPUT_LINES = 4;
  private static final int LISTED_FILES = 10;

  /** What a transcript's links need from other parts of the panel. */
  interface Links {
    void toggle(Entry entry);

    void compare(String changedPath);

    void reviewTrust();

    void handOff(Json handoff);
  }

  private final Chat chat;
  private final Links links;

  EntryLines(Chat chat, Links links) {
    this.chat = chat;
    this.links = links;
  }

  static String usage(Json usage) {
    long tokens = usage.integer("inputTokens") + usage.integer("outputTokens");
    return Words.joined(tokens > 0 ? Words.tokens(tokens) : "",
        usage.number("costUsd") > 0 ? Words.dollars(usage.number("costUsd")) : "");
  }

  List<Line> of(Entry entry, boolean unfolded) {
    return switch (entry.kind()) {
      case PROMPT, QUEUED_PROMPT -> prompt(entry);
      case ANSWER -> answer(entry);
      case REASONING -> folded("Thinking", entry, unfolded);
      case DAEMON_MESSAGE -> folded("From subagentd to the agent", entry, unfolded);
      case COMPACTION -> folded("The earlier messages were summarised", entry, unfolded);
      case CALL -> call(entry, unfolded);
      case TODO -> entry.event().objects("items").stream().map(EntryLines::todo).toList();
      case NOTICE -> notice(entry);
      case ENDING -> ending(entry.event().object("result"));
    };
  }

  private static List<Line> prompt(Entry entry) {
    var lines = new ArrayList<>(List.of(Line.GAP));
    lines.addAll(Lines.plain(entry.text(), Tone.NORMAL));
    entry.event().objects("attachments").forEach(each -> lines.add(dim("With " + each.text("path"))));
    if (entry.kind() == Entry.Kind.QUEUED_PROMPT) {
      lines.add(dim("Waits for the next step"));
    }
    lines.add(Line.GAP);
    return Lines.washed(lines, Tone.ACCENT);
  }

  private List<Line> answer(Entry entry) {
    var lines = new ArrayList<Line>();
    if (entry.event().has("answeredBy")) {
      lines.add(dim("Answered by " + entry.event().text("answeredBy")));
    }
    lines.addAll(Markdown.lines(entry.text(), chat.ide()::browse));
    return lines;
  }

  private List<Line> folded(String heading, Entry entry, boolean unfolded) {
    Runnable toggle = () -> links.toggle(entry);
    var lines = new ArrayList<Line>();
    Span arrow = mark(unfolded ? "▾" : "▸", Tone.DIM);
    lines.add(Line.item(arrow.onClick(toggle), Span.of(heading, Tone.DIM).onClick(toggle)));
    if (unfolded) {
      lines.addAll(Lines.indented(Lines.plain(entry.text(), Tone.DIM), 1));
    }
    return lines;
  }

  /** Monospaced, so that the text after every mark starts at one place. */
  private static Span mark(String sign, Tone tone) {
    return Span.of(sign + " ", tone).with(Face.MONOSPACED);
  }

  private static Span mark(Status status) {
    String sign = status.isBusy() ? "●" : status == Status.COMPLETED ? "✓" : status == Status.CANCELLED ? "■" : "✗";
    return mark(sign, Glyph.toneOf(status));
  }

  private List<Line> call(Entry call, boolean unfolded) {
    Session child = call.child();
    Status status = call.status();
    String title = Words.summary(call.event().text("title"));
    Span heading = child == null
        ? Span.of(title, Tone.DIM).onClick(() -> links.toggle(call))
        : Span.link(title, () -> chat.show(child));
    boolean isUsual = status == Status.RUNNING || status == Status.COMPLETED;
    var lines = new ArrayList<Line>();
    lines.add(Line.item(mark(status), heading, Span.of(isUsual ? "" : "  " + status.label(), Glyph.toneOf(status))));
    lines.addAll(Lines.indented(unfolded ? details(call) : glimpse(call), 1));
    return lines;
  }

  private static List<Line> glimpse(Entry call) {
    if (call.status() == Status.FAILED && call.child() == null) {
      return List.of(dim(Words.summary(call.text())));
    }
    if (call.status() != Status.RUNNING || call.text().isBlank()) {
      return List.of();
    }
    List<String> output = call.text().lines().toList();
    return output.subList(Math.max(0, output.size() - LIVE_OUTPUT_LINES), output.size()).stream()
        .flatMap(line -> Lines.code(Words.summary(line)).stream()).toList();
  }

  private List<Line> details(Entry call) {
    var lines = new ArrayList<Line>();
    Json input = call.event().object("input");
    if (call.event().text("tool").equals("bash") && input.isText("command")) {
      lines.addAll(Lines.code("$ " + input.text("command")));
    }
    lines.addAll(call.outcome().has("diff") ? Lines.diff(call.outcome().text("diff")) : Lines.code(call.text()));
    if (call.event().has("path") && List.of("read", "edit").contains(call.event().text("kind"))) {
      lines.add(Line.of(Span.link("Open File", () -> chat.ide().open(Path.of(call.event().text("path"))))));
    }
    return lines;
  }

  private static Line todo(Json item) {
    String text = item.text("text");
    return switch (item.text("status")) {
      case "completed" -> Line.item(mark("☑", Tone.GOOD), Span.of(text, Tone.DIM));
      case "in_progress" -> Line.item(mark("☐", Tone.ACCENT), Span.of(text).with(Face.BOLD));
      default -> Line.item(mark("☐", Tone.DIM), Span.of(text));
    };
  }

  private List<Line> notice(Entry notice) {
    Tone tone = switch (notice.event().text("severity")) {
      case "error" -> Tone.BAD;
      case "warning" -> Tone.WARNING;
      default -> Tone.DIM;
    };
    var lines = new ArrayList<>(Lines.plain(notice.text(), tone));
    if (notice.event().has("grants")) {
      lines.add(Line.of(Span.link("Review and Trust…", links::reviewTrust)));
    }
    return lines;
  }

  /** All of this is the daemon's own record, whatever the model has said above it. */
  private List<Line> ending(Json result) {
    Status status = Status.named(result.text("status"));
    String took = Words.duration(result.integer("durationMs"));
    String facts = Words.joined(status.label(), took, usage(result.object("totalUsage")));
    var lines = new ArrayList<>(List.of(Line.item(mark(status), Span.of(facts, Tone.DIM))));
    var details = new ArrayList<Line>();
    if (result.has("error")) {
      details.addAll(Lines.plain(result.object("error").text("message"), Tone.BAD));
    }
    List<String> changed = result.texts("changedFiles");
    changed.stream().limit(LISTED_FILES).forEach(path ->
        details.add(Line.of(Span.of("Changed ", Tone.DIM), Span.link(path, () -> links.compare(path)))));
    if (changed.size() > LISTED_FILES) {
      details.add(dim("and " + Words.count(changed.size() - LISTED_FILES, "more file")));
    }
    result.texts("denied").forEach(title -> details.add(Line.of(Span.of("Denied: " + title, Tone.WARNING))));
    if (result.has("unmerged")) {
      details.addAll(Lines.plain("Not merged. It is in " + result.object("unmerged").text("worktree"), Tone.WARNING));
    }
    result.objects("handoffs").forEach(handoff ->
        details.add(Line.of(Span.link("→ " + handoff.text("label"), () -> links.handOff(handoff)))));
    lines.addAll(Lines.indented(details, 1));
    return lines;
  }

  private static Line dim(String text) {
    return Line.of(Span.of(text, Tone.DIM));
  }
}
