package subagentd.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import subagentd.model.Entry.Kind;
import subagentd.rpc.Json;

/** What was said and done in one session, built from its events. */
public final class Transcript {
  private static final int KEPT_LIVE_OUTPUT = 16_000;
  private static final int ACTIVITY_LENGTH = 200;

  private final List<Entry> entries = new ArrayList<>();
  private final List<Entry> queued = new ArrayList<>();
  private final Map<Kind, Entry> arriving = new EnumMap<>(Kind.class);
  private final Map<String, Entry> runningCalls = new LinkedHashMap<>();

  /** Only ever added to. */
  public List<Entry> entries() {
    return Collections.unmodifiableList(entries);
  }

  /** Prompts that wait for the session's next step. */
  public List<Entry> queued() {
    return Collections.unmodifiableList(queued);
  }

  Optional<Entry> callOf(Json event) {
    return Optional.ofNullable(runningCalls.get(event.text("toolCallId")));
  }

  /** The tool that is running, else the line that is being written. Empty if neither. */
  String activity() {
    var calls = runningCalls.values().stream().filter(call -> call.child() == null).toList();
    if (!calls.isEmpty()) {
      return calls.get(calls.size() - 1).event().text("title");
    }
    if (!runningCalls.isEmpty()) {
      return "Waiting for " + runningCalls.size() + (runningCalls.size() == 1 ? " subagent" : " subagents");
    }
    if (arriving.containsKey(Kind.ANSWER)) {
      String written = arriving.get(Kind.ANSWER).tail(ACTIVITY_LENGTH).strip();
      return written.substring(written.lastIndexOf('\n') + 1);
    }
    return arriving.isEmpty() ? "" : "Thinking";
  }

  void apply(Json event) {
    switch (event.text("type")) {
      case "message.delta" -> stream(Kind.ANSWER, event);
      case "reasoning.delta" -> stream(Kind.REASONING, event);
      case "message.queued" -> queue(event);
      case "message.completed" -> complete(event);
      case "tool.started" -> runningCalls.put(event.text("toolCallId"), add(Kind.CALL, event, ""));
      case "tool.output" -> callOf(event).ifPresent(call -> call.append(event.text("text"), KEPT_LIVE_OUTPUT));
      case "tool.finished" -> {
        callOf(event).ifPresent(call -> call.finish(event));
        runningCalls.remove(event.text("toolCallId"));
      }
      case "todo.updated" -> add(Kind.TODO, event, "");
      case "notice" -> add(Kind.NOTICE, event, event.text("text"));
      case "history.compacted" -> add(Kind.COMPACTION, event, event.text("summary"));
      case "turn.finished" -> end(event);
      default -> { }
    }
  }

  private Entry add(Kind kind, Json event, String text) {
    var entry = new Entry(kind, event, text);
    entries.add(entry);
    return entry;
  }

  private void stream(Kind kind, Json delta) {
    Entry entry = arriving.computeIfAbsent(kind, absent -> add(kind, delta, ""));
    if (delta.flag("restart")) {
      entry.replace(delta, "");
    }
    entry.append(delta.text("text"), Integer.MAX_VALUE);
  }

  private void queue(Json message) {
    if (message.text("role").equals("user")) {
      queued.add(new Entry(Kind.QUEUED_PROMPT, message, message.text("text")));
    }
  }

  private void complete(Json message) {
    String text = message.text("text");
    switch (message.text("role")) {
      case "assistant" -> {
        settle(Kind.REASONING, message, message.text("reasoning"));
        settle(Kind.ANSWER, message, text);
      }
      case "user" -> {
        queued.stream().filter(each -> each.text().equals(text)).findFirst().ifPresent(queued::remove);
        add(Kind.PROMPT, message, text);
      }
      default -> add(Kind.DAEMON_MESSAGE, message, text);
    }
  }

  /** The stored text replaces the streamed one, of which we may have missed a part. */
  private void settle(Kind kind, Json message, String text) {
    Entry streamed = arriving.remove(kind);
    if (streamed != null) {
      streamed.replace(message, text);
    } else if (!text.isEmpty()) {
      add(kind, message, text);
    }
  }

  private void end(Json event) {
    arriving.clear();
    runningCalls.values().forEach(call -> call.setStatus(Status.INTERRUPTED));
    runningCalls.clear();
    add(Kind.ENDING, event, "");
  }
}
