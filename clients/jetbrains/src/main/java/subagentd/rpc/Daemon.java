package subagentd.rpc;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.swing.Timer;

/** JSON-RPC over a connection that is made again when it breaks. All of it happens on the event thread. */
public final class Daemon {
  private static final int FIRST_PAUSE_MS = 200;
  private static final int MAX_RETRIES = 5;
  private static final Duration STEADY = Duration.ofSeconds(10);

  /** Hears what the daemon says unasked. */
  public interface Listener {
    /** The daemon knows nothing of an earlier connection, so this is the time to tell it all again. */
    void connected();

    void disconnected(String reason, boolean willRetry);

    void notified(String method, Json params);
  }

  private final Supplier<ProcessBuilder> command;
  private final Listener listener;
  private final Map<Long, CompletableFuture<Json>> unanswered = new HashMap<>();
  private final Timer retry = new Timer(0, event -> connect());
  private Connection connection;
  private boolean connected;
  private boolean closed;
  private int retriesLeft;
  private Instant connectedAt;
  private long lastId;

  public Daemon(Supplier<ProcessBuilder> command, Listener listener) {
    this.command = command;
    this.listener = listener;
  }

  public boolean isConnected() {
    return connected;
  }

  /** Drops the connection, if there is one, and makes another. */
  public void connect() {
    drop("The connection to the daemon was made anew.");
    connection = new Connection(command, this::receive, this::lost);
    call("initialize").thenRun(() -> {
      connected = true;
      // A program that never answered is not retried, and one that keeps dying earns no more retries.
      if (connectedAt == null) {
        retriesLeft = MAX_RETRIES;
      }
      connectedAt = Instant.now();
      listener.connected();
    });
  }

  /** Takes the parameters as {@link Json#of} does, and connects if need be. Fails with a {@link Refusal}. */
  public CompletableFuture<Json> call(String method, Object... params) {
    var reply = new CompletableFuture<Json>();
    if (closed) {
      return reply;
    }
    if (connection == null) {
      connect();
    }
    unanswered.put(++lastId, reply);
    connection.send(Json.of("jsonrpc", "2.0", "id", lastId, "method", method, "params", Json.of(params)));
    return reply;
  }

  /** For good. Sessions go on in the daemon. */
  public void close() {
    closed = true;
    unanswered.clear();
    drop("");
  }

  private void receive(Json message) {
    if (message.has("method")) {
      listener.notified(message.text("method"), message.object("params"));
      return;
    }
    // An error with no id is about a message that the daemon could not read, such as one that is too large.
    if (!message.has("id")) {
      lost(message.object("error").text("message", "The program does not answer as subagentd does."));
      return;
    }
    var reply = unanswered.remove(message.integer("id"));
    if (message.has("error")) {
      reply.completeExceptionally(new Refusal(message.object("error").text("message"), false));
    } else {
      reply.complete(message.object("result"));
    }
  }

  private void lost(String reason) {
    if (connected && Instant.now().isAfter(connectedAt.plus(STEADY))) {
      retriesLeft = MAX_RETRIES;
    }
    drop(reason);
    boolean willRetry = retriesLeft > 0;
    if (willRetry) {
      retry.setInitialDelay(FIRST_PAUSE_MS << (MAX_RETRIES - retriesLeft--));
      retry.restart();
    }
    listener.disconnected(reason, willRetry);
  }

  private void drop(String reason) {
    retry.stop();
    connected = false;
    if (connection != null) {
      connection.close();
      connection = null;
    }
    var replies = List.copyOf(unanswered.values());
    unanswered.clear();
    replies.forEach(reply -> reply.completeExceptionally(new Refusal(reason, true)));
  }
}
