package subagentd.model;

import subagentd.rpc.Json;

/** One thing in a session's transcript. */
public final class Entry {
  /** What the entry is, and so which event {@link #event} gives. */
  public enum Kind { PROMPT, QUEUED_PROMPT, DAEMON_MESSAGE, REASONING, ANSWER, CALL, TODO, NOTICE, COMPACTION, ENDING }

  private final Kind kind;
  private final StringBuilder text = new StringBuilder();
  private Json event;
  private Json outcome = Json.of();
  private Status status = Status.RUNNING;
  private Session child;
  private int revision;

  Entry(Kind kind, Json event, String text) {
    this.kind = kind;
    this.event = event;
    this.text.append(text);
  }

  public Kind kind() {
    return kind;
  }

  public Json event() {
    return event;
  }

  /** A message's text, or a call's output. */
  public String text() {
    return text.toString();
  }

  /** A call's {@code tool.finished} event. Empty until then. */
  public Json outcome() {
    return outcome;
  }

  /** Of a call. */
  public Status status() {
    return status;
  }

  /** The subagent that a call started, or null. */
  public Session child() {
    return child;
  }

  /** Rises with each change, so that a view can keep what it has drawn. */
  public int revision() {
    return revision;
  }

  String tail(int length) {
    return text.substring(Math.max(0, text.length() - length));
  }

  void append(String more, int keptLength) {
    text.append(more).delete(0, Math.max(0, text.length() - keptLength));
    revision++;
  }

  void replace(Json newEvent, String newText) {
    event = newEvent;
    text.replace(0, text.length(), newText);
    revision++;
  }

  void finish(Json finished) {
    outcome = finished;
    status = Status.named(finished.text("status"));
    replace(event, finished.text("output"));
  }

  void setStatus(Status newStatus) {
    status = newStatus;
    revision++;
  }

  void setChild(Session newChild) {
    child = newChild;
    revision++;
  }
}
