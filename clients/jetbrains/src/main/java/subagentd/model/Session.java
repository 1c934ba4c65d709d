package subagentd.model;

import subagentd.rpc.Json;

/** A root or a subagent, as its events describe it. */
public final class Session {
  private final Session parent;
  private final Transcript transcript = new Transcript();
  private String id;
  private String agent = "main";
  private String title = "";
  private String reason = "";
  private String model;
  private String mode;
  private String request = "";
  private Status status = Status.IDLE;
  private Json result = Json.of();
  private Json usage = Json.of();
  private int openAsks;

  Session(Session parent) {
    this.parent = parent;
  }

  /** Null for a root that the daemon has not been asked to create yet. */
  public String id() {
    return id;
  }

  /** Null for the root. */
  public Session parent() {
    return parent;
  }

  public String agent() {
    return agent;
  }

  public String title() {
    return title;
  }

  /** Why a model chose this agent, if it said. */
  public String reason() {
    return reason;
  }

  /** Null while the daemon has not said, and the user has not chosen. */
  public String model() {
    return model;
  }

  /** Null as for {@link #model}. */
  public String mode() {
    return mode;
  }

  public Status status() {
    return openAsks > 0 ? Status.WAITING : status;
  }

  /** Of the latest turn: its own while that runs, and then with its descendants'. */
  public Json usage() {
    return usage;
  }

  public Transcript transcript() {
    return transcript;
  }

  /** What it is doing now, or how it ended. */
  public String activity() {
    if (status == Status.COMPLETED) {
      return result.text("text").strip();
    }
    if (status != Status.RUNNING) {
      return result.object("error").text("message", status.label());
    }
    return (openAsks > 0 ? "Waiting for you: " : "") + (request.isEmpty() ? transcript.activity() : request);
  }

  /** Takes whichever of agent, title, model and mode are given. */
  public void update(Json fields) {
    agent = fields.text("agent", agent);
    title = fields.text("title", title);
    model = fields.text("model", model);
    mode = fields.text("mode", mode);
  }

  void setId(String newId) {
    id = newId;
  }

  void countAsks(int change) {
    openAsks += change;
  }

  void apply(Json event) {
    transcript.apply(event);
    switch (event.text("type")) {
      case "session.started", "session.updated" -> {
        update(event);
        reason = event.text("reason", reason);
      }
      case "turn.started" -> {
        status = Status.RUNNING;
        usage = Json.of();
        request = "";
        model = model == null ? event.text("model") : model;
      }
      case "request.waiting" -> request = switch (event.text("state")) {
        case "queued" -> "Queued for the model";
        case "throttled" -> "Held back by the provider's rate limit";
        default -> "";
      };
      case "usage" -> usage = event.object("turn");
      case "turn.finished" -> {
        result = event.object("result");
        status = Status.named(result.text("status"));
        usage = result.object("totalUsage");
      }
      default -> { }
    }
  }
}
