package subagentd.chat;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import subagentd.model.Session;
import subagentd.model.Tree;
import subagentd.rpc.Daemon;
import subagentd.rpc.Json;

/**
 * One project's conversation with the daemon: the tree that is followed, and what the user can do to it. It draws
 * nothing, and lives on the event thread. Whatever fails becomes the {@link #report}.
 */
public final class Chat implements Daemon.Listener {
  private static final String PROGRAM_SETTING = "subagentd.program";
  private static final String DEFAULT_PROGRAM = "subagentd";

  /** Why the daemon cannot be reached. */
  public record Outage(String reason, boolean willRetry) { }

  private final Ide ide;
  private final Runnable onChange;
  private final Daemon daemon;
  private final OpenFiles files;
  private volatile String program;
  private Subscription subscription;
  private Session shown;
  private Json defaults = Json.of();
  private Report report;
  private Outage outage;
  private CompletableFuture<?> lastSending = CompletableFuture.completedFuture(null);

  /**
   * Goes back to the session that this project showed last. {@code onChange} is called for every event, so it should
   * only note that there is something to draw.
   */
  public Chat(Ide ide, Runnable onChange) {
    this.ide = ide;
    this.onChange = onChange;
    daemon = new Daemon(this::command, this);
    files = new OpenFiles(this);
    program = Objects.requireNonNullElse(ide.setting(PROGRAM_SETTING), DEFAULT_PROGRAM);
    follow(ide.setting(sessionSetting()));
  }

  public void connect() {
    daemon.connect();
  }

  public void close() {
    files.close();
    daemon.close();
  }

  public Ide ide() {
    return ide;
  }

  public Tree tree() {
    return subscription.tree();
  }

  /** The session whose transcript is on the screen, and which prompts go to. */
  public Session shown() {
    return shown;
  }

  /** The screen may be a frame behind, so one of another tree is ignored. */
  public void show(Session session) {
    shown = tree().sessions().contains(session) ? session : shown;
    onChange.run();
  }

  /** While stored events are arriving, the tree is as it once was and should not be drawn. */
  public boolean isReplaying() {
    return subscription.isReplaying();
  }

  /** Null if there is nothing to say. */
  public Report report() {
    return report;
  }

  public void setReport(Report newReport) {
    report = newReport;
    onChange.run();
  }

  /** The {@code mode} and {@code model} that a new session gets unless others are chosen, where they are known. */
  public Json defaults() {
    return defaults;
  }

  /** Null while all is well. */
  public Outage outage() {
    return outage;
  }

  public String program() {
    return program;
  }

  public void connectWith(String newProgram) {
    program = newProgram.isBlank() ? DEFAULT_PROGRAM : newProgram.strip();
    ide.setSetting(PROGRAM_SETTING, program);
    setReport(null);
    daemon.connect();
  }

  /** Leaves the present session running, and follows another. With null, a new one begins at the next prompt. */
  public void attach(String rootId) {
    subscription.end();
    follow(rootId);
    ide.setSetting(sessionSetting(), rootId);
    setReport(null);
    survey();
  }

  /** Sets the root's {@code agent}, {@code mode} or {@code model}. */
  public CompletableFuture<?> choose(String option, String value) {
    if (!tree().isDraft()) {
      return call("session/update", "sessionId", tree().root().id(), option, value);
    }
    tree().root().update(Json.of(option, value));
    onChange.run();
    return CompletableFuture.completedFuture(null);
  }

  /** Prompts go in the order given, even while the first of them is still creating the session. */
  public CompletableFuture<Json> send(String prompt, List<Attachment> attachments) {
    Subscription target = subscription;
    Session session = shown;
    var attached = attachments.isEmpty() ? null : attachments.stream().map(it -> it.toJson(ide.workspace())).toList();
    setReport(null);
    var sending = lastSending
        .thenCompose(previous -> files.saveAll())
        .thenCompose(saved -> create(target))
        .thenCompose(created ->
            call("session/prompt", "sessionId", session.id(), "prompt", prompt, "attachments", attached));
    lastSending = sending.exceptionally(reported -> null);
    return sending;
  }

  public void stop(Session session) {
    call("session/cancel", "sessionId", session.id());
  }

  /** A failure is reported, and the future fails too. */
  public CompletableFuture<Json> call(String method, Object... params) {
    return daemon.call(method, params).whenComplete((reply, failure) -> {
      if (failure != null) {
        setReport(Report.problem(failure.getMessage()));
      }
    });
  }

  public CompletableFuture<Json> callOnWorkspace(String method) {
    return call(method, "workspace", ide.workspace().toString());
  }

  /** Says nothing if it fails, since the user only typed. */
  public CompletableFuture<Json> complete(String textBeforeCaret) {
    return outage == null
        ? daemon.call("prompt/complete", "workspace", ide.workspace().toString(), "text", textBeforeCaret)
        : CompletableFuture.completedFuture(Json.of());
  }

  OpenFiles files() {
    return files;
  }

  @Override
  public void connected() {
    outage = null;
    files.connected();
    subscription.renew();
    survey();
    onChange.run();
  }

  @Override
  public void disconnected(String reason, boolean willRetry) {
    outage = new Outage(reason, willRetry);
    onChange.run();
  }

  @Override
  public void notified(String method, Json params) {
    if (subscription.take(method, params)) {
      files.notice(params);
      onChange.run();
    }
  }

  private ProcessBuilder command() {
    // Java would look for the program on the IDE's own PATH, while env looks on the one that it is given.
    var builder = new ProcessBuilder("/usr/bin/env", program, "stdio", "--workspace", ide.workspace().toString());
    builder.environment().clear();
    builder.environment().putAll(ide.environment());
    // Not the project, where a relative entry of PATH would find a stranger's program.
    return builder.directory(ide.workspace().getRoot().toFile());
  }

  private void survey() {
    if (daemon.isConnected()) {
      daemon.call("setup/survey", "workspace", ide.workspace().toString()).thenAccept(survey -> {
        defaults = survey;
        setReport(survey.has("model") || report != null ? report : Report.problem(survey.text("explanation")));
      });
    }
  }

  private String sessionSetting() {
    return "subagentd.session." + ide.workspace();
  }

  private void follow(String rootId) {
    subscription = new Subscription(daemon, refusal -> {
      attach(null);
      setReport(Report.problem(refusal));
    });
    shown = tree().root();
    if (rootId != null) {
      tree().begin(rootId);
      subscription.renew();
    }
  }

  private CompletableFuture<?> create(Subscription target) {
    if (!target.tree().isDraft()) {
      return CompletableFuture.completedFuture(null);
    }
    Session root = target.tree().root();
    return call("session/create", "workspace", ide.workspace().toString(),
        "agent", root.agent(), "mode", root.mode(), "model", root.model())
        .thenAccept(created -> {
          target.tree().begin(created.text("sessionId"));
          target.renew();
          ide.setSetting(sessionSetting(), tree().root().id());
        });
  }
}
